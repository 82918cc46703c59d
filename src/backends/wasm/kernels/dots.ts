import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable, FunctionBuilder } from '../assembler/function.js';
import { at, load, storeFirstLane } from '../assembler/memory.js';
import { f32x4, type Int, type Vec, v128 } from '../assembler/values.js';
import { type Context, evenParts, multiplyAdd, times } from './context.js';
import { forStrips, widestTile } from './dense.js';
import { acrossLanes, type Lanes, throughMemory } from './lanes.js';

/** A block of A Bᵀ, in which every result is the dot product of two rows. */
export interface DotShape {
  readonly leftRowBytes: number;
  readonly rightRowBytes: number;
  /** The length of a row, with its padding of zeros. */
  readonly depthBytes: number;
  readonly columns: number;
}

/** `(left, right, block, lines, spare)`, with room for a tile at `spare`. */
export function dotBlock(context: Context, shape: DotShape): Callable {
  return context.module.define(
    `dots ${Object.values(shape).join(' ')}`,
    (fn, left, right, block, lines, spare) => {
      for (const rows of context.capacity > 1 ? [2, 1] : [1]) {
        const widths = evenParts(shape.columns, widestTile(context, rows) + (context.relaxed ? rows - 1 : 0));
        fn.while(lines.below(rows).equals(0), () => {
          const strips = widths.map((width) => width * FLOAT);
          forStrips(fn, strips, (column, bytes) => {
            const starts = [
              left,
              right.add(column.shr(2).mul(shape.rightRowBytes)),
              block.add(column),
              spare,
            ];
            tile(context, fn, shape, { rows, columns: bytes / FLOAT }, starts);
          });
          left.set(left.add(rows * shape.leftRowBytes));
          block.set(block.add(rows * PANEL_BYTES));
          lines.set(lines.sub(rows));
        });
      }
    },
  );
}

function tile(
  context: Context,
  fn: FunctionBuilder,
  shape: DotShape,
  { rows, columns }: { rows: number; columns: number },
  starts: readonly Int[],
): void {
  const [left, right, block, spare] = starts.map((start) => fn.let(start));
  const halves = context.lanes / 4;
  const lanesAt = (start: Int, offset: number): Vec[] =>
    times(halves, (half) => fn.let(load.vector(at(start, offset + 16 * half))));
  const sums = times(rows, () => times(columns, () => times(halves, () => fn.let(v128.zero))));
  const end = fn.let(left.add(shape.depthBytes));
  fn.doWhile(() => {
    const lefts = times(rows, (row) => lanesAt(left, row * shape.leftRowBytes));
    for (let column = 0; column < columns; column++) {
      const factors = lanesAt(right, column * shape.rightRowBytes);
      for (const [row, terms] of lefts.entries()) {
        for (const [half, sum] of sums[row][column].entries()) {
          sum.set(multiplyAdd(context, terms[half], factors[half], sum));
        }
      }
    }
    left.set(left.add(16 * halves));
    right.set(right.add(16 * halves));
  }, left.differs(end));
  storeDots(fn, sums, block, spare);
}

/** Adds up the lanes of each of a tile's `sums`, into `block`. */
export function storeDots(
  fn: FunctionBuilder,
  sums: readonly (readonly Lanes[])[],
  block: Int,
  spare: Int,
): void {
  const [start, width] = [fn.let(block), sums[0].length];
  for (const [cell, lanes] of throughMemory(fn, sums.flat(), spare).entries()) {
    const result = at(start, Math.floor(cell / width) * PANEL_BYTES + (cell % width) * FLOAT);
    fn.do(storeFirstLane(result, acrossLanes(fn, lanes, f32x4.add)));
  }
}
