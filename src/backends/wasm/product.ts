import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, loadsOf, writesOf } from '../../plan/plan.js';
import { FLOAT, PANEL, PANEL_BYTES } from './arena.js';
import { int } from './assembler/values.js';
import { BLOCK_BYTES, forBlocks, ROOM, splitsByRows, withWidth } from './blocks.js';
import { mapCost, transposeCost } from './costs.js';
import type { Context } from './kernels/context.js';
import { mapFunction } from './kernels/map.js';
import { transposeBlock } from './kernels/transpose.js';
import type { Multiplier } from './multipliers/multiplier.js';
import type { Method, Task } from './task.js';

/** Runs a kernel that starts with a product: `multiplier` fills each block, and the rest of the kernel follows. */
export function productMethod(
  context: Context,
  kernel: Kernel,
  name: string,
  multiplier: Multiplier,
): Method {
  const { shape } = kernel;
  const { form, skips, bytes, prepare } = multiplier;
  const { swapped } = form;
  const epilogue = mapFunction(context, kernel, `${name} epilogue`);
  const byRows = splitsByRows(context, kernel.source as Tensor);

  const variant = `${name} ${skips ? `sparse ${skips.run}` : 'dense'}${swapped ? ' swapped' : ''}`;
  const run = context.module.define(variant, (fn, share, shares, scratch) => {
    const [room, target] = [scratch.add(ROOM), scratch.add(swapped ? BLOCK_BYTES : 0)];
    const prepared = fn.let(-1);
    forBlocks(context, fn, { shape, byRows, rowsFirst: prepare && !swapped, share, shares }, (block) => {
      const { row, rows, column } = block;
      const piece = swapped
        ? {
            line: column.shr(2),
            lines: fn.let(int(shape.columns).sub(column.shr(2))).min(PANEL),
            column: row.mul(FLOAT),
            room,
          }
        : { line: row, lines: rows, column, room };
      if (prepare) fn.if(prepared.differs(piece.line), () => prepare(fn, piece));
      prepared.set(piece.line);
      withWidth(fn, swapped ? shape.rows : shape.columns, piece.column, (columns) =>
        multiplier.emit(fn, { ...piece, columns, target }),
      );
      if (swapped)
        fn.call(transposeBlock(context, PANEL_BYTES, PANEL_BYTES), target, scratch, block.bytes.shr(2), rows);
      fn.call(epilogue, row, row.add(rows), column, column.add(block.bytes), scratch);
    });
  });
  const operands = [form.left, form.right].map(
    (operand) => (operand === skips?.operand && bytes?.gather.writes[0]) || operand,
  );
  const task: Task = {
    run,
    reads: new Set([...operands, ...loadsOf(kernel)]),
    writes: writesOf(kernel),
    skips,
    roomBytes: multiplier.roomBytes,
    byRows,
    cost: (conditions) =>
      multiplier.cost(conditions) +
      mapCost(context, kernel, conditions.batchRows) +
      (swapped ? transposeCost(shape.rows * shape.columns) : 0),
  };
  return bytes ? [bytes.gather, task] : [task];
}
