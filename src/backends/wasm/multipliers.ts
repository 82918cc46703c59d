import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import { columnOffset, FLOAT } from './arena.js';
import type { FunctionBuilder } from './assembler/function.js';
import { type Int, int } from './assembler/values.js';
import { BLOCK_BYTES } from './blocks.js';
import { denseCost, dotsCost, type ProductSize, sparseCost } from './costs.js';
import { type Context, capacityOf, rowCount } from './kernels/context.js';
import { denseBlock } from './kernels/dense.js';
import { dotBlock } from './kernels/dots.js';
import { BOUNDS_BYTES, type Lists, SEGMENT } from './kernels/lists.js';
import { paddedWidth } from './kernels/map.js';
import { sparseBlock } from './kernels/sparse.js';
import type { Conditions } from './task.js';

/** A product as the kernels see it: single values of `left` times vectors of `right`. */
export interface Form {
  readonly left: Tensor;
  readonly right: Tensor;
  /** Whether the left side's lines are its columns. */
  readonly transposed: boolean;
  /** Aᵀ B is worked out as Bᵀ A and turned over, which exploits zeros in B, or avoids padding a narrow B. */
  readonly swapped: boolean;
}

/** Lines of the left side times the panel at `column` of the right, into `target`. */
interface Piece {
  readonly line: Int;
  readonly lines: Int;
  readonly column: Int;
  /** The panel's width, without padding. */
  readonly columns: number;
  readonly target: Int;
}

/** Fills a block with part of a product. */
export interface Multiplier {
  readonly lists?: Lists;
  emit(fn: FunctionBuilder, piece: Piece): void;
  cost(conditions: Conditions): number;
}

/** Beyond this many terms, a dense product goes in parts, so that its operands stay in cache. */
const MAX_DEPTH = { rows: 1024, columns: 256 };

export function sizeOf({ left, right, transposed }: Form, batchRows: number): ProductSize {
  const lines = transposed ? left.columns : rowsOf(left, batchRows);
  return { lines, depth: rowsOf(right, batchRows), width: right.columns };
}

export function denseMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const [lineBytes, termBytes] = form.transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const part = form.transposed ? MAX_DEPTH.columns : MAX_DEPTH.rows;
  return {
    cost: ({ batchRows }) => denseCost(context, sizeOf(form, batchRows)),
    emit: (fn, { line, lines, column, columns, target }) =>
      forParts(context, fn, form, part, (term, terms, accumulates) => {
        const block = denseBlock(context, {
          lineBytes,
          termBytes,
          rightRowBytes: right.rowBytes,
          vectors: Math.ceil(columns / context.lanes),
          accumulates,
        });
        const from = line.mul(lineBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, target, lines, terms);
      }),
  };
}

export function sparseMultiplier(context: Context, form: Form, lists: Lists, segmented: boolean): Multiplier {
  const right = context.layoutOf(form.right);
  const part = segmented ? SEGMENT : 2 ** 30;
  return {
    lists,
    cost: ({ batchRows, densityOf }) => {
      const size = sizeOf(form, batchRows);
      return sparseCost(context, size, densityOf(form.left), Math.ceil(size.depth / part));
    },
    emit: (fn, { line, lines, column, columns, target }) =>
      forParts(context, fn, form, part, (term, _, accumulates) => {
        const bounds = term.div(part).mul(lists.lines).add(line).mul(BOUNDS_BYTES).add(lists.bounds);
        const panel = columnOffset(right, column).add(right.address);
        fn.call(
          sparseBlock(context, lists, Math.ceil(columns / context.lanes), accumulates),
          bounds,
          panel,
          target,
          lines,
        );
      }),
  };
}

/** For a right side that is stored transposed. */
export function dotMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const depth = form.left.columns;
  const strides = {
    leftRowBytes: left.rowBytes,
    rightRowBytes: right.rowBytes,
    depthBytes: paddedWidth(context, depth),
  };
  return {
    cost: ({ batchRows }) =>
      dotsCost(context, { lines: rowsOf(form.left, batchRows), depth, width: form.right.rows }),
    emit: (fn, { line, lines, column, columns, target }) => {
      const from = line.mul(left.rowBytes).add(left.address);
      const rows = column.shr(2).mul(right.rowBytes).add(right.address);
      fn.call(dotBlock(context, { ...strides, columns }), from, rows, target, lines, target.add(BLOCK_BYTES));
    },
  };
}

/** Runs `body` on a product's terms, `part` at a time. */
function forParts(
  context: Context,
  fn: FunctionBuilder,
  form: Form,
  part: number,
  body: (term: Int, terms: Int, accumulates: boolean) => void,
): void {
  const depth = fn.let(rowCount(context, form.right));
  body(int(0), depth.min(part), false);
  if (capacityOf(context, form.right.rows) <= part) return;
  fn.for(part, depth, part, (term) => body(term, fn.let(depth.sub(term)).min(part), true));
}
