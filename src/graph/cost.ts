import { BATCH, isStructural, type StructuralOp, topologicalSort } from './primitives.js';
import type { Tensor } from './tensor.js';

/**
 * What predicting one row may take: a base, and an amount for each value that the graph stores. A dense network
 * holds under 10 values for each weight and multiplies by it once, so only a graph that inflates itself comes near.
 */
const LIMITS = {
  nodes: { base: 20_000, perStored: 0 },
  values: { base: 2 ** 20, perStored: 32 },
  multiplications: { base: 2 ** 28, perStored: 1024 },
};

/** Whether each value of the result takes a multiplication for every row of the second operand. */
const IS_MATMUL: Record<StructuralOp, boolean> = {
  matmul: true,
  matmulTransposed: true,
  transpose: false,
  rowSum: false,
  rowMax: false,
  columnSum: false,
  take: false,
  slice: false,
  tile: false,
  sumTiles: false,
  gather: false,
  scatterAdd: false,
};

/** Why a prediction graph costs too much for its size, if it does. Only shapes are read, and nothing is allocated. */
export function excessiveCost(output: Tensor): string | undefined {
  const order = topologicalSort([output]);
  const sizeOf = ({ rows, columns }: Tensor): number => (rows === BATCH ? 1 : rows) * columns;
  const cost = { nodes: order.length, values: 0, multiplications: 0 };
  // A set, since many nodes may name one tensor.
  const tensors = new Set<ArrayLike<number>>();
  for (const value of order) {
    const { node, operands } = value;
    if ('values' in node) tensors.add(node.values);
    cost.values += sizeOf(value);
    if (isStructural(node.op) && IS_MATMUL[node.op]) cost.multiplications += sizeOf(value) * operands[1].rows;
    // It is compiled as a slice for each tile.
    if (node.op === 'sumTiles') cost.nodes += operands[0].columns / value.columns;
  }
  const stored = [...tensors].reduce((sum, { length }) => sum + length, 0);
  for (const [name, { base, perStored }] of Object.entries(LIMITS)) {
    const [needed, limit] = [cost[name as keyof typeof LIMITS], base + perStored * stored];
    if (needed > limit)
      return `needs ${needed} ${name} to predict one row, over the limit of ${limit} for its size`;
  }
  return undefined;
}
