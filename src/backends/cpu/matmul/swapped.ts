import { BLOCK_BYTES } from '../blocks.js';
import type { Context } from '../context.js';
import { transposeCost } from '../costs.js';
import { int } from '../ir/values.js';
import { FLOAT, PANEL, PANEL_BYTES } from '../memory/arena.js';
import { transposeBlock } from './transpose.js';
import type { MatmulVariant } from './variant.js';

/** Gives Aᵀ B from a variant for Bᵀ A, which can skip the zeros of B, and does not pad a narrow B. */
export function swapped(context: Context, inner: MatmulVariant): MatmulVariant {
  const { left, right } = inner.operands;
  return {
    ...inner,
    cost: (conditions) => inner.cost(conditions) + transposeCost(left.columns * right.columns),
    pieceOf: (fn, { row, column }) => ({
      row: column.shr(2),
      rows: fn.let(int(left.columns).sub(column.shr(2))).min(PANEL),
      column: row.mul(FLOAT),
    }),
    emit: (fn, piece) => {
      const target = piece.target.add(BLOCK_BYTES);
      inner.emit(fn, { ...piece, target });
      fn.call(
        transposeBlock(context, PANEL_BYTES, PANEL_BYTES),
        target,
        piece.target,
        piece.rows,
        piece.columns,
      );
    },
  };
}
