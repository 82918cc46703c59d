import { apply, select, type Tensor } from '../graph/tensor.js';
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

/** x Φ(x), in the tanh form: x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2 (Hendrycks and Gimpel 2016). */
export function gelu(x: Tensor): Tensor {
  const slope = 2 * Math.sqrt(2 / Math.PI);
  // (1 + tanh u) / 2 is sigmoid(2 u). Below -6 it is under 1e-10, and would fade into slow subnormals.
  const bounded = x.max(-6);
  const argument = bounded
    .square()
    .mul(0.044715 * slope)
    .add(slope)
    .mul(bounded);
  return bounded.mul(sigmoid(argument));
}

/** x sigmoid(x), also called swish (Elfwing et al. 2018). */
export function silu(x: Tensor): Tensor {
  return x.mul(sigmoid(x));
}

/** λ x above 0, and λ α (e^x - 1) below, which keeps mean 0 and variance 1 (Klambauer et al. 2017). */
export function selu(x: Tensor): Tensor {
  const [lambda, alpha] = [1.0507009873554805, 1.6732632423543772];
  const positive = x.greater(0);
  const below = select(positive, 0, x).exp().sub(1);
  return select(positive, x.mul(lambda), below.mul(lambda * alpha));
}

/**
 * max(x + n, 0), where n is normal with mean 0 and variance sigmoid(x) (Nair and Hinton 2010).
 * The noise counts as a constant in the gradient. In prediction this is plain ReLU.
 */
export function noisyRelu(x: Tensor, scope: Scope): Tensor {
  if (!scope.training) return relu(x);
  return relu(x.add(normalNoise(x, scope).mul(sigmoid(x).sqrt()).detach()));
}
