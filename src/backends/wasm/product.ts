import { rowsOf } from '../../graph/interpreter.js';
import { BATCH } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, readsOf, writesOf } from '../../plan/plan.js';
import { columnOffset, FLOAT, PANEL, PANEL_BYTES } from './arena.js';
import type { FunctionBuilder } from './assembler/function.js';
import { type Int, int } from './assembler/values.js';
import { BLOCK_BYTES, type Block, forBlocks, splitsByRows, withWidth } from './blocks.js';
import { denseCost, listingCost, mapCost, type ProductSize, sparseCost, transposeCost } from './costs.js';
import { type Context, capacityOf, rowCount, shareOf } from './kernels/context.js';
import { denseBlock } from './kernels/dense.js';
import { allocateFullLists, BOUNDS_BYTES, type Lists, listBuilder, SEGMENT } from './kernels/lists.js';
import { mapFunction } from './kernels/map.js';
import { sparseBlock } from './kernels/sparse.js';
import { transposeBlock } from './kernels/transpose.js';
import { type Conditions, type Method, ROW_GRAIN, type Task } from './task.js';

/** A product as the kernels see it: single values of `left` times vectors of `right`. */
interface Form {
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
  readonly vectors: number;
  readonly target: Int;
}

interface Multiplier {
  readonly lists?: Lists;
  emit(fn: FunctionBuilder, piece: Piece): void;
  cost(conditions: Conditions): number;
}

/** Beyond this many terms, a dense product goes in parts, so that its operands stay in cache. */
const MAX_DEPTH = { rows: 1024, columns: 256 };

/** The ways to run a kernel that starts with a product. `inputLists` hold a left side that is a sparse input. */
export function productMethods(context: Context, kernel: Kernel, name: string, inputLists?: Lists): Method[] {
  const [left, right] = (kernel.source as Tensor).operands;
  const transposed = kernel.source?.node.op === 'matmulTransposed';
  const direct: Form = { left, right, transposed, swapped: false };
  if (inputLists) {
    return [
      [productTask(context, kernel, name, direct, sparseMultiplier(context, direct, inputLists, false))],
    ];
  }
  // A column sum is all ones on the left, and an outer product of single rows is all epilogue.
  const isPlain = transposed && (left.columns === 1 || capacityOf(context, left.rows) === 1);
  const forms =
    transposed && !isPlain ? [direct, { left: right, right: left, transposed, swapped: true }] : [direct];
  return forms.flatMap((form) => {
    const methods = [[productTask(context, kernel, name, form, denseMultiplier(context, form))]];
    const { lines, depth, width } = sizeOf(form, context.capacity);
    if (isPlain || width < 2 * context.lanes || depth < 8) return methods;
    const lists = allocateFullLists(context, lines, depth, context.layoutOf(form.right).rowBytes);
    const multiplier = sparseMultiplier(context, form, lists, true);
    return [
      ...methods,
      [listingTask(context, form, lists), productTask(context, kernel, name, form, multiplier)],
    ];
  });
}

function sizeOf({ left, right, transposed }: Form, batchRows: number): ProductSize {
  const lines = transposed ? left.columns : rowsOf(left, batchRows);
  return { lines, depth: rowsOf(right, batchRows), width: right.columns };
}

function productTask(
  context: Context,
  kernel: Kernel,
  name: string,
  form: Form,
  multiplier: Multiplier,
): Task {
  const { shape } = kernel;
  const epilogue = mapFunction(context, kernel, `${name} epilogue`);
  const byRows = splitsByRows(context, kernel.source as Tensor);

  const fillBlock = (fn: FunctionBuilder, { row, rows, column, bytes }: Block, scratch: Int): void => {
    const piece = form.swapped
      ? {
          line: column.shr(2),
          lines: fn.let(int(shape.columns).sub(column.shr(2))).min(PANEL),
          column: row.mul(FLOAT),
        }
      : { line: row, lines: rows, column };
    const target = form.swapped ? scratch.add(BLOCK_BYTES) : scratch;
    withWidth(context, fn, form.right.columns, piece.column, (vectors) =>
      multiplier.emit(fn, { ...piece, vectors, target }),
    );
    if (form.swapped)
      fn.call(transposeBlock(context, PANEL_BYTES, PANEL_BYTES), target, scratch, bytes.shr(2), rows);
  };

  const variant = `${name} ${multiplier.lists ? 'sparse' : 'dense'}${form.swapped ? ' swapped' : ''}`;
  const run = context.module.define(variant, (fn, share, shares, scratch) => {
    forBlocks(context, fn, { shape, byRows, share, shares }, (block) => {
      fillBlock(fn, block, scratch);
      fn.call(
        epilogue,
        block.row,
        block.row.add(block.rows),
        block.column,
        block.column.add(block.bytes),
        scratch,
      );
    });
  });
  return {
    run,
    reads: new Set([...readsOf(kernel), ...(multiplier.lists ? [multiplier.lists] : [])]),
    writes: writesOf(kernel),
    skips: multiplier.lists && form.left,
    byRows,
    cost: (conditions) =>
      multiplier.cost(conditions) +
      mapCost(context, kernel, conditions.batchRows) +
      (form.swapped ? transposeCost(shape.rows * shape.columns) : 0),
  };
}

function denseMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const [lineBytes, termBytes] = form.transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const part = form.transposed ? MAX_DEPTH.columns : MAX_DEPTH.rows;
  return {
    cost: ({ batchRows }) => denseCost(context, sizeOf(form, batchRows)),
    emit: (fn, { line, lines, column, vectors, target }) =>
      forParts(context, fn, form, part, (term, terms, accumulates) => {
        const block = denseBlock(context, {
          lineBytes,
          termBytes,
          rightRowBytes: right.rowBytes,
          vectors,
          accumulates,
        });
        const from = line.mul(lineBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, target, lines, terms);
      }),
  };
}

function sparseMultiplier(context: Context, form: Form, lists: Lists, segmented: boolean): Multiplier {
  const right = context.layoutOf(form.right);
  const part = segmented ? SEGMENT : 2 ** 30;
  return {
    lists,
    cost: ({ batchRows, densityOf }) => {
      const size = sizeOf(form, batchRows);
      return sparseCost(context, size, densityOf(form.left), Math.ceil(size.depth / part));
    },
    emit: (fn, { line, lines, column, vectors, target }) =>
      forParts(context, fn, form, part, (term, _, accumulates) => {
        const bounds = term.div(part).mul(lists.lines).add(line).mul(BOUNDS_BYTES).add(lists.bounds);
        const panel = columnOffset(right, column).add(right.address);
        fn.call(sparseBlock(context, lists, vectors, accumulates), bounds, panel, target, lines);
      }),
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

function listingTask(context: Context, form: Form, lists: Lists): Task {
  const { left, right, transposed } = form;
  const builder = listBuilder(context, context.layoutOf(left), transposed, lists);
  const run = context.module.define(`listing ${lists.bounds}`, (fn, share, shares, scratch) => {
    const lines = transposed ? int(left.columns) : rowCount(context, left);
    const range = shareOf(fn, lines, share, shares, ROW_GRAIN);
    fn.call(builder, ...range, rowCount(context, right), scratch);
  });
  return {
    run,
    reads: new Set([left]),
    writes: [lists],
    byRows: !transposed && left.rows === BATCH,
    cost: ({ batchRows }) => listingCost(rowsOf(left, batchRows) * left.columns, transposed),
  };
}
