import { checkCount, checkFraction, checkNotNegative, checkOptionNames } from '../core/checks.js';
import { scalar, select } from '../graph/tensor.js';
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

/** Gives each row mean 0 and variance 1, and then each column a learned scale and bias (Ba et al. 2016). */
export function layerNorm(epsilon = 1e-5): Layer {
  checkNotNegative('epsilon', epsilon);
  return (x, scope) => {
    const row = { rows: 1, columns: x.columns };
    const centred = x.sub(x.mean('row'));
    return centred
      .mul(scalar(1).div(centred.square().mean('row').add(epsilon).sqrt()))
      .mul(scope.parameter('scale', row, constantInit(1)))
      .add(scope.parameter('bias', row, constantInit(0)));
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
