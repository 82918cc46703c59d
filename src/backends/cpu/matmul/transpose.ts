import type { Context } from '../context.js';
import type { IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import type { Body } from '../ir/module.js';
import { PART_BYTES, type Vec, vec } from '../ir/values.js';
import { times } from '../loops.js';
import { FLOAT } from '../memory/arena.js';

/**
 * `(source, target, rows, columns)`, where the counts are the source's. They are taken up to whole tiles, which
 * are 16 bytes wide and at most 8 rows high.
 */
export function transposeBlock(
  context: Context,
  sourceRowBytes: number,
  targetRowBytes: number,
  cellBytes = FLOAT,
): IrFunction {
  const width = PART_BYTES / cellBytes;
  // Each part of these vectors holds one of as many squares, which lie one below the other.
  const vectors = Math.min(8, width);
  const body: Body = (fn, source, target, rows, columns) => {
    const height = (vectors * fn.lanes * FLOAT) / PART_BYTES;
    fn.for(0, columns, width, (column) => {
      const from = fn.let(source.add(column.mul(cellBytes)));
      const start = fn.let(target.add(column.mul(targetRowBytes)));
      fn.for(start, start.add(rows.mul(cellBytes)), height * cellBytes, (to) => {
        let tile: Vec[] = times(vectors, (row) =>
          fn.let(load.parts(at(from, row * sourceRowBytes), vectors * sourceRowBytes)),
        );
        // Each perfect shuffle moves one bit of a cell's row number into its place in the vector.
        for (let rounds = vectors; rounds > 1; rounds /= 2) {
          tile = times(vectors, (row) =>
            fn.let(vec.interleave(tile[row >> 1], tile[(row + vectors) >> 1], cellBytes, row & 1)),
          );
        }
        for (let row = 0; row < width; row++) {
          const address = at(to, row * targetRowBytes);
          if (width === vectors) fn.store(address, tile[row]);
          else fn.store(address, tile[row >> 1], row & 1 ? 'highHalf' : 'lowHalf');
        }
        from.set(from.add(height * sourceRowBytes));
      });
    });
  };
  const name = `transpose ${sourceRowBytes} ${targetRowBytes} ${cellBytes}`;
  return context.module.define(name, body, cellBytes === 1 ? 4 : 8);
}
