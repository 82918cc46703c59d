import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import type { FunctionBuilder } from '../assembler/function.js';
import { type Int, int } from '../assembler/values.js';
import type { Block } from '../blocks.js';
import type { ProductSize } from '../costs.js';
import { type ByteRows, type Context, capacityOf } from '../kernels/context.js';
import type { Conditions, Task, Zeros } from '../task.js';

/** A product as the kernels see it: single values of `left` times vectors of `right`. */
export interface Form {
  readonly left: Tensor;
  readonly right: Tensor;
  /** Whether the left side's lines are its columns. */
  readonly transposed: boolean;
}

/** The terms to be summed, and the thread's own room to work in. */
export interface Span {
  readonly first: Int;
  readonly depth: Int;
  readonly room: Int;
}

/** Lines of the left side. */
interface Lines extends Span {
  readonly line: Int;
  readonly lines: Int;
}

/** Lines times the panel at `column` of the right side, into `target`. */
interface Piece extends Lines {
  readonly column: Int;
  /** The panel's width, without padding. */
  readonly columns: number;
  readonly target: Int;
}

/** Fills a block with part of a product. */
export interface Multiplier {
  readonly form: Form;
  readonly skips?: Zeros;
  /** What it reads in place of the operand whose zeros it skips. */
  readonly bytes?: ByteRows;
  readonly roomBytes?: number;
  /** A task that multiplies, and leaves only partial sums to be added up here. */
  readonly partials?: Task;
  /** Where a block lies in its own product, if that is the transpose of the kernel's. */
  pieceOf?(fn: FunctionBuilder, block: Block): Pick<Piece, 'line' | 'lines' | 'column'>;
  /** Work that serves all the panels that these lines meet. */
  prepare?(fn: FunctionBuilder, lines: Lines): void;
  emit(fn: FunctionBuilder, piece: Piece): void;
  cost(conditions: Conditions): number;
}

const TRANSPOSES_LEFT: Record<OpWith<'matmul'>, boolean> = {
  matmul: false,
  matmulTransposed: true,
  rowDots: false,
};

export function formOf(matmul: Tensor): Form {
  const [left, right] = matmul.operands;
  return { left, right, transposed: TRANSPOSES_LEFT[opOf(matmul, 'matmul')] };
}

export function sizeOf({ left, right, transposed }: Form, batchRows: number): ProductSize {
  const lines = transposed ? left.columns : rowsOf(left, batchRows);
  return { lines, depth: rowsOf(right, batchRows), width: right.columns };
}

/** Runs `body` on so many of a product's `terms`, `part` at a time. */
export function forParts(
  context: Context,
  fn: FunctionBuilder,
  form: Form,
  terms: Int,
  part: number,
  body: (term: Int, terms: Int, accumulates: boolean) => void,
): void {
  const depth = fn.let(terms);
  body(int(0), depth.min(part), false);
  if (capacityOf(context, form.right.rows) <= part) return;
  fn.for(part, depth, part, (term) => body(term, fn.let(depth.sub(term)).min(part), true));
}
