// Ways to divide and unroll loops, which all kernel generators share.

import type { FunctionBuilder } from './ir/function.js';
import { type Int, int } from './ir/values.js';
import type { TargetFeatures } from './targets/target.js';

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Splits `total` into the fewest parts of at most `limit`, as evenly as can be. */
export function evenParts(total: number, limit: number): number[] {
  const count = Math.ceil(total / limit);
  return times(count, (part) => Math.floor((total + count - 1 - part) / count));
}

/** The part of `count` things that falls to one of `shares`, cut at multiples of `grain`. */
export function shareOf(fn: FunctionBuilder, count: Int, share: Int, shares: Int, grain: number): [Int, Int] {
  const total = fn.let(count);
  const grains = fn.let(total.add(grain - 1).div(grain));
  // In two terms, since the product of `grains` and a share's number could overflow.
  const [each, rest] = [fn.let(grains.div(shares)), fn.let(grains.rem(shares))];
  const boundary = (index: Int): Int => {
    const extra = rest.mul(index).add(shares.sub(1)).div(shares);
    return fn.let(fn.let(each.mul(index).add(extra).mul(grain)).min(total));
  };
  return [boundary(share), boundary(share.add(1))];
}

/** Runs `body` on neighbouring strips of the given widths, with one loop for each run of equal widths. */
export function forStrips(
  fn: FunctionBuilder,
  widths: readonly number[],
  body: (start: Int, width: number) => void,
): void {
  let start = 0;
  for (const width of new Set(widths)) {
    const end = start + width * widths.filter((each) => each === width).length;
    if (end - start === width) body(int(start), width);
    else fn.for(start, end, width, (position) => body(position, width));
    start = end;
  }
}

/**
 * Emits `count` terms that each load an operand. Engines without fused multiply-add are also those that put all of
 * a block's loads first, and run out of registers. Testing `notZero` changes nothing, but ends a block.
 */
export function inStages(
  { fma }: TargetFeatures,
  fn: FunctionBuilder,
  notZero: Int,
  count: number,
  emit: (term: number) => void,
): void {
  let next = 0;
  for (const size of evenParts(count, fma ? count : count > 8 ? 2 : 4)) {
    const stage = (): void => void times(size, () => emit(next++));
    if (next + size < count) fn.if(notZero, stage);
    else stage();
  }
}
