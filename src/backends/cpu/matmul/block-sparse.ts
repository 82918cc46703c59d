// A narrow matmul has too little work in a single term to gain by skipping it. But in pictures the zeros come
// together, so this one skips groups of neighbouring bytes, as many as a vector has lanes.

import type { ByteRows, Context } from '../context.js';
import { VectorMath } from '../elementwise/math.js';
import type { IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import { f32, vec } from '../ir/values.js';
import { evenParts, forStrips, inStages, times } from '../loops.js';
import { CACHE_LINE, FLOAT, PANEL, PANEL_BYTES, roundUp } from '../memory/arena.js';
import { forMasked, MASK_BYTES, MASK_TERMS, masker } from './bitmasks.js';
import { storeDots } from './dots.js';
import { transposeBlock } from './transpose.js';
import type { MatmulVariant, Operands } from './variant.js';

/** Rows of groups of bytes, and a few `columns` of floats that each of them is multiplied by. */
interface BlockSparseShape {
  readonly rowBytes: number;
  readonly scale: number;
  /** In the floats, the bytes from one of the `columns` to the next, and from one term to the next. */
  readonly columnBytes: number;
  readonly termBytes: number;
  readonly columns: number;
  /** Whether a term is a vector, and a result the sum across its lanes. Otherwise a term is one value. */
  readonly isDot: boolean;
}

/** As many sums as the registers hold. */
function widestTile({ registers }: Context): number {
  return registers - 3;
}

/**
 * The other operand is at most a panel wide. `bytes` are the left side of dot products, or the right side of a
 * swapped matmul.
 */
export function blockSparseMatmul(context: Context, operands: Operands, bytes: ByteRows): MatmulVariant {
  const { lanes } = context;
  const isDot = !operands.transposed;
  const [operand, other] = isDot ? [operands.left, operands.right] : [operands.right, operands.left];
  const floats = context.layoutOf(other);
  const rowGroups = Math.ceil(operand.columns / lanes);
  const maxK = roundUp(isDot ? rowGroups : context.capacity, MASK_TERMS);
  const masksBytes = maxK * MASK_BYTES;
  const [rowBytes, columnBytes, termBytes, columns] = isDot
    ? [bytes.rowBytes, floats.rowBytes, lanes * FLOAT, other.rows]
    : [maxK * lanes + CACHE_LINE, FLOAT, floats.rowBytes, other.columns];
  const shape = { rowBytes, columnBytes, termBytes, columns, scale: bytes.scale, isDot };
  const cyclesPerGroup = 0.55 * columns + 1.5 * Math.ceil(columns / widestTile(context));
  const skips = { operand, blockSize: lanes };
  return {
    operands,
    skips,
    bytes,
    workspaceBytes: masksBytes + (isDot ? 0 : (PANEL / lanes) * rowBytes),
    cost: ({ batchRows, densityOf }) => batchRows * rowGroups * (0.8 + densityOf(skips) * cyclesPerGroup),
    emit: (fn, piece) => {
      const { workspace, firstK } = piece;
      const [groups, rows, k] = isDot
        ? [piece.row.mul(rowBytes).add(bytes.address), piece.rows, rowGroups]
        : [workspace.add(masksBytes), Math.ceil(piece.columns / lanes), piece.k];
      if (!isDot) {
        const corner = firstK.mul(bytes.rowBytes).add(piece.column.shr(2)).add(bytes.address);
        fn.call(transposeBlock(context, bytes.rowBytes, rowBytes, lanes), corner, groups, k, rows);
      }
      fn.call(masker(context, rowBytes, { step: lanes }, false), groups, rows, k, workspace);
      const terms = firstK.mul(floats.rowBytes).add(floats.address);
      fn.call(blockSparseBlock(context, shape), workspace, groups, terms, piece.target, rows, k);
    },
  };
}

/** `(masks, groups, floats, block, rows, k)`. It gives the bits of the dense kernel that it stands for. */
function blockSparseBlock(context: Context, shape: BlockSparseShape): IrFunction {
  const { rowBytes, columnBytes, termBytes, isDot } = shape;
  const { lanes } = context;
  const name = `block-sparse ${Object.values(shape).join(' ')}`;
  return context.module.define(name, (fn, masks, groups, floats, block, rows, k) => {
    const math = new VectorMath(context.arena, fn);
    forStrips(fn, evenParts(shape.columns, widestTile(context)), (column, width) =>
      fn.for(0, rows, 1, (row) => {
        const sums = times(width, () => fn.let(vec.zero));
        const walks = [
          { start: row.mul(rowBytes).add(groups), step: lanes },
          { start: column.mul(columnBytes).add(floats), step: termBytes },
        ];
        forMasked(fn, row.mul(MASK_BYTES).add(masks), k, walks, ([group, term]) => {
          const values = math.map(f32.mul, f32.fromInts(load.bytes(at(group))), shape.scale);
          inStages(context, fn, term, width, (place) => {
            const factors = (isDot ? load.vector : load.splat)(at(term, place * columnBytes));
            sums[place].set(f32.fma(values, factors, sums[place]));
          });
        });
        if (isDot) return storeDots(fn, [sums], row.mul(PANEL_BYTES).add(column.mul(FLOAT)).add(block));
        const result = fn.let(
          column
            .mul(PANEL_BYTES)
            .add(row.mul(lanes * FLOAT))
            .add(block),
        );
        for (const [place, sum] of sums.entries()) fn.store(at(result, place * PANEL_BYTES), sum);
      }),
    );
  });
}
