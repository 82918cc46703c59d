import { SteepestError } from '../core/errors.js';
import type { StepGuard } from '../core/host.js';

/** Cycles of work before the first replay, about 10 ms. Each later one waits five times as long. */
const FIRST_REPLAY = 4e7;
const REPLAYS = 5;
/** Roughly what it takes to save, restore and digest one value. */
const CYCLES_PER_VALUE = 8;

/**
 * Guards V8's experimental pairing of vectors. A module's first step runs in the baseline compiler, which
 * pairs nothing. That step is replayed as the kernels get optimised, and must give the same bits each time.
 */
export class SelfCheck implements StepGuard {
  readonly #state: readonly Float32Array[];
  readonly #step: () => void;
  #start?: readonly Float32Array[];
  #expected?: number;
  #replaysLeft = REPLAYS;
  #dueAt: number;

  constructor(state: readonly Float32Array[], step: () => void) {
    this.#state = state;
    this.#step = step;
    const values = this.#state.reduce((sum, { length }) => sum + length, 0);
    this.#dueAt = Math.max(FIRST_REPLAY, 10 * CYCLES_PER_VALUE * values);
  }

  beforeStep(work: number): void {
    if (this.#expected === undefined) this.#start = this.#save();
    else if (this.#start && work >= this.#dueAt) this.#replay(this.#start);
  }

  afterStep(): void {
    this.#expected ??= this.#digest();
  }

  #replay(start: readonly Float32Array[]): void {
    const current = this.#save();
    this.#restore(start);
    this.#step();
    const digest = this.#digest();
    this.#restore(current);
    if (digest !== this.#expected) {
      throw new SteepestError(
        "This runtime's experimental 256-bit kernels failed their self-check, so their results cannot be trusted. " +
          'Run the command with --no-wide-vectors, or the library without enableWideVectors().',
      );
    }
    this.#dueAt *= 5;
    if (--this.#replaysLeft === 0) this.#start = undefined;
  }

  #save(): Float32Array[] {
    return this.#state.map((values) => values.slice());
  }

  #restore(saved: readonly Float32Array[]): void {
    for (const [at, values] of this.#state.entries()) values.set(saved[at]);
  }

  #digest(): number {
    let digest = 0;
    for (const { buffer, byteOffset, length } of this.#state) {
      const words = new Int32Array(buffer, byteOffset, length);
      for (let at = 0; at < length; at++) {
        // Compilers may differ in the sign of a zero and in the bits of a NaN.
        const magnitude = words[at] & 0x7fffffff;
        digest = (Math.imul(digest, 31) + (magnitude === 0 || magnitude > 0x7f800000 ? 0 : words[at])) | 0;
      }
    }
    return digest;
  }
}
