import type { Context } from '../context.js';
import { denseCost } from '../costs.js';
import { columnOffset, FLOAT, PANEL_BYTES } from '../memory/arena.js';
import { denseBlock } from './dense-kernel.js';
import { leftRows } from './left-rows.js';
import { tileHeights } from './tiles.js';
import { forParts, type MatmulVariant, type Operands, sizeOf } from './variant.js';

/** Beyond this many terms, a dense matmul goes in parts, so that its operands and the next part stay in L2. */
const MAX_K = { alongRows: 512, downColumns: 256 };
/** From this size, it pays to copy a transposed left side into rows. */
const COPIED = { m: 8, k: 32, n: 192 };

/** Unless it `mayCopy`, it needs no `prepare`. */
export function denseMatmul(context: Context, operands: Operands, mayCopy = true): MatmulVariant {
  const { m, k, n } = sizeOf(operands, context.capacity);
  const [stored, right] = [operands.left, operands.right].map(context.layoutOf);
  const alongRows = !operands.transposed || (mayCopy && m >= COPIED.m && k >= COPIED.k && n >= COPIED.n);
  const rows = alongRows ? leftRows(context, operands, stored, FLOAT) : undefined;
  const left = rows?.layout ?? stored;
  const part = alongRows ? MAX_K.alongRows : MAX_K.downColumns;
  const strides = alongRows
    ? { rowBytes: left.rowBytes, termBytes: FLOAT, gap: left.panelBytes - PANEL_BYTES }
    : { rowBytes: FLOAT, termBytes: left.rowBytes, gap: 0 };
  return {
    operands,
    workspaceBytes: rows?.workspaceBytes,
    prepare: rows?.prepare,
    cost: ({ batchRows }) => denseCost(context, sizeOf(operands, batchRows)),
    emit: (fn, piece) => {
      const vectors = Math.ceil(piece.columns / context.lanes);
      const shape = {
        ...strides,
        rightRowBytes: right.rowBytes,
        vectors,
        hasParts: k > part,
        isLong: k >= 128,
      };
      const block = denseBlock(context, shape, tileHeights(context, m, vectors, operands.transposed));
      forParts(fn, piece.k, shape.hasParts ? part : undefined, (start, count) => {
        const term = start.add(piece.firstK);
        const from = rows
          ? columnOffset(left, start.mul(FLOAT)).add(rows.startOf(piece))
          : columnOffset(left, piece.row.mul(FLOAT)).add(term.mul(left.rowBytes)).add(left.address);
        const panel = columnOffset(right, piece.column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, piece.target, piece.rows, count, start);
      });
    },
  };
}
