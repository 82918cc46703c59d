// A bitmask has a bit for each of 64 terms of a row, set unless the term is zero. Bitmasks are cheap enough for
// every thread to make its own, which costs less than passing them between cores.

import type { Context } from '../context.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { at, CELLS_TESTED, load } from '../ir/memory.js';
import type { Body } from '../ir/module.js';
import type { Int } from '../ir/values.js';
import { PANEL } from '../memory/arena.js';

export const MASK_TERMS = 64;
export const MASK_BYTES = 8;
/** A block of rows has this much for each 64 terms. */
const MASK_STRIDE = PANEL * MASK_BYTES;

/** Terms that lie `step` bytes apart, in runs of 64 that start `stride` apart. By default the runs adjoin. */
interface Walk {
  readonly step: number;
  readonly stride?: number;
}

function strideOf({ step, stride = MASK_TERMS * step }: Walk): number {
  return stride;
}

/** Runs `body` on each of `k` terms that a row's bitmasks name, with its address in each of `walks`. */
export function forMasked(
  fn: FunctionBuilder,
  masks: Int,
  k: Int,
  walks: readonly (Walk & { readonly start: Int })[],
  body: (addresses: Int[]) => void,
): void {
  const starts = walks.map(({ start }) => fn.let(start));
  const first = fn.let(masks);
  fn.for(first, k.mul(MASK_BYTES).add(first), MASK_STRIDE, (mask) => {
    fn.forBits(load.bits(at(mask)), (term) =>
      body(walks.map(({ step }, walk) => fn.let(term.mul(step).add(starts[walk])))),
    );
    for (const [walk, start] of starts.entries()) start.set(start.add(strideOf(walks[walk])));
  });
}

/** `(values, rows, k, masks)`: makes the bitmasks of a block of rows. */
export function masker({ module }: Context, rowBytes: number, walk: Walk, isFloat: boolean): IrFunction {
  const termBytes = walk.step;
  const body: Body = (fn, values, rows, k, masks) => {
    const rest = fn.let(k.rem(MASK_TERMS));
    fn.for(masks, rows.mul(MASK_BYTES).add(masks), MASK_BYTES, (first) => {
      const terms = fn.let(values);
      fn.for(first, k.mul(MASK_BYTES).add(first), MASK_STRIDE, (mask) => {
        for (let term = 0; term < MASK_TERMS; term += CELLS_TESTED)
          fn.store(at(mask, term / 8), load.nonZeros(at(terms, term * termBytes), termBytes, isFloat));
        terms.set(terms.add(strideOf(walk)));
      });
      values.set(values.add(rowBytes));
    });
    // Beyond the last term lie other cells, such as the rows of an earlier, longer batch.
    const last = k.sub(rest).mul(MASK_BYTES).add(masks);
    fn.if(rest, () =>
      fn.for(last, rows.mul(MASK_BYTES).add(last), MASK_BYTES, (mask) =>
        fn.store(at(mask), load.bits(at(mask)).lowest(rest)),
      ),
    );
  };
  return module.define(`bitmasks ${rowBytes} ${termBytes} ${strideOf(walk)} ${isFloat}`, body, 8);
}
