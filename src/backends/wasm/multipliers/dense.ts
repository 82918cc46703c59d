import { columnOffset, FLOAT } from '../arena.js';
import { denseCost } from '../costs.js';
import type { Context } from '../kernels/context.js';
import { denseBlock } from '../kernels/dense.js';
import { type Form, forParts, type Multiplier, sizeOf } from './multiplier.js';

/** Beyond this many terms, a dense product goes in parts, so that its operands stay in cache. */
const MAX_DEPTH = { rows: 1024, columns: 256 };

export function denseMultiplier(context: Context, form: Form): Multiplier {
  const [left, right] = [form.left, form.right].map(context.layoutOf);
  const [lineBytes, termBytes] = form.transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const part = form.transposed ? MAX_DEPTH.columns : MAX_DEPTH.rows;
  return {
    form,
    cost: ({ batchRows }) => denseCost(context, sizeOf(form, batchRows)),
    emit: (fn, { line, lines, column, columns, target, first, depth }) =>
      forParts(context, fn, form, depth, part, (step, terms, accumulates) => {
        const term = step.add(first);
        const block = denseBlock(context, {
          lineBytes,
          termBytes,
          rightRowBytes: right.rowBytes,
          vectors: Math.ceil(columns / context.lanes),
          accumulates,
        });
        const from = line.mul(lineBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, target, lines, terms);
      }),
  };
}
