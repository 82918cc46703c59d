import { PANEL } from '../arena.js';
import type { Callable, FunctionBuilder } from '../assembler/function.js';
import { type Address, at, load, shifted, storeShort } from '../assembler/memory.js';
import { f32x4, type Int, i8x16, i32x4, i64x2, int, type Vec } from '../assembler/values.js';
import type { Context } from './context.js';

// A mask has a bit for each of 64 terms of a line, set unless the term is zero. Masks are cheap enough for every
// thread to make its own, which costs less than passing them between cores.

export const MASK_TERMS = 64;
export const MASK_BYTES = 8;
/** A block of lines has this much for each 64 terms. */
const MASK_ROW_BYTES = PANEL * MASK_BYTES;
/** Terms are tested this many at a time. */
const FLAGS = 16;

/** Runs `body` on each term that a line's masks name, with its address in each of `walks`. */
export function forMasked(
  fn: FunctionBuilder,
  masks: Int,
  depth: Int,
  walks: readonly { readonly start: Int; readonly step: number }[],
  body: (addresses: Int[]) => void,
): void {
  const starts = walks.map(({ start }) => fn.let(start));
  const first = fn.let(masks);
  fn.for(first, depth.mul(MASK_BYTES).add(first), MASK_ROW_BYTES, (mask) => {
    fn.forBits(load.bits(at(mask)), (term) =>
      body(walks.map(({ step }, walk) => fn.let(term.mul(step).add(starts[walk])))),
    );
    for (const [walk, start] of starts.entries()) start.set(start.add(MASK_TERMS * walks[walk].step));
  });
}

/** `(values, lines, depth, masks)`: masks a block of lines. */
export function masker(
  { arena, module }: Context,
  lineBytes: number,
  termBytes: number,
  isFloat: boolean,
): Callable {
  return module.define(`masks ${lineBytes} ${termBytes} ${isFloat}`, (fn, values, lines, depth, masks) => {
    const zero = fn.let(load.splat(at(0, arena.word(0))));
    /** A byte for each of 16 terms: all ones where the term is zero. */
    const zeros = (terms: Address, vectors = termBytes): Vec =>
      vectors > 1
        ? i8x16.narrow(zeros(terms, vectors / 2), zeros(shifted(terms, 8 * vectors), vectors / 2))
        : (isFloat ? f32x4 : termBytes === 8 ? i64x2 : termBytes === 4 ? i32x4 : i8x16).eq(
            load.vector(terms),
            zero,
          );
    const rest = fn.let(depth.rem(MASK_TERMS));
    fn.for(masks, lines.mul(MASK_BYTES).add(masks), MASK_BYTES, (first) => {
      const terms = fn.let(values);
      const end = fn.let(depth.mul(MASK_BYTES).add(first));
      fn.for(first, end, MASK_ROW_BYTES, (mask) => {
        for (let term = 0; term < MASK_TERMS; term += FLAGS)
          fn.do(
            storeShort(at(mask, term / 8), int(-1).sub(i8x16.bitmask(zeros(at(terms, term * termBytes))))),
          );
        terms.set(terms.add(MASK_TERMS * termBytes));
      });
      values.set(values.add(lineBytes));
    });
    // Beyond the last term lie other cells, such as the rows of an earlier, longer batch.
    const last = depth.sub(rest).mul(MASK_BYTES).add(masks);
    fn.if(rest, () =>
      fn.for(last, lines.mul(MASK_BYTES).add(last), MASK_BYTES, (mask) =>
        fn.store(at(mask), load.bits(at(mask)).lowest(rest)),
      ),
    );
  });
}
