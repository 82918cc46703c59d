// A schedule as kernels read it. Each phase is its number of chunks, the positions of its tasks, and -1. A list of
// phases ends in 0.

import type { FunctionBuilder, IrFunction } from './ir/function.js';
import { at, load } from './ir/memory.js';
import type { IrModule } from './ir/module.js';
import type { Int } from './ir/values.js';
import type { ParallelTask } from './task.js';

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
export function defineDispatch(module: IrModule, tasks: readonly ParallelTask[]): IrFunction {
  return module.define('dispatch', (fn, phase, share, shares, scratch) => {
    fn.while(load.int(at(phase)), () => {
      const [chunks, word] = [fn.let(load.int(at(phase))), fn.let(0)];
      fn.for(share.mul(chunks), share.add(1).mul(chunks), 1, (chunk) => {
        word.set(phase.add(4));
        fn.while(load.int(at(word)).differs(-1), () => {
          search(fn, fn.let(load.int(at(word))), 0, tasks.length, (position) =>
            fn.call(tasks[position].run, chunk, shares.mul(chunks), scratch),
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
