// A schedule as kernels read it. Each phase is its number of chunks, the positions of its tasks, and -1. A list of
// phases ends in 0.

import type { Context } from './context.js';
import type { FunctionBuilder, IrFunction } from './ir/function.js';
import { at, load } from './ir/memory.js';
import type { Int } from './ir/values.js';
import { shareOf } from './loops.js';
import { type ParallelTask, ROW_GRAIN } from './task.js';

export interface ChunkedPhase {
  readonly tasks: readonly ParallelTask[];
  /** Each share is done in this many pieces, one after another. */
  readonly chunks: number;
}

export function phaseWords(phases: readonly ChunkedPhase[], all: readonly ParallelTask[]): number[] {
  return [
    ...phases.flatMap(({ tasks, chunks }) => [chunks, ...tasks.map((task) => all.indexOf(task)), -1]),
    0,
  ];
}

/** `(phases, share, shares, scratch)`: runs one share of each task in a list of phases. */
export function defineDispatch(context: Context, tasks: readonly ParallelTask[]): IrFunction {
  return context.module.define('dispatch', (fn, phase, share, shares, scratch) => {
    fn.while(load.int(at(phase)), () => {
      const [chunks, word] = [fn.let(load.int(at(phase))), fn.let(0)];
      fn.for(share.mul(chunks), share.add(1).mul(chunks), 1, (chunk) => {
        const pieces = fn.let(shares.mul(chunks));
        const rows = shareOf(fn, load.int(at(0, context.batchRows)), chunk, pieces, ROW_GRAIN);
        const operands = [...rows, chunk, pieces, scratch];
        word.set(phase.add(4));
        fn.while(load.int(at(word)).differs(-1), () => {
          search(fn, fn.let(load.int(at(word))), 0, tasks.length, (position) =>
            fn.call(tasks[position].run, ...operands.slice(0, tasks[position].run.arity)),
          );
          word.set(word.add(4));
        });
      });
      phase.set(word.add(4));
    });
  });
}

function search(
  fn: FunctionBuilder,
  key: Int,
  from: number,
  to: number,
  body: (value: number) => void,
): void {
  const middle = (from + to) >> 1;
  if (middle === from) body(from);
  else {
    fn.if(
      key.below(middle),
      () => search(fn, key, from, middle, body),
      () => search(fn, key, middle, to, body),
    );
  }
}
