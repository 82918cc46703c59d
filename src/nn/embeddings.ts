import { checkCount, checkNotNegative, checkOptionNames } from '../core/checks.js';
import { concat, gather, sumTiles, tile } from '../graph/indexing.js';
import { constantInit, type Initializer, normalInit, uniformInit } from './initializers.js';
import type { Layer } from './scope.js';

/** For a column of whole numbers below `count`, a learned row of `size` values for each. */
export function embedding(count: number, size: number, initializer: Initializer = normalInit(1)): Layer {
  return (x, scope) => gather(scope.parameter('table', { rows: count, columns: size }, initializer), x);
}

/**
 * A small dense layer of its own for each of so many `features`. The input holds the first value of every feature,
 * then the second of every feature, and so on. The `units` outputs of each are in the same order.
 */
export function densePerFeature(features: number, units: number): Layer {
  checkCount('The number of features', features);
  checkCount("A dense layer's width", units);
  return (x, scope) => {
    const initializer = uniformInit(Math.sqrt(features / x.columns));
    const outputs = Array.from({ length: units }, (_, unit) =>
      sumTiles(x.mul(scope.parameter(`unit${unit}`, { rows: 1, columns: x.columns }, initializer)), features),
    );
    return concat(...outputs).add(
      scope.parameter('bias', { rows: 1, columns: features * units }, constantInit(0)),
    );
  };
}

export interface PeriodicOptions {
  /** The cosines of each number. Default: 16. */
  readonly frequencies?: number;
  /** Of the starting frequencies. A larger one finds finer detail, and more noise. Default: 0.3. */
  readonly deviation?: number;
}

/**
 * Embeds each column of numbers in `size` values: cos 2π(w x + b) for several learned w and b, through a small dense
 * layer (Gorishniy et al. 2022; Holzmüller et al. 2024). A network then finds bends and steps in a number easily.
 */
export function periodicEmbedding(size: number, options: PeriodicOptions = {}): Layer {
  checkOptionNames('periodicEmbedding', options, ['frequencies', 'deviation']);
  const { frequencies = 16, deviation = 0.3 } = options;
  checkCount('frequencies', frequencies);
  checkNotNegative('deviation', deviation);
  return (x, scope) => {
    const row = { rows: 1, columns: x.columns * frequencies };
    const angles = tile(x, frequencies)
      .mul(scope.parameter('frequency', row, normalInit(deviation)).mul(2 * Math.PI))
      .add(scope.parameter('phase', row, uniformInit(0.5)).mul(2 * Math.PI));
    return densePerFeature(x.columns, size)(angles.cos(), scope);
  };
}
