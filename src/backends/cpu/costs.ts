import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Kernel, Plan } from '../../plan/plan.js';
import { isMatmul, type OpWith, opOf } from '../../plan/roles.js';
import { PANEL } from './memory/arena.js';
import type { TargetFeatures } from './targets/target.js';

// Rough cycles on a recent x64 core. They only choose between ways to get the same result.

/** In a sparse matmul, enough sums to keep two multipliers busy. */
export const WIDEST_STRIP = 8;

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
  slice: 1,
  tile: 2,
  gather: 2,
};

export function mapCost({ lanes }: TargetFeatures, kernel: Kernel): (batchRows: number) => number {
  const work = [...kernel.computed].reduce((sum, value) => sum + CYCLES_PER_VECTOR[opOf(value, 'cell')], 0);
  const perRow = Math.ceil(kernel.shape.columns / lanes) * (work + kernel.stores.length);
  return (batchRows) => rowsOf(kernel.shape, batchRows) * (perRow + 4 + 4 * kernel.reductions.length);
}

export function transposeCost(cells: number): number {
  return 0.25 * cells;
}

/** A matmul with `m` rows of `n` results, each a sum of `k` terms. */
export interface MatmulSize {
  readonly m: number;
  readonly k: number;
  readonly n: number;
}

export function denseCost({ lanes }: TargetFeatures, { m, k, n }: MatmulSize): number {
  // With few rows, each vector of the right side is loaded for too little arithmetic.
  return Math.ceil(n / lanes) * k * Math.max(0.52 * m, 1);
}

/** The number of terms in each of a matmul's sums. */
function kOf({ node, operands: [left] }: Tensor, batchRows: number): number {
  return node.op === 'matmulTransposed' ? rowsOf(left, batchRows) : left.columns;
}

export function dotsCost({ lanes }: TargetFeatures, { m, k, n }: MatmulSize): number {
  return m * n * (Math.ceil(k / lanes) * (m > 1 ? 0.55 : 1) + 3);
}

/**
 * Dot products need no padding of a narrow result, and no transpose of the weights for a gradient. But they
 * cannot skip single zeros, so they have to win clearly, unless the left side is bytes, whose blocks they can skip.
 */
export function prefersDots(
  target: TargetFeatures,
  matmul: Tensor,
  batchRows: number,
  isBytes: boolean,
): boolean {
  const [, right] = matmul.operands;
  const size = { m: rowsOf(matmul, batchRows), k: right.rows, n: right.columns };
  // Reading and writing whole weights at each step costs more than the same work on a block in the cache.
  const turning = 2 * transposeCost(size.k * size.n) * (right.node.op === 'transpose' ? -1 : 1);
  return dotsCost(target, size) + turning < (isBytes ? 1 : 0.8) * denseCost(target, size);
}

/** A whole step, with every matmul taken as dense. */
export function roughCost(target: TargetFeatures, { kernels }: Plan, batchRows: number): number {
  return kernels.reduce((sum, kernel) => {
    const { source, shape } = kernel;
    const k = source && isMatmul(source) ? kOf(source, batchRows) : 0;
    const size = { m: rowsOf(shape, batchRows), k, n: shape.columns };
    return sum + denseCost(target, size) + mapCost(target, kernel)(batchRows);
  }, 0);
}

export function maskingCost({ m, k }: MatmulSize, cellBytes: number, transposed: boolean): number {
  return m * k * cellBytes * (transposed ? 0.12 : 0.05);
}

export function sparseCost(
  target: TargetFeatures,
  size: MatmulSize,
  density: number,
  segments: number,
): number {
  const vectors = Math.ceil(size.n / target.lanes);
  const panels = Math.ceil(size.n / PANEL);
  const strips = panels * Math.ceil(vectors / panels / WIDEST_STRIP);
  // A strip takes at least one addition's latency a term, and ends in a branch that cannot be predicted.
  const perTerm = Math.max(Math.max(0.72, 1 / size.m) * vectors, 4 * strips);
  return size.m * (size.k * density * perTerm + 20 * strips * segments);
}
