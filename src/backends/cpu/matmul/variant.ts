// A matmul gives M rows of N results, each a sum of K terms.

import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import type { Block } from '../blocks.js';
import type { ByteRows } from '../context.js';
import type { MatmulSize } from '../costs.js';
import type { InlineSource } from '../elementwise/map.js';
import type { FunctionBuilder, Local } from '../ir/function.js';
import { type Address, load } from '../ir/memory.js';
import { type Int, int, type Vec, vec } from '../ir/values.js';
import type { Conditions, ParallelTask, Zeros } from '../task.js';

/** A matmul as the kernels see it: single values of `left` times vectors of `right`. */
export interface Operands {
  readonly left: Tensor;
  readonly right: Tensor;
  /** Whether each row of the result comes from a column of the left side. */
  readonly transposed: boolean;
}

/** The terms to be summed, and the thread's own workspace. */
export interface KRange {
  readonly firstK: Int;
  readonly k: Int;
  readonly workspace: Int;
}

/** Some rows of the result. */
export interface RowRange extends KRange {
  readonly row: Int;
  readonly rows: Int;
}

/** Those rows, within the panel at `column` of the right side. They go to the block at `target`. */
export interface Piece extends RowRange {
  readonly column: Int;
  /** The panel's width, without padding. */
  readonly columns: number;
  readonly target: Int;
}

/** One way to fill a block with part of a matmul. */
export interface MatmulVariant {
  readonly operands: Operands;
  readonly skips?: Zeros;
  /** What it reads in place of the operand whose zeros it skips. */
  readonly bytes?: ByteRows;
  readonly workspaceBytes?: number;
  /** Generates a task that multiplies, and leaves only partial sums to be added up here. */
  partials?(): ParallelTask;
  /** What the epilogue does in place of `emit` when the batch is full. */
  readonly inline?: InlineSource;
  /** Where a block lies in its own result, if that is the transpose of the kernel's. */
  pieceOf?(fn: FunctionBuilder, block: Block): Pick<Piece, 'row' | 'rows' | 'column'>;
  /** Work that serves all the panels that these rows meet. */
  prepare?(fn: FunctionBuilder, range: RowRange): void;
  emit(fn: FunctionBuilder, piece: Piece): void;
  /** With that of `partials`. */
  cost(conditions: Conditions): number;
}

const TRANSPOSES_LEFT: Record<OpWith<'matmul'>, boolean> = {
  matmul: false,
  matmulTransposed: true,
  rowDots: false,
};

export function operandsOf(matmul: Tensor): Operands {
  const [left, right] = matmul.operands;
  return { left, right, transposed: TRANSPOSES_LEFT[opOf(matmul, 'matmul')] };
}

export function sizeOf({ left, right, transposed }: Operands, batchRows: number): MatmulSize {
  const m = transposed ? left.columns : rowsOf(left, batchRows);
  return { m, k: rowsOf(right, batchRows), n: right.columns };
}

/** Runs `body` on `terms` of a matmul's terms: `part` at a time, or all at once if there is no `part`. */
export function forParts(
  fn: FunctionBuilder,
  terms: Int,
  part: number | undefined,
  body: (start: Int, count: Int) => void,
): void {
  if (!part) body(int(0), terms);
  else fn.for(0, terms, part, (start) => body(start, fn.let(terms.sub(start)).min(part)));
}

/** Sums that start from zero or, unless `start` is 0, from what the earlier parts of K have left at `cells`. */
export function openSums(fn: FunctionBuilder, cells: readonly Address[], start?: Int): Local<Vec>[] {
  const sums = cells.map(() => fn.let(vec.zero));
  if (start) fn.if(start, () => void sums.map((sum, at) => sum.set(load.vector(cells[at]))));
  return sums;
}

export function storeSums(fn: FunctionBuilder, cells: readonly Address[], sums: readonly Vec[]): void {
  for (let at = 0; at < cells.length; at++) fn.store(cells[at], sums[at]);
}
