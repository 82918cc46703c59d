import type { Tensor } from '../../../graph/tensor.js';
import { type Kernel, loadsOf, writesOf } from '../../../plan/plan.js';
import { type Block, type Division, forBlocks, splitsByRows, WORKSPACE, withWidth } from '../blocks.js';
import { type Context, rowCount } from '../context.js';
import { mapCost } from '../costs.js';
import { mapFunction } from '../elementwise/map.js';
import type { FunctionBuilder } from '../ir/function.js';
import { type Int, int } from '../ir/values.js';
import type { KernelVariant, ParallelTask, Resource } from '../task.js';
import type { KRange, MatmulVariant } from './variant.js';

/** Runs a kernel that starts with a matmul: `variant` fills each block, and the kernel's epilogue follows. */
export function matmulTasks(
  context: Context,
  kernel: Kernel,
  name: string,
  variant: MatmulVariant,
): KernelVariant {
  const { operands, skips, bytes, pieceOf, inline } = variant;
  const [partials, epilogueCost] = [variant.partials?.(), mapCost(context, kernel)];
  const byRows = splitsByRows(context, kernel.source as Tensor);
  const title = `${name} skipping ${skips?.blockSize ?? 0}${pieceOf ? ' swapped' : ''}`;
  const run = context.module.define(title, (fn, firstRow, endRow, share, shares, scratch) => {
    const range = { firstK: int(0), k: rowCount(context, operands.right), workspace: scratch.add(WORKSPACE) };
    const division = { shape: kernel.shape, ownRows: byRows ? [firstRow, endRow] : undefined, share, shares };
    forPieces(context, fn, variant, division, range, ({ row, rows, column, bytes: width }, fill) => {
      const cells = [row, row.add(rows), column, column.add(width), scratch];
      const throughBlock = (): void => {
        fill(scratch);
        fn.call(mapFunction(context, kernel, `${name} epilogue`), ...cells);
      };
      const fused = (): void => fn.call(mapFunction(context, kernel, `${name} fused`, inline), ...cells);
      if (!inline) throughBlock();
      else if (context.capacity === 1) fused();
      else fn.if(range.k.equals(context.capacity), fused, throughBlock);
    });
  });
  const task: ParallelTask = {
    run,
    reads: new Set([...(partials?.writes ?? readsOfVariant(variant)), ...loadsOf(kernel)]),
    writes: writesOf(kernel),
    skips,
    workspaceBytes: variant.workspaceBytes,
    byRows,
    cost: (conditions) =>
      variant.cost(conditions) - (partials?.cost(conditions) ?? 0) + epilogueCost(conditions.batchRows),
  };
  return [bytes?.gather, partials, task].filter((each) => !!each);
}

export function readsOfVariant({ operands: { left, right }, skips, bytes }: MatmulVariant): Resource[] {
  if (!bytes) return [left, right];
  // Both sides may be one tensor, which is then read in both forms.
  return [...bytes.gather.writes, skips?.operand === left ? right : left];
}

/** Runs `body` on a share's blocks, with a way to fill each with the sums of the terms in `range`. */
export function forPieces(
  context: Context,
  fn: FunctionBuilder,
  { prepare, pieceOf, emit }: MatmulVariant,
  division: Division,
  range: KRange,
  body: (block: Block, fill: (target: Int) => void) => void,
): void {
  const { shape } = division;
  const prepared = fn.let(-1);
  forBlocks(context, fn, { ...division, rowsFirst: prepare && !pieceOf }, (block) => {
    const piece = { ...range, ...(pieceOf?.(fn, block) ?? block) };
    if (prepare) fn.if(prepared.differs(piece.row), () => prepare(fn, piece));
    if (prepare) prepared.set(piece.row);
    body(block, (target) =>
      withWidth(fn, pieceOf ? shape.rows : shape.columns, piece.column, (columns) =>
        emit(fn, { ...piece, columns, target }),
      ),
    );
  });
}
