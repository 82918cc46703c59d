import { rowsOf } from '../../graph/interpreter.js';
import { BATCH } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, ROW_DOTS, readsOf, writesOf } from '../../plan/plan.js';
import { FLOAT, PANEL, PANEL_BYTES } from './arena.js';
import type { FunctionBuilder } from './assembler/function.js';
import { type Int, int } from './assembler/values.js';
import { BLOCK_BYTES, type Block, forBlocks, splitsByRows, withWidth } from './blocks.js';
import { listingCost, mapCost, transposeCost } from './costs.js';
import { type Context, capacityOf, rowCount, shareOf } from './kernels/context.js';
import { allocateFullLists, type Lists, listBuilder } from './kernels/lists.js';
import { mapFunction } from './kernels/map.js';
import { transposeBlock } from './kernels/transpose.js';
import {
  denseMultiplier,
  dotMultiplier,
  type Form,
  type Multiplier,
  sizeOf,
  sparseMultiplier,
} from './multipliers.js';
import { type Method, ROW_GRAIN, type Task } from './task.js';

/** The ways to run a kernel that starts with a product. `inputLists` hold a left side that is a sparse input. */
export function productMethods(context: Context, kernel: Kernel, name: string, inputLists?: Lists): Method[] {
  const [left, right] = (kernel.source as Tensor).operands;
  const transposed = kernel.source?.node.op === 'matmulTransposed';
  const direct: Form = { left, right, transposed, swapped: false };
  const only = (multiplier: Multiplier): Method[] => [
    [productTask(context, kernel, name, direct, multiplier)],
  ];
  if (inputLists) return only(sparseMultiplier(context, direct, inputLists, false));
  if (kernel.source?.node === ROW_DOTS) return only(dotMultiplier(context, direct));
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
    withWidth(fn, form.swapped ? shape.rows : shape.columns, piece.column, (columns) =>
      multiplier.emit(fn, { ...piece, columns, target }),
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
