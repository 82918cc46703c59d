import { host } from '#host';
import type { CompiledModule } from '../targets/target.js';
import type { GroupLayout } from './barrier.js';
import { assign, type Job, startThreads } from './pool.js';

/** Cycles of work, about 20 ms, that are worth starting a thread for. A shorter job takes only idle ones. */
export const WORK_BEFORE_STARTING = 8e7;
const WORK_BETWEEN_SPAWNS = 2e7;
/**
 * Cycles of work, about 1 ms, between wakings of sleepers. A worker falls asleep often only when cores are
 * scarce, and there waking it for every phase would cost more than it gives.
 */
const WORK_BETWEEN_WAKES = 4e6;

/** Of all groups, so that many short jobs count as a long one. */
let workSinceSpawn = 0;

/** Spawns, wakes and releases the threads that serve one compiled module. They leave when idle. */
export class WorkerGroup {
  /** Whether a thread has ever taken the job. */
  hasSpawned = false;
  readonly #job: Omit<Job, 'thread'>;
  readonly #words: Int32Array;
  readonly #exports: CompiledModule['exports'];
  #work = 0;
  #spawnAt = 0;
  #wakeAt = 0;

  constructor(group: GroupLayout, { code, exports }: CompiledModule, memory: WebAssembly.Memory) {
    this.#job = { code, memory, group };
    this.#words = new Int32Array(memory.buffer);
    this.#exports = exports;
  }

  /** Returns when the phase is done. The leader does `hostWork` before it joins in. */
  run(phase: number, cost: number, hostWork?: () => void): void {
    const { ticket, sleepers, awaited } = this.#job.group;
    const words = this.#words;
    this.#work += cost;
    workSinceSpawn += cost;
    if (this.#work > this.#spawnAt) this.#spawn();
    this.#exports.post(phase);
    if (this.#work > this.#wakeAt && words[sleepers / 4] > 0) {
      this.#wakeAt = this.#work + WORK_BETWEEN_WAKES;
      Atomics.notify(words, ticket / 4);
    }
    try {
      hostWork?.();
    } finally {
      this.#exports.join(phase);
      while (words[awaited / 4]) this.#waitFor(words[awaited / 4] >>> 2);
    }
  }

  release(): void {
    const { released, ticket } = this.#job.group;
    Atomics.store(this.#words, released / 4, 1);
    Atomics.notify(this.#words, ticket / 4);
  }

  /** Sleeps, where it may, for a share that is taking too long to spin for. */
  #waitFor(state: number): void {
    const { ticket, leaderSleeps } = this.#job.group;
    const words = this.#words;
    if (host.canBlock) {
      Atomics.store(words, leaderSleeps / 4, 1);
      if (Atomics.load(words, state) !== words[ticket / 4]) Atomics.wait(words, leaderSleeps / 4, 1);
      Atomics.store(words, leaderSleeps / 4, 0);
    }
    this.#exports.wait();
  }

  #spawn(): void {
    const { threads, released, present } = this.#job.group;
    this.#spawnAt = this.#work + WORK_BETWEEN_SPAWNS;
    Atomics.store(this.#words, released / 4, 0);
    const isWorthStarting = workSinceSpawn > WORK_BEFORE_STARTING;
    for (let thread = 1; thread < threads; thread++) {
      const word = present / 4 + thread;
      if (Atomics.exchange(this.#words, word, 1) === 1) continue;
      if (isWorthStarting) startThreads(1, threads);
      if (assign({ ...this.#job, thread })) {
        this.hasSpawned = true;
        workSinceSpawn = 0;
      } else Atomics.store(this.#words, word, 0);
    }
  }
}
