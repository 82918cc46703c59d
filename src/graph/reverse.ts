import { UsageError } from '../core/errors.js';
import { DERIVATIVES } from './derivatives.js';
import { describeShape, type Shape, sameShape, topologicalSort } from './primitives.js';
import { SCALAR, scalar, Tensor } from './tensor.js';

/** Back-propagation: the gradient of the single value `loss` with respect to each of `sources`. */
export function gradients(loss: Tensor, sources: readonly Tensor[]): Tensor[] {
  if (!sameShape(loss, SCALAR)) {
    throw new UsageError(
      `A gradient is of one value, not of ${describeShape(loss)}. Take its mean() or sum().`,
    );
  }
  const order = topologicalSort([loss]);
  const affected = new Set(sources);
  const isAffected = (value: Tensor): boolean => affected.has(value);
  for (const value of order) if (value.operands.some(isAffected)) affected.add(value);

  const found = new Map([[loss, scalar(1)]]);
  for (const value of order.reverse()) {
    const gradient = found.get(value);
    if (!gradient || !value.operands.some(isAffected)) continue;
    const parts = DERIVATIVES[value.node.op as keyof typeof DERIVATIVES](gradient, value, ...value.operands);
    value.operands.forEach((operand, at) => {
      if (!parts[at] || !isAffected(operand)) return;
      const part = sumToShape(parts[at], operand);
      found.set(operand, found.get(operand)?.add(part) ?? part);
    });
  }
  return sources.map((source) => found.get(source) ?? scalar(0).broadcast(source));
}

/** Turns `f` into the function that gives its gradient with respect to its first argument. */
export function grad<Rest extends unknown[]>(
  f: (x: Tensor, ...rest: Rest) => Tensor,
): (x: Tensor, ...rest: Rest) => Tensor {
  return (x, ...rest) => {
    // A node of its own, so that `x` also passed as another argument counts as a constant there.
    const argument = new Tensor({ op: 'broadcast' }, [x], x);
    return gradients(f(argument, ...rest), [argument])[0];
  };
}

/** A value that was broadcast acted in many places, and its gradient is the sum over them. */
function sumToShape(gradient: Tensor, shape: Shape): Tensor {
  const narrowed = shape.columns === 1 ? gradient.sum('row') : gradient;
  return shape.rows === 1 ? narrowed.sum('column') : narrowed;
}
