import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { f32x4, v128 } from '../assembler/values.js';
import { type Context, evenParts, inStages, multiplyAdd, times } from './context.js';
import { forStrips } from './dense.js';
import { storeDots } from './dots.js';
import { LaneMath } from './lanes.js';
import { forMasked, MASK_BYTES } from './masks.js';

// A run is a vector's worth of neighbouring bytes. A narrow product has too little work in a single term to gain
// by skipping it, but in pictures the zeros come in whole runs.

/** As many sums as the registers hold. */
export const WIDEST_RUN_TILE = 12;

/** Lines of runs, and a few lines of floats that each of them is multiplied by. */
export interface RunShape {
  readonly lineBytes: number;
  readonly scale: number;
  /** In the floats, the bytes from one of the `columns` to the next, and from one term to the next. */
  readonly columnBytes: number;
  readonly termBytes: number;
  readonly columns: number;
  /** Whether a term is a vector, and a result the sum across its lanes. Otherwise a term is one value. */
  readonly isDot: boolean;
}

/** `(masks, runs, floats, block, lines, depth, spare)`. It gives the bits of the dense kernel that it stands for. */
export function runBlock(context: Context, shape: RunShape): Callable {
  const { lineBytes, columnBytes, termBytes, isDot } = shape;
  const { lanes } = context;
  const widths = evenParts(shape.columns, WIDEST_RUN_TILE);
  const name = `runs ${Object.values(shape).join(' ')}`;
  return context.module.define(name, (fn, masks, runs, floats, block, lines, depth, spare) => {
    const math = new LaneMath(context, fn, lanes);
    forStrips(fn, widths, (column, width) =>
      fn.for(0, lines, 1, (line) => {
        const sums = times(width, () => times(lanes / 4, () => fn.let(v128.zero)));
        const walks = [
          { start: line.mul(lineBytes).add(runs), step: lanes },
          { start: column.mul(columnBytes).add(floats), step: termBytes },
        ];
        forMasked(fn, line.mul(MASK_BYTES).add(masks), depth, walks, ([run, term]) => {
          const values = math.map(f32x4.mul, math.widen(at(run)), shape.scale);
          inStages(context, fn, term, width, (place) => {
            const address = at(term, place * columnBytes);
            const factors = isDot ? math.load(address) : math.repeat(load.splat(address));
            for (const [half, sum] of sums[place].entries())
              sum.set(multiplyAdd(context, values[half], factors[half], sum));
          });
        });
        if (isDot) storeDots(fn, [sums], line.mul(PANEL_BYTES).add(column.mul(FLOAT)).add(block), spare);
        else {
          const result = fn.let(
            column
              .mul(PANEL_BYTES)
              .add(line.mul(lanes * FLOAT))
              .add(block),
          );
          for (const [place, halves] of sums.entries())
            fn.storeVectors(at(result, place * PANEL_BYTES), halves);
        }
      }),
    );
  });
}
