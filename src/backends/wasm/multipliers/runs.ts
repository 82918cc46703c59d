import { CACHE_LINE, FLOAT, PANEL, roundUp } from '../arena.js';
import { BLOCK_BYTES } from '../blocks.js';
import type { ByteRows, Context } from '../kernels/context.js';
import { MASK_BYTES, MASK_TERMS, masker } from '../kernels/masks.js';
import { runBlock, WIDEST_RUN_TILE } from '../kernels/runs.js';
import { transposeBlock } from '../kernels/transpose.js';
import type { Form, Multiplier } from './multiplier.js';

/**
 * Skips runs of zeros in `bytes`, whose partner is at most a panel wide. They are the left side of dot products,
 * or the right side of a swapped product.
 */
export function runMultiplier(context: Context, form: Form, bytes: ByteRows): Multiplier {
  const { lanes } = context;
  const isDot = !form.transposed;
  const [operand, partner] = isDot ? [form.left, form.right] : [form.right, form.left];
  const floats = context.layoutOf(partner);
  const rowRuns = Math.ceil(operand.columns / lanes);
  const maxDepth = roundUp(isDot ? rowRuns : context.capacity, MASK_TERMS);
  const masksBytes = maxDepth * MASK_BYTES;
  const shape = isDot
    ? {
        lineBytes: bytes.rowBytes,
        columnBytes: floats.rowBytes,
        termBytes: lanes * FLOAT,
        columns: partner.rows,
      }
    : {
        lineBytes: maxDepth * lanes + CACHE_LINE,
        columnBytes: FLOAT,
        termBytes: floats.rowBytes,
        columns: partner.columns,
      };
  const { lineBytes } = shape;
  const cyclesPerRun = 0.55 * shape.columns + 1.5 * Math.ceil(shape.columns / WIDEST_RUN_TILE);
  const skips = { operand, run: lanes };
  return {
    form,
    skips,
    bytes,
    roomBytes: masksBytes + (isDot ? 0 : (PANEL / lanes) * lineBytes),
    cost: ({ batchRows, densityOf }) => batchRows * rowRuns * (0.8 + densityOf(skips) * cyclesPerRun),
    emit: (fn, { line, lines: rows, column, columns, target, room, first, depth: terms }) => {
      const [runs, lines, depth] = isDot
        ? [line.mul(lineBytes).add(bytes.address), rows, rowRuns]
        : [room.add(masksBytes), Math.ceil(columns / lanes), terms];
      if (!isDot) {
        const transpose = transposeBlock(context, bytes.rowBytes, lineBytes, lanes);
        fn.call(
          transpose,
          first.mul(bytes.rowBytes).add(column.shr(2)).add(bytes.address),
          runs,
          depth,
          lines,
        );
      }
      fn.call(masker(context, lineBytes, lanes, false), runs, lines, depth, room);
      const block = runBlock(context, { ...shape, scale: bytes.scale, isDot });
      fn.call(
        block,
        room,
        runs,
        first.mul(floats.rowBytes).add(floats.address),
        target,
        lines,
        depth,
        target.add(BLOCK_BYTES),
      );
    },
  };
}
