import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, loadsOf, writesOf } from '../../plan/plan.js';
import type { FunctionBuilder } from './assembler/function.js';
import { type Int, int } from './assembler/values.js';
import { type Block, type Division, forBlocks, ROOM, splitsByRows, withWidth } from './blocks.js';
import { mapCost } from './costs.js';
import { type Context, rowCount } from './kernels/context.js';
import { mapFunction } from './kernels/map.js';
import type { Multiplier, Span } from './multipliers/multiplier.js';
import type { Method, Resource, Task } from './task.js';

/** Runs a kernel that starts with a product: `multiplier` fills each block, and the rest of the kernel follows. */
export function productMethod(
  context: Context,
  kernel: Kernel,
  name: string,
  multiplier: Multiplier,
): Method {
  const { form, skips, bytes, pieceOf, partials } = multiplier;
  const epilogue = mapFunction(context, kernel, `${name} epilogue`);
  const byRows = splitsByRows(context, kernel.source as Tensor);
  const variant = `${name} skipping ${skips?.run ?? 0}${pieceOf ? ' swapped' : ''}`;
  const run = context.module.define(variant, (fn, share, shares, scratch) => {
    const span = { first: int(0), depth: rowCount(context, form.right), room: scratch.add(ROOM) };
    forPieces(
      context,
      fn,
      multiplier,
      { shape: kernel.shape, byRows, share, shares },
      span,
      (block, fill) => {
        const { row, column } = block;
        fill(scratch);
        fn.call(epilogue, row, row.add(block.rows), column, column.add(block.bytes), scratch);
      },
    );
  });
  const task: Task = {
    run,
    reads: new Set([...(partials?.writes ?? operandsOf(multiplier)), ...loadsOf(kernel)]),
    writes: writesOf(kernel),
    skips,
    roomBytes: multiplier.roomBytes,
    byRows,
    cost: (conditions) => multiplier.cost(conditions) + mapCost(context, kernel, conditions.batchRows),
  };
  return [bytes?.gather, partials, task].filter((each) => !!each);
}

export function operandsOf({ form, skips, bytes }: Multiplier): Resource[] {
  if (!bytes) return [form.left, form.right];
  // Both sides may be one tensor, which is then read in both forms.
  return [...bytes.gather.writes, skips?.operand === form.left ? form.right : form.left];
}

/** Runs `body` on a share's blocks, with a way to fill each with the sums of the terms in `span`. */
export function forPieces(
  context: Context,
  fn: FunctionBuilder,
  { prepare, pieceOf, emit }: Multiplier,
  division: Division,
  span: Span,
  body: (block: Block, fill: (target: Int) => void) => void,
): void {
  const { shape } = division;
  const prepared = fn.let(-1);
  forBlocks(context, fn, { ...division, rowsFirst: prepare && !pieceOf }, (block) => {
    const piece = {
      ...span,
      line: block.row,
      lines: block.rows,
      column: block.column,
      ...pieceOf?.(fn, block),
    };
    if (prepare) fn.if(prepared.differs(piece.line), () => prepare(fn, piece));
    prepared.set(piece.line);
    body(block, (target) =>
      withWidth(fn, pieceOf ? shape.rows : shape.columns, piece.column, (columns) =>
        emit(fn, { ...piece, columns, target }),
      ),
    );
  });
}
