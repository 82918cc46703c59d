// A Bᵀ, in which every result is the dot product of two rows.

import { rowsOf } from '../../../graph/interpreter.js';
import { type Context, paddedWidth } from '../context.js';
import { dotsCost } from '../costs.js';
import { acrossLanes } from '../elementwise/math.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import { f32, type Int, type Vec, vec } from '../ir/values.js';
import { evenParts, forStrips, times } from '../loops.js';
import { FLOAT, PANEL_BYTES } from '../memory/arena.js';
import { widestTile } from './tiles.js';
import type { MatmulVariant, Operands } from './variant.js';

interface DotShape {
  readonly leftRowBytes: number;
  readonly rightRowBytes: number;
  /** The length of a row, with its padding of zeros. */
  readonly kBytes: number;
  readonly columns: number;
}

/** For a right side that is stored transposed. */
export function dotsMatmul(context: Context, operands: Operands): MatmulVariant {
  const [left, right] = [operands.left, operands.right].map(context.layoutOf);
  const k = operands.left.columns;
  const strides = {
    leftRowBytes: left.rowBytes,
    rightRowBytes: right.rowBytes,
    kBytes: paddedWidth(context, k),
  };
  return {
    operands,
    cost: ({ batchRows }) =>
      dotsCost(context, { m: rowsOf(operands.left, batchRows), k, n: operands.right.rows }),
    emit: (fn, { row, rows, column, columns, target }) => {
      const leftRows = row.mul(left.rowBytes).add(left.address);
      const rightRows = column.shr(2).mul(right.rowBytes).add(right.address);
      fn.call(dotBlock(context, { ...strides, columns }), leftRows, rightRows, target, rows);
    },
  };
}

/** `(left, right, block, m)` */
function dotBlock(context: Context, shape: DotShape): IrFunction {
  return context.module.define(`dots ${Object.values(shape).join(' ')}`, (fn, left, right, block, m) => {
    for (const rows of context.capacity > 1 ? [2, 1] : [1]) {
      const widths = evenParts(shape.columns, widestTile(context, rows) + (context.fma ? rows - 1 : 0));
      fn.while(m.below(rows).equals(0), () => {
        forStrips(fn, widths, (column, columns) => {
          const starts = [left, right.add(column.mul(shape.rightRowBytes)), column.mul(FLOAT).add(block)];
          tile(fn, shape, rows, columns, starts);
        });
        left.set(left.add(rows * shape.leftRowBytes));
        block.set(block.add(rows * PANEL_BYTES));
        m.set(m.sub(rows));
      });
    }
  });
}

function tile(
  fn: FunctionBuilder,
  shape: DotShape,
  rows: number,
  columns: number,
  starts: readonly Int[],
): void {
  const [left, right, block] = starts.map((start) => fn.let(start));
  const sums = times(rows, () => times(columns, () => fn.let(vec.zero)));
  const end = fn.let(left.add(shape.kBytes));
  fn.doWhile(() => {
    const lefts = times(rows, (row) => fn.let(load.vector(at(left, row * shape.leftRowBytes))));
    for (let column = 0; column < columns; column++) {
      const factors = fn.let(load.vector(at(right, column * shape.rightRowBytes)));
      for (const [row, terms] of lefts.entries())
        sums[row][column].set(f32.fma(terms, factors, sums[row][column]));
    }
    left.set(left.add(fn.lanes * FLOAT));
    right.set(right.add(fn.lanes * FLOAT));
  }, left.differs(end));
  storeDots(fn, sums, block);
}

/** Adds up the lanes of each of a tile's `sums`, into `block`. */
export function storeDots(fn: FunctionBuilder, sums: readonly (readonly Vec[])[], block: Int): void {
  const start = fn.let(block);
  for (const [row, rowSums] of sums.entries()) {
    for (const [column, sum] of rowSums.entries())
      fn.store(at(start, row * PANEL_BYTES + column * FLOAT), acrossLanes(fn, sum, f32.add), 'firstLane');
  }
}
