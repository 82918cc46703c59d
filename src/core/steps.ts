// Long work is written once, as a generator. A synchronous caller runs it through, and `train` pauses between its steps.

import { host } from '#host';

/** Work that yields wherever it could pause, and returns its result. */
export type Steps<Result> = Generator<void, Result, void>;

/** How long work holds the event loop before it gives other work a turn. */
export const SLICE_MILLISECONDS = 12;

export function runSync<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Keeps the event loop turning. */
export async function runAsync<Result>(steps: Steps<Result>): Promise<Result> {
  for (let pauseAt = performance.now() + SLICE_MILLISECONDS; ; ) {
    const step = steps.next();
    if (performance.now() >= pauseAt) {
      await host.nextTurn();
      pauseAt = performance.now() + SLICE_MILLISECONDS;
    }
    if (step.done) return step.value;
  }
}
