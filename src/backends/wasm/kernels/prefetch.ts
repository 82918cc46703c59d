import type { Tensor } from '../../../graph/tensor.js';
import { CACHE_LINE } from '../arena.js';
import type { Callable, FunctionBuilder } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import type { Int } from '../assembler/values.js';
import type { Context, InputSource } from './context.js';
import { inputRowStart } from './row.js';

/**
 * `(firstRow, endRow)`: pulls shuffled rows of an input into the cache. WebAssembly has no prefetch, but bare
 * loads are small enough for dozens of misses to be under way at once, which a kernel's own loads are not.
 */
export function inputPrefetcher(context: Context, input: Tensor, source: InputSource): Callable {
  const rowBytes = input.columns * source.bytesPerValue;
  return context.module.define(`prefetch ${source.pointer}`, (fn, firstRow, endRow) => {
    fn.for(firstRow, endRow, 1, (row) => {
      const start = fn.let(inputRowStart(context, input, source, row));
      if (rowBytes > 32 * CACHE_LINE) touchLines(fn, start, start.add(rowBytes));
      else
        for (let line = 0; line < rowBytes + CACHE_LINE - 4; line += CACHE_LINE)
          fn.do(load.int(at(start, Math.min(line, rowBytes - 1))));
    });
  });
}

export function touchLines(fn: FunctionBuilder, start: Int, end: Int): void {
  fn.for(start, end, CACHE_LINE, (line) => fn.do(load.int(at(line))));
}
