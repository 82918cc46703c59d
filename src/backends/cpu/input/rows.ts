import type { Tensor } from '../../../graph/tensor.js';
import type { Context, InputSource } from '../context.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import type { Int } from '../ir/values.js';
import { CACHE_LINE } from '../memory/arena.js';

/** Where the batch's `row` of an input lies. */
export function inputRowStart(context: Context, input: Tensor, source: InputSource, row: Int): Int {
  const sourceRow = load.int(at(row.mul(4), context.order));
  return sourceRow.mul(input.columns * source.bytesPerValue).add(load.int(at(0, source.pointer)));
}

/** `(firstRow, endRow)`: pulls shuffled rows of an input into the cache, with many misses under way at once. */
export function inputPrefetcher(context: Context, input: Tensor, source: InputSource): IrFunction {
  const rowBytes = input.columns * source.bytesPerValue;
  return context.module.define(`prefetch ${source.pointer}`, (fn, firstRow, endRow) => {
    fn.for(firstRow, endRow, 1, (row) => {
      const start = fn.let(inputRowStart(context, input, source, row));
      if (rowBytes > 32 * CACHE_LINE) prefetchLines(fn, start, start.add(rowBytes));
      else
        for (let line = 0; line < rowBytes + CACHE_LINE - 4; line += CACHE_LINE)
          fn.prefetch(at(start, Math.min(line, rowBytes - 1)));
    });
  });
}

export function prefetchLines(fn: FunctionBuilder, start: Int, end: Int): void {
  fn.for(start, end, CACHE_LINE, (line) => fn.prefetch(at(line)));
}
