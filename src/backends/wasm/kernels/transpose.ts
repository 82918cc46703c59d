import { FLOAT } from '../arena.js';
import type { Callable } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { i32x4, type Vec } from '../assembler/values.js';
import { type Context, times } from './context.js';

/** `(source, target, rows, columns)`, where the counts are the source's and are taken up to multiples of 4. */
export function transposeBlock(context: Context, sourceRowBytes: number, targetRowBytes: number): Callable {
  return context.module.define(
    `transpose ${sourceRowBytes} ${targetRowBytes}`,
    (fn, source, target, rows, columns) => {
      const mix = (a: Vec, b: Vec, lanes: number[]): Vec => fn.let(i32x4.shuffle(a, b, lanes));
      fn.for(0, columns, 4, (column) => {
        const from = fn.let(source.add(column.mul(FLOAT)));
        const to = fn.let(target.add(column.mul(targetRowBytes)));
        const end = fn.let(to.add(rows.mul(FLOAT)));
        fn.doWhile(() => {
          const [a, b, c, d] = times(4, (row) => fn.let(load.vector(at(from, row * sourceRowBytes))));
          for (const half of [0, 2]) {
            const interleaved = [half, half + 4, half + 1, half + 5];
            const [upper, lower] = [mix(a, b, interleaved), mix(c, d, interleaved)];
            fn.store(at(to, half * targetRowBytes), mix(upper, lower, [0, 1, 4, 5]));
            fn.store(at(to, (half + 1) * targetRowBytes), mix(upper, lower, [2, 3, 6, 7]));
          }
          from.set(from.add(4 * sourceRowBytes));
          to.set(to.add(16));
        }, to.below(end));
      });
    },
  );
}
