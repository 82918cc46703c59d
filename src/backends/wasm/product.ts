import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, loadsOf, ROW_DOTS, writesOf } from '../../plan/plan.js';
import { FLOAT, PANEL, PANEL_BYTES } from './arena.js';
import type { FunctionBuilder, Local } from './assembler/function.js';
import { type Int, int } from './assembler/values.js';
import { BLOCK_BYTES, type Block, forBlocks, ROOM, splitsByRows, withWidth } from './blocks.js';
import { mapCost, transposeCost } from './costs.js';
import { type Context, capacityOf } from './kernels/context.js';
import type { Lists } from './kernels/lists.js';
import { mapFunction } from './kernels/map.js';
import { transposeBlock } from './kernels/transpose.js';
import {
  denseMultiplier,
  dotMultiplier,
  type Form,
  inputMultiplier,
  type Multiplier,
  sizeOf,
  sparseMultiplier,
} from './multipliers.js';
import { runColumnMultiplier, runDotMultiplier } from './run-multipliers.js';
import type { Method, Task } from './task.js';

/** The ways to run a kernel that starts with a product. `inputLists` hold a left side that is a sparse input. */
export function productMethods(context: Context, kernel: Kernel, name: string, inputLists?: Lists): Method[] {
  const [left, right] = (kernel.source as Tensor).operands;
  const transposed = kernel.source?.node.op === 'matmulTransposed';
  const direct: Form = { left, right, transposed, swapped: false };
  const method = (form: Form, multiplier: Multiplier): Method =>
    productMethod(context, kernel, name, form, multiplier);
  if (inputLists) return [method(direct, inputMultiplier(context, direct, inputLists))];
  const bytes = context.bytesOf(left);
  if (kernel.source?.node === ROW_DOTS) {
    const dots = method(direct, dotMultiplier(context, direct));
    return bytes && right.rows <= PANEL
      ? [dots, method(direct, runDotMultiplier(context, direct, bytes))]
      : [dots];
  }
  // A column sum is all ones on the left, and an outer product of single rows is all epilogue.
  const isPlain = transposed && (left.columns === 1 || capacityOf(context, left.rows) === 1);
  const forms =
    transposed && !isPlain ? [direct, { left: right, right: left, transposed, swapped: true }] : [direct];
  return forms.flatMap((form) => {
    const methods = [method(form, denseMultiplier(context, form))];
    const { depth, width } = sizeOf(form, context.capacity);
    if (isPlain || depth < 8) return methods;
    if (width >= 2 * context.lanes) methods.push(method(form, sparseMultiplier(context, form)));
    if (bytes && form.swapped && right.columns <= PANEL)
      methods.push(method(form, runColumnMultiplier(context, form, bytes)));
    return methods;
  });
}

function productMethod(
  context: Context,
  kernel: Kernel,
  name: string,
  form: Form,
  multiplier: Multiplier,
): Method {
  const { shape } = kernel;
  const epilogue = mapFunction(context, kernel, `${name} epilogue`);
  const byRows = splitsByRows(context, kernel.source as Tensor);

  const fillBlock = (
    fn: FunctionBuilder,
    { row, rows, column, bytes }: Block,
    scratch: Int,
    prepared: Local<Int>,
  ): void => {
    const piece = form.swapped
      ? {
          line: column.shr(2),
          lines: fn.let(int(shape.columns).sub(column.shr(2))).min(PANEL),
          column: row.mul(FLOAT),
        }
      : { line: row, lines: rows, column };
    const room = scratch.add(ROOM);
    if (multiplier.prepare) {
      fn.if(prepared.differs(piece.line), () => multiplier.prepare?.(fn, { ...piece, room }));
      prepared.set(piece.line);
    }
    const target = form.swapped ? scratch.add(BLOCK_BYTES) : scratch;
    withWidth(fn, form.swapped ? shape.rows : shape.columns, piece.column, (columns) =>
      multiplier.emit(fn, { ...piece, columns, target, room }),
    );
    if (form.swapped)
      fn.call(transposeBlock(context, PANEL_BYTES, PANEL_BYTES), target, scratch, bytes.shr(2), rows);
  };

  const variant = `${name} ${multiplier.skips ? `sparse ${multiplier.skips.run}` : 'dense'}${form.swapped ? ' swapped' : ''}`;
  const run = context.module.define(variant, (fn, share, shares, scratch) => {
    const prepared = fn.let(-1);
    forBlocks(
      context,
      fn,
      { shape, byRows, rowsFirst: !!multiplier.prepare && !form.swapped, share, shares },
      (block) => {
        fillBlock(fn, block, scratch, prepared);
        fn.call(
          epilogue,
          block.row,
          block.row.add(block.rows),
          block.column,
          block.column.add(block.bytes),
          scratch,
        );
      },
    );
  });
  const { standIn } = multiplier;
  const operands = [form.left, form.right].map((operand) =>
    operand === standIn?.operand ? standIn.bytes.gather.writes[0] : operand,
  );
  const task: Task = {
    run,
    reads: new Set([...operands, ...loadsOf(kernel)]),
    writes: writesOf(kernel),
    skips: multiplier.skips,
    roomBytes: multiplier.roomBytes,
    byRows,
    cost: (conditions) =>
      multiplier.cost(conditions) +
      mapCost(context, kernel, conditions.batchRows) +
      (form.swapped ? transposeCost(shape.rows * shape.columns) : 0),
  };
  return standIn ? [standIn.bytes.gather, task] : [task];
}
