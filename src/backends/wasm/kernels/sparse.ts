import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable, FunctionBuilder } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { type Int, type Vec, v128 } from '../assembler/values.js';
import { type Context, evenParts, inStages, multiplyAdd, times } from './context.js';
import { forStrips } from './dense.js';

/** Enough sums to keep two multipliers busy. */
export const WIDEST_STRIP = 8;

/** Where a line's terms are: `index` says which they are, `left` holds their values, and `right` their rows. */
interface Place {
  readonly index: Int;
  readonly left: Int;
  readonly right: Int;
  readonly depth: Int;
  readonly line: Int;
}

/** How a kernel walks the terms of a line that are not zero. */
export interface Terms {
  /** Differs wherever the code does. */
  readonly name: string;
  /** Runs `use` with each term's row of the right side, and its factor. */
  each(fn: FunctionBuilder, place: Place, use: (row: Int, factor: Vec) => void): void;
}

/**
 * `(index, left, right, block, lines, depth)`: a block of a product from the terms that are not zero. They are
 * summed in the dense kernel's order, and a zero term changes no sum, so the two give the same bits.
 */
export function sparseBlock(context: Context, terms: Terms, vectors: number, accumulates: boolean): Callable {
  const widths = evenParts(vectors, WIDEST_STRIP).map((width) => width * context.lanes * FLOAT);
  const name = `sparse ${terms.name} ${vectors} ${accumulates}`;
  return context.module.define(name, (fn, index, left, panel, block, lines, depth) => {
    forStrips(fn, widths, (column, bytes) => {
      const [right, result] = [panel, block].map((start) => fn.let(start.add(column)));
      fn.for(0, lines, 1, (line) => {
        const sums = times(bytes / 16, (quad) =>
          fn.let(accumulates ? load.vector(at(result, quad * 16)) : v128.zero),
        );
        terms.each(fn, { index, left, right, depth, line }, (start, value) => {
          const [row, factor] = [fn.let(start), fn.let(value)];
          inStages(context, fn, row, sums.length, (quad) =>
            sums[quad].set(multiplyAdd(context, factor, load.vector(at(row, quad * 16)), sums[quad])),
          );
        });
        fn.storeVectors(at(result), sums);
        result.set(result.add(PANEL_BYTES));
      });
    });
  });
}
