import { rowsOf } from '../../../graph/interpreter.js';
import { BLOCK_BYTES } from '../blocks.js';
import { dotsCost } from '../costs.js';
import type { Context } from '../kernels/context.js';
import { dotBlock } from '../kernels/dots.js';
import { paddedWidth } from '../kernels/map.js';
import type { Form, Multiplier } from './multiplier.js';

/** For a right side that is stored transposed. */
export function dotMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const depth = form.left.columns;
  const strides = {
    leftRowBytes: left.rowBytes,
    rightRowBytes: right.rowBytes,
    depthBytes: paddedWidth(context, depth),
  };
  return {
    form,
    cost: ({ batchRows }) =>
      dotsCost(context, { lines: rowsOf(form.left, batchRows), depth, width: form.right.rows }),
    emit: (fn, { line, lines, column, columns, target }) => {
      const from = line.mul(left.rowBytes).add(left.address);
      const rows = column.shr(2).mul(right.rowBytes).add(right.address);
      fn.call(dotBlock(context, { ...strides, columns }), from, rows, target, lines, target.add(BLOCK_BYTES));
    },
  };
}
