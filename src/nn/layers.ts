import { checkCount, checkFraction, checkOptionNames } from '../core/checks.js';
import { select } from '../graph/tensor.js';
import { constantInit, glorotInit, type Initializer } from './initializers.js';
import type { Layer } from './scope.js';

export interface DenseOptions {
  /** Default: `glorotInit`. */
  readonly weight?: Initializer;
  /** Default: zeros. `false` leaves the bias out. */
  readonly bias?: Initializer | false;
}

/** A fully connected layer: X W + b. */
export function dense(units: number, options: DenseOptions = {}): Layer {
  checkCount("A dense layer's width", units);
  checkOptionNames('dense', options, ['weight', 'bias']);
  const { weight = glorotInit, bias = constantInit(0) } = options;
  return (x, scope) => {
    const product = x.matmul(scope.parameter('weight', { rows: x.columns, columns: units }, weight));
    return bias ? product.add(scope.parameter('bias', { rows: 1, columns: units }, bias)) : product;
  };
}

/** Layers one after another. Parameters are named by position: `0.weight`, `0.bias`, `2.weight`. */
export function sequential(...layers: readonly Layer[]): Layer {
  return (x, scope) => layers.reduce((value, layer, at) => layer(value, scope.child(String(at))), x);
}

/** In training, zeroes each value with probability `rate`, and scales the rest to keep the mean. */
export function dropout(rate: number): Layer {
  checkFraction('The dropout rate', rate);
  return (x, scope) =>
    scope.training && rate > 0 ? select(scope.uniform(x).greater(rate), x.mul(1 / (1 - rate)), 0) : x;
}
