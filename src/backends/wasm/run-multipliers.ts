import type { Tensor } from '../../graph/tensor.js';
import { CACHE_LINE, FLOAT, PANEL, roundUp } from './arena.js';
import { BLOCK_BYTES } from './blocks.js';
import type { ByteRows } from './byte-rows.js';
import { type Context, rowCount } from './kernels/context.js';
import { MASK_BYTES, MASK_TERMS, masker } from './kernels/masks.js';
import { runBlock, WIDEST_RUN_TILE } from './kernels/runs.js';
import { transposeBlock } from './kernels/transpose.js';
import type { Form, Multiplier } from './multipliers.js';

/** Dot products of rows of `bytes`, the left side, with a right side that is stored transposed. */
export function runDotMultiplier(context: Context, form: Form, bytes: ByteRows): Multiplier {
  const { lanes } = context;
  const right = context.layoutOf(form.right);
  const depth = Math.ceil(form.left.columns / lanes);
  const shape = {
    lineBytes: bytes.rowBytes,
    scale: bytes.scale,
    columnBytes: right.rowBytes,
    termBytes: lanes * FLOAT,
    isDot: true,
  };
  return {
    ...skipping(context, form.left, bytes, form.right.rows),
    roomBytes: roundUp(depth, MASK_TERMS) * MASK_BYTES,
    emit: (fn, { line, lines, column, columns, target, room }) => {
      const runs = line.mul(bytes.rowBytes).add(bytes.address);
      const floats = column.shr(2).mul(right.rowBytes).add(right.address);
      fn.call(masker(context, bytes.rowBytes, lanes, false), runs, lines, depth, room);
      fn.call(
        runBlock(context, { ...shape, columns }),
        room,
        runs,
        floats,
        target,
        lines,
        depth,
        target.add(BLOCK_BYTES),
      );
    },
  };
}

/** A swapped product whose right side is `bytes`, and whose left side is at most a panel wide. */
export function runColumnMultiplier(context: Context, form: Form, bytes: ByteRows): Multiplier {
  const { lanes } = context;
  const left = context.layoutOf(form.left);
  const maxDepth = roundUp(context.capacity, MASK_TERMS);
  const lineBytes = maxDepth * lanes + CACHE_LINE;
  const shape = { lineBytes, scale: bytes.scale, columnBytes: FLOAT, termBytes: left.rowBytes, isDot: false };
  return {
    ...skipping(context, form.right, bytes, form.left.columns),
    roomBytes: maxDepth * MASK_BYTES + (PANEL / lanes) * lineBytes,
    emit: (fn, { column, columns, target, room }) => {
      const [lines, depth] = [Math.ceil(columns / lanes), rowCount(context, form.right)];
      const runs = room.add(maxDepth * MASK_BYTES);
      fn.call(
        transposeBlock(context, bytes.rowBytes, lineBytes, lanes),
        column.shr(2).add(bytes.address),
        runs,
        depth,
        lines,
      );
      fn.call(masker(context, lineBytes, lanes, false), runs, lines, depth, room);
      fn.call(
        runBlock(context, { ...shape, columns: form.left.columns }),
        room,
        runs,
        left.address,
        target,
        lines,
        depth,
        0,
      );
    },
  };
}

function skipping(
  context: Context,
  operand: Tensor,
  bytes: ByteRows,
  width: number,
): Omit<Multiplier, 'emit'> {
  const skips = { operand, run: context.lanes };
  const strips = Math.ceil(width / WIDEST_RUN_TILE);
  return {
    skips,
    standIn: { operand, bytes },
    cost: ({ batchRows, densityOf }) =>
      batchRows *
      (operand.columns / context.lanes) *
      (0.8 + densityOf(skips) * (0.55 * width + 1.5 * strips)),
  };
}
