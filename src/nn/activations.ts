import { apply, type Tensor } from '../graph/tensor.js';
import { normalNoise } from './noise.js';
import type { Scope } from './scope.js';

/** 1 / (1 + e^-x) */
export function sigmoid(x: Tensor): Tensor {
  return apply('sigmoid', x);
}

/** (e^x - e^-x) / (e^x + e^-x) */
export function tanh(x: Tensor): Tensor {
  return apply('tanh', x);
}

/** ln(1 + e^x), without overflow. */
export function softplus(x: Tensor): Tensor {
  return apply('softplus', x);
}

/** max(x, 0) */
export function relu(x: Tensor): Tensor {
  return x.max(0);
}

/**
 * max(x + n, 0), where n is normal with mean 0 and variance sigmoid(x) (Nair and Hinton 2010).
 * The noise counts as a constant in the gradient. In prediction this is plain ReLU.
 */
export function noisyRelu(x: Tensor, scope: Scope): Tensor {
  if (!scope.training) return relu(x);
  return relu(x.add(normalNoise(x, scope).mul(sigmoid(x).sqrt()).detach()));
}
