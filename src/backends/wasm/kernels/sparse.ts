import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { v128 } from '../assembler/values.js';
import { type Context, evenParts, multiplyAdd, times } from './context.js';
import { forStrips, widestTile } from './dense.js';
import { BOUNDS_BYTES, type Lists } from './lists.js';

/**
 * `(bounds, right, block, lines)`: a block of a product from listed terms. They are summed in the dense
 * kernel's order, and a zero term changes no sum, so the two give the same bits and can be swapped freely.
 */
export function sparseBlock(context: Context, lists: Lists, vectors: number, accumulates: boolean): Callable {
  const widths = evenParts(vectors, widestTile(context, 1)).map((width) => width * context.lanes * FLOAT);
  const name = `sparse ${lists.valueDistance} ${vectors} ${accumulates}`;
  return context.module.define(name, (fn, bounds, right, block, lines) => {
    forStrips(fn, widths, (column, bytes) => {
      const strip = fn.let(right.add(column));
      const result = fn.let(block.add(column));
      fn.for(bounds, bounds.add(lines.mul(BOUNDS_BYTES)), BOUNDS_BYTES, (line) => {
        const entry = fn.let(load.int(at(line)));
        const end = fn.let(load.int(at(line, 4)));
        const sums = times(bytes / 16, (quad) =>
          fn.let(accumulates ? load.vector(at(result, quad * 16)) : v128.zero),
        );
        fn.while(entry.differs(end), () => {
          const row = fn.let(strip.add(load.int(at(entry))));
          const factor = fn.let(load.splat(at(entry, lists.valueDistance)));
          for (const [quad, sum] of sums.entries()) {
            sum.set(multiplyAdd(context, factor, load.vector(at(row, quad * 16)), sum));
          }
          entry.set(entry.add(FLOAT));
        });
        fn.storeVectors(at(result), sums);
        result.set(result.add(PANEL_BYTES));
      });
    });
  });
}
