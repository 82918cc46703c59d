import type { Tensor } from '../../../graph/tensor.js';
import type { Context, InputSource } from '../context.js';
import type { FunctionBuilder } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import type { Int } from '../ir/values.js';
import { CACHE_LINE } from '../memory/arena.js';

/** With hints, a kernel asks for the input's row this far ahead of the one that it reads. */
export const ROWS_AHEAD = 4;

/** Where the batch's `row` of an input lies. */
export function inputRowStart(context: Context, input: Tensor, source: InputSource, row: Int): Int {
  const sourceRow = load.int(at(row.mul(4), context.order));
  return sourceRow.mul(input.columns * source.bytesPerValue).add(load.int(at(0, source.pointer)));
}

/** Without hints: pulls shuffled rows of an input into the cache, by loads so small that many misses overlap. */
export function preloadRows(
  context: Context,
  fn: FunctionBuilder,
  input: Tensor,
  rows: readonly Int[],
): void {
  const source = context.inputs.get(input);
  if (!source || context.hints) return;
  const rowBytes = input.columns * source.bytesPerValue;
  const preload = context.module.define(`preload ${source.pointer}`, (fn, firstRow, endRow) => {
    fn.for(firstRow, endRow, 1, (row) => {
      const start = fn.let(inputRowStart(context, input, source, row));
      if (rowBytes > 32 * CACHE_LINE) prefetchLines(fn, start, start.add(rowBytes));
      else
        for (let line = 0; line < rowBytes + CACHE_LINE - 4; line += CACHE_LINE)
          fn.prefetch(at(start, Math.min(line, rowBytes - 1)));
    });
  });
  fn.call(preload, ...rows);
}

export function prefetchLines(fn: FunctionBuilder, start: Int, end: Int): void {
  fn.for(start, end, CACHE_LINE, (line) => fn.prefetch(at(line)));
}
