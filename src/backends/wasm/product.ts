import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, loadsOf, writesOf } from '../../plan/plan.js';

import { forBlocks, ROOM, splitsByRows, withWidth } from './blocks.js';
import { mapCost } from './costs.js';
import type { Context } from './kernels/context.js';
import { mapFunction } from './kernels/map.js';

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
  const { form, skips, bytes, prepare, pieceOf } = multiplier;
  const epilogue = mapFunction(context, kernel, `${name} epilogue`);
  const byRows = splitsByRows(context, kernel.source as Tensor);
  const variant = `${name} skipping ${skips?.run ?? 0}${pieceOf ? ' swapped' : ''}`;
  const run = context.module.define(variant, (fn, share, shares, target) => {
    const prepared = fn.let(-1);
    forBlocks(context, fn, { shape, byRows, rowsFirst: prepare && !pieceOf, share, shares }, (block) => {
      const { row, rows, column } = block;
      const piece = { line: row, lines: rows, column, room: target.add(ROOM), ...pieceOf?.(fn, block) };
      if (prepare) fn.if(prepared.differs(piece.line), () => prepare(fn, piece));
      prepared.set(piece.line);
      withWidth(fn, pieceOf ? shape.rows : shape.columns, piece.column, (columns) =>
        multiplier.emit(fn, { ...piece, columns, target }),
      );
      fn.call(epilogue, row, row.add(rows), column, column.add(block.bytes), target);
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
    cost: (conditions) => multiplier.cost(conditions) + mapCost(context, kernel, conditions.batchRows),
  };
  return bytes ? [bytes.gather, task] : [task];
}
