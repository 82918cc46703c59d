import { UsageError } from '../core/errors.js';
import { gather, scatterAdd, sumTiles, tile } from './indexing.js';
import type { ElementwiseOp, StructuralOp } from './primitives.js';
import { apply, applySized, scalar, select, type Tensor } from './tensor.js';

/**
 * Given `g`, the loss's gradient with respect to a primitive's result `y`, its gradient with respect to
 * each operand. An operand with no entry gets none. Reverse mode sums over what was broadcast.
 */
type Derivative = (g: Tensor, y: Tensor, ...operands: Tensor[]) => (Tensor | undefined)[];

export const DERIVATIVES: Record<ElementwiseOp | StructuralOp, Derivative> = {
  broadcast: (g) => [g],
  detach: () => [],
  neg: (g) => [g.neg()],
  abs: (g, _, x) => [g.mul(x.greater(0).sub(scalar(0).greater(x)))],
  floor: () => [],
  sqrt: (g, y) => [g.mul(0.5).div(y)],
  exp: (g, y) => [g.mul(y)],
  log: (g, _, x) => [g.div(x)],
  cos: (g, _, x) => [g.mul(x.add(Math.PI / 2).cos())],
  tanh: (g, y) => [g.mul(scalar(1).sub(y.square()))],
  sigmoid: (g, y) => [g.mul(y).mul(scalar(1).sub(y))],
  softplus: (g, _, x) => [g.mul(apply('sigmoid', x))],
  add: (g) => [g, g],
  sub: (g) => [g, g.neg()],
  mul: (g, _, a, b) => [g.mul(b), g.mul(a)],
  div: (g, y, _, b) => [g.div(b), g.mul(y).div(b).neg()],
  // Compares the result, not the first operand, so that a ReLU need not keep its input.
  max: (g, y, _, b) => [select(y.greater(b), g, 0), select(y.greater(b), 0, g)],
  greater: () => [],
  equal: () => [],
  select: (g, _, condition) => [undefined, select(condition, g, 0), select(condition, 0, g)],
  matmul: (g, _, a, b) => [g.matmul(b.transpose()), a.matmulTransposed(g)],
  matmulTransposed: (g, _, a, b) => [b.matmul(g.transpose()), a.matmul(g)],
  transpose: (g) => [g.transpose()],
  rowSum: (g, _, x) => [g.broadcast(x)],
  rowMax: (g, y, x) => [x.equal(y).mul(g.div(x.equal(y).sum('row')))],
  columnSum: (g, _, x) => [g.broadcast(x)],
  slice: (g, { node }, x) => [
    applySized({ op: 'slice', start: -(node as { start: number }).start }, [g], x.columns),
  ],
  tile: (g, _, x) => [sumTiles(g, x.columns)],
  sumTiles: (g, _, x) => [tile(g, x.columns / g.columns)],
  gather: (g, _, table, indices) => [scatterAdd(g, indices, table.rows)],
  scatterAdd: (g, _, _values, indices) => [gather(g, indices)],
  take: () => {
    throw new UsageError(
      'take has no derivative. Use it on data, detach() its operands, or use slice or gather.',
    );
  },
};
