import { FLOAT, PANEL, PANEL_BYTES } from '../arena.js';
import { int } from '../assembler/values.js';
import { BLOCK_BYTES } from '../blocks.js';
import { transposeCost } from '../costs.js';
import type { Context } from '../kernels/context.js';
import { transposeBlock } from '../kernels/transpose.js';
import type { Multiplier } from './multiplier.js';

/** Gives Aᵀ B from a multiplier of Bᵀ A, which can skip the zeros of B, and does not pad a narrow B. */
export function swapped(context: Context, inner: Multiplier): Multiplier {
  const { left, right } = inner.form;
  return {
    ...inner,
    cost: (conditions) => inner.cost(conditions) + transposeCost(left.columns * right.columns),
    pieceOf: (fn, { row, column }) => ({
      line: column.shr(2),
      lines: fn.let(int(left.columns).sub(column.shr(2))).min(PANEL),
      column: row.mul(FLOAT),
    }),
    emit: (fn, piece) => {
      const target = piece.target.add(BLOCK_BYTES);
      inner.emit(fn, { ...piece, target });
      fn.call(
        transposeBlock(context, PANEL_BYTES, PANEL_BYTES),
        target,
        piece.target,
        piece.lines,
        piece.columns,
      );
    },
  };
}
