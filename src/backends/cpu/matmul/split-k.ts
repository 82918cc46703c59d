import { BATCH } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import { WORKSPACE } from '../blocks.js';
import { type Context, paddedWidth, rowCount } from '../context.js';
import type { IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import type { Body } from '../ir/module.js';
import { f32, type Int, type Vec } from '../ir/values.js';
import { columnOffset, FLOAT, PANEL_BYTES, roundUp } from '../memory/arena.js';
import { forPieces, readsOfVariant } from './tasks.js';
import { type MatmulVariant, sizeOf } from './variant.js';

const MIN_SPLIT_ROWS = 128;
const MAX_SPLITS = 16;
/** How many times smaller than its operands a matmul's partial sums must be. */
const MIN_SAVING = 4;

/** How many parts a sum over the batch is cut into. Threads play no part, so results do not depend on them. */
export function splitCount({ capacity }: Context, { rows, columns, operands }: Tensor): number {
  if (operands[0].rows !== BATCH) return 1;
  const worthwhile = (capacity * (rows + columns)) / (MIN_SAVING * rows * columns);
  return 2 ** Math.floor(Math.log2(Math.max(1, Math.min(capacity / MIN_SPLIT_ROWS, worthwhile, MAX_SPLITS))));
}

/**
 * Sums each part of the batch's rows apart, and then the parts. A thread then keeps to the rows that it already
 * has, and a result of a single block still gives work to many.
 */
export function splitK(context: Context, inner: MatmulVariant, splits: number): MatmulVariant {
  if (splits === 1) return inner;
  const { operands, skips, bytes, workspaceBytes, cost } = inner;
  const { m, n } = sizeOf(operands, context.capacity);
  const splitRows = roundUp(context.capacity / splits, 8);
  const layout = context.arena.matrix(splits * m, n, context.lanes, true);
  const splitBytes = m * PANEL_BYTES;
  const blockAt = (row: Int, column: Int): Int =>
    row.mul(PANEL_BYTES).add(columnOffset(layout, column)).add(layout.address);

  const multiply: Body = (fn, _firstRow, _endRow, share, shares, scratch) => {
    const k = rowCount(context, operands.right);
    // Each split is cut into as many parts as there are shares, and a share takes neighbouring parts.
    fn.for(share.mul(splits), share.add(1).mul(splits), 1, (part) => {
      const split = fn.let(part.div(shares));
      const firstK = fn.let(split.mul(splitRows));
      const range = { firstK, k: fn.let(k.sub(firstK).min(splitRows)), workspace: scratch.add(WORKSPACE) };
      const division = {
        shape: { rows: m, columns: n },
        share: fn.let(part.rem(shares)),
        shares,
      };
      fn.if(firstK.below(k), () =>
        forPieces(context, fn, inner, division, range, ({ row, column }, fill) =>
          fill(fn.let(split.mul(splitBytes).add(blockAt(row, column)))),
        ),
      );
    });
  };

  return {
    operands,
    skips,
    bytes,
    partials: () => ({
      run: context.module.define(`split-K ${layout.address}`, multiply),
      reads: new Set(readsOfVariant(inner)),
      writes: [layout],
      byRows: false,
      workspaceBytes,
      cost,
    }),
    cost: (conditions) => cost(conditions) + (splits * m * n) / context.lanes,
    emit: (fn, { row, rows, column, columns, target, k }) => {
      const sum = blockSum(context, splitBytes, columns);
      fn.call(sum, blockAt(row, column), target, rows, k.add(splitRows - 1).div(splitRows));
    },
  };
}

/** `(first, target, rows, count)`: adds up, in order, `count` blocks that lie `distance` bytes apart. */
function blockSum(context: Context, distance: number, columns: number): IrFunction {
  return context.module.define(`block sum ${distance} ${columns}`, (fn, first, target, rows, count) => {
    fn.for(0, rows.mul(PANEL_BYTES), PANEL_BYTES, (row) => {
      const [term, total] = [fn.let(first.add(row)), fn.let(target.add(row))];
      const setTotal = (valueAt: (column: number) => Vec): void => {
        for (let column = 0; column < paddedWidth(context, columns); column += fn.lanes * FLOAT)
          fn.store(at(total, column), valueAt(column));
      };
      setTotal((column) => load.vector(at(term, column)));
      fn.for(1, count, 1, () => {
        term.set(term.add(distance));
        setTotal((column) => f32.add(load.vector(at(total, column)), load.vector(at(term, column))));
      });
    });
  });
}
