import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Kernel, Plan } from '../../plan/plan.js';
import { isMatmul, type OpWith, opOf } from '../../plan/roles.js';
import { PANEL } from './arena.js';
import type { Features } from './features.js';
import { WIDEST_STRIP } from './kernels/sparse.js';

// Rough cycles on a recent x64 core. They only choose between ways to get the same result.

/** About one instruction, of which a core runs several a cycle. */
const CHEAP = 0.3;

const CYCLES_PER_VECTOR: Record<OpWith<'cell'>, number> = {
  broadcast: CHEAP,
  neg: CHEAP,
  abs: CHEAP,
  floor: CHEAP,
  add: CHEAP,
  sub: CHEAP,
  mul: CHEAP,
  max: CHEAP,
  greater: CHEAP,
  equal: CHEAP,
  select: CHEAP,
  exp: 6,
  log: 10,
  div: 3,
  sqrt: 4,
  random: 6,
  take: 12,
};

export function mapCost({ lanes }: Features, kernel: Kernel, batchRows: number): number {
  const work = [...kernel.computed].reduce((sum, value) => sum + CYCLES_PER_VECTOR[opOf(value, 'cell')], 0);
  const perRow = Math.ceil(kernel.shape.columns / lanes) * (work + kernel.stores.length);
  return rowsOf(kernel.shape, batchRows) * (perRow + 4 + 4 * kernel.reductions.length);
}

export function transposeCost(cells: number): number {
  return 0.25 * cells;
}

/** A product with `lines` rows of `width` results, each a sum of `depth` terms. */
export interface ProductSize {
  readonly lines: number;
  readonly depth: number;
  readonly width: number;
}

export function denseCost({ lanes }: Features, { lines, depth, width }: ProductSize): number {
  // With few lines, each vector of the right side is loaded for too little arithmetic.
  return Math.ceil(width / lanes) * depth * Math.max(0.52 * lines, 1);
}

/** The number of terms in each of a product's sums. */
function depthOf({ node, operands: [left] }: Tensor, batchRows: number): number {
  return node.op === 'matmulTransposed' ? rowsOf(left, batchRows) : left.columns;
}

export function dotsCost({ lanes }: Features, { lines, depth, width }: ProductSize): number {
  return lines * width * (Math.ceil(depth / lanes) * (lines > 1 ? 0.55 : 1) + 3);
}

/**
 * Dot products need no padding of a narrow result, and no transpose of the weights for a gradient. But they
 * cannot skip single zeros, so they have to win clearly, unless the left side is bytes, whose runs they can skip.
 */
export function prefersDots(
  features: Features,
  product: Tensor,
  batchRows: number,
  isBytes: boolean,
): boolean {
  const [, right] = product.operands;
  const size = { lines: rowsOf(product, batchRows), depth: right.rows, width: right.columns };
  // Reading and writing whole weights at each step costs more than the same work on a block in the cache.
  const turning = 2 * transposeCost(size.depth * size.width) * (right.node.op === 'transpose' ? -1 : 1);
  return dotsCost(features, size) + turning < (isBytes ? 1 : 0.8) * denseCost(features, size);
}

/** A whole step, with every product taken as dense. */
export function roughCost(features: Features, { kernels }: Plan, batchRows: number): number {
  return kernels.reduce((sum, kernel) => {
    const { source, shape } = kernel;
    const depth = source && isMatmul(source) ? depthOf(source, batchRows) : 0;
    const size = { lines: rowsOf(shape, batchRows), depth, width: shape.columns };
    return sum + denseCost(features, size) + mapCost(features, kernel, batchRows);
  }, 0);
}

export function maskingCost({ lines, depth }: ProductSize, cellBytes: number, transposed: boolean): number {
  return lines * depth * cellBytes * (transposed ? 0.12 : 0.05);
}

export function sparseCost(features: Features, size: ProductSize, density: number, segments: number): number {
  const vectors = Math.ceil(size.width / features.lanes);
  const panels = Math.ceil(size.width / PANEL);
  const strips = panels * Math.ceil(vectors / panels / WIDEST_STRIP);
  // A strip takes at least one addition's latency a term, and ends in a branch that cannot be predicted.
  const perTerm = Math.max(Math.max(0.62, 1 / size.lines) * vectors, 4 * strips);
  return size.lines * (size.depth * density * perTerm + 16 * strips * segments);
}
