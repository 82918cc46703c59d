import { BATCH } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import { columnOffset, PANEL_BYTES, roundUp } from '../arena.js';
import type { Int } from '../assembler/values.js';
import { ROOM } from '../blocks.js';
import { blockSum } from '../kernels/block-sum.js';
import { type Context, rowCount } from '../kernels/context.js';
import { forPieces, operandsOf } from '../product.js';
import { type Multiplier, sizeOf } from './multiplier.js';

const MIN_GROUP_ROWS = 128;
const MAX_GROUPS = 16;
/** How many times smaller than its operands a product's partial sums must be. */
const MIN_SAVING = 4;

/** How many groups of rows a sum over the batch is cut into. Threads play no part, so results do not depend on them. */
export function groupCount({ capacity }: Context, { rows, columns, operands }: Tensor): number {
  if (operands[0].rows !== BATCH) return 1;
  const worthwhile = (capacity * (rows + columns)) / (MIN_SAVING * rows * columns);
  return 2 ** Math.floor(Math.log2(Math.max(1, Math.min(capacity / MIN_GROUP_ROWS, worthwhile, MAX_GROUPS))));
}

/**
 * Sums each group of the batch's rows apart, and then the groups. A thread then keeps to the rows that it already
 * has, and a result of a single block still gives work to many.
 */
export function grouped(context: Context, inner: Multiplier, groups: number): Multiplier {
  if (groups === 1) return inner;
  const { form, skips, bytes, roomBytes, cost } = inner;
  const { lines, width } = sizeOf(form, context.capacity);
  const groupRows = roundUp(context.capacity / groups, 8);
  const layout = context.arena.matrix(groups * lines, width, context.lanes, true);
  const groupBytes = lines * PANEL_BYTES;
  const blockAt = (line: Int, column: Int): Int =>
    line.mul(PANEL_BYTES).add(columnOffset(layout, column)).add(layout.address);

  const run = context.module.define(`groups ${layout.address}`, (fn, share, shares, scratch) => {
    const rows = rowCount(context, form.right);
    // Each group is cut into as many parts as there are shares, and a share takes neighbouring parts.
    fn.for(share.mul(groups), share.add(1).mul(groups), 1, (part) => {
      const group = fn.let(part.div(shares));
      const first = fn.let(group.mul(groupRows));
      const span = { first, depth: fn.let(rows.sub(first).min(groupRows)), room: scratch.add(ROOM) };
      const division = {
        shape: { rows: lines, columns: width },
        byRows: false,
        share: fn.let(part.rem(shares)),
        shares,
      };
      fn.if(first.below(rows), () =>
        forPieces(context, fn, inner, division, span, ({ row, column }, fill) =>
          fill(fn.let(group.mul(groupBytes).add(blockAt(row, column)))),
        ),
      );
    });
  });

  return {
    form,
    skips,
    bytes,
    partials: { run, reads: new Set(operandsOf(inner)), writes: [layout], byRows: false, roomBytes, cost },
    cost: () => (groups * lines * width) / context.lanes,
    emit: (fn, { line, lines: count, column, columns, target, depth }) => {
      const sum = blockSum(context, groupBytes, columns);
      fn.call(sum, blockAt(line, column), target, count, depth.add(groupRows - 1).div(groupRows));
    },
  };
}
