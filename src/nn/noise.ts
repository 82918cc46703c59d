import type { Shape } from '../graph/primitives.js';
import { scalar, select, type Tensor } from '../graph/tensor.js';
import type { Scope } from './scope.js';

/** Standard normal numbers, drawn afresh at every step. */
export function normalNoise(shape: Shape, scope: Scope): Tensor {
  // The inverse of the normal distribution function, within 5e-4 (Abramowitz and Stegun, 26.2.23).
  const uniform = scope.uniform(shape);
  const t = uniform.min(scalar(1).sub(uniform)).log().mul(-2).sqrt();
  const numerator = t.mul(0.010328).add(0.802853).mul(t).add(2.515517);
  const denominator = t.mul(0.001308).add(0.189269).mul(t).add(1.432788).mul(t).add(1);
  const size = t.sub(numerator.div(denominator));
  return select(uniform.greater(0.5), size, size.neg());
}
