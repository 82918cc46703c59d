import { FLOAT } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at, load, storeHalf } from '../assembler/memory.js';
import { type Vec, v128 } from '../assembler/values.js';
import { type Context, times } from './context.js';

/**
 * `(source, target, rows, columns)`, where the counts are the source's. They are taken up to whole tiles,
 * which are a vector wide and as high, but at most 8.
 */
export function transposeBlock(
  context: Context,
  sourceRowBytes: number,
  targetRowBytes: number,
  cellBytes = FLOAT,
): Callable {
  const [height, width] = [Math.min(8, 16 / cellBytes), 16 / cellBytes];
  return context.module.define(
    `transpose ${sourceRowBytes} ${targetRowBytes} ${cellBytes}`,
    (fn, source, target, rows, columns) => {
      fn.for(0, columns, width, (column) => {
        const from = fn.let(source.add(column.mul(cellBytes)));
        const start = fn.let(target.add(column.mul(targetRowBytes)));
        fn.for(start, start.add(rows.mul(cellBytes)), height * cellBytes, (to) => {
          let tile: Vec[] = times(height, (row) => fn.let(load.vector(at(from, row * sourceRowBytes))));
          // Each perfect shuffle moves one bit of a cell's row number into its place in the vector.
          for (let rounds = height; rounds > 1; rounds /= 2) {
            tile = times(height, (row) =>
              fn.let(v128.interleave(tile[row >> 1], tile[(row + height) >> 1], cellBytes, row & 1)),
            );
          }
          for (let row = 0; row < width; row++) {
            const address = at(to, row * targetRowBytes);
            if (width === height) fn.store(address, tile[row]);
            else fn.do(storeHalf(address, tile[row >> 1], row & 1));
          }
          from.set(from.add(height * sourceRowBytes));
        });
      });
    },
  );
}
