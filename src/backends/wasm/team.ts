import type { TeamLayout } from './kernels/team.js';
import { assign, type Job, startThreads } from './pool.js';

/** Cycles of work, about 20 ms, that are worth starting a thread for. A shorter job takes only idle ones. */
export const WORK_BEFORE_STARTING = 8e7;
const WORK_BETWEEN_HIRINGS = 2e7;
/**
 * Cycles of work, about 1 ms, between wakings of sleepers. A member falls asleep often only when cores are
 * scarce, and there waking it for every phase would cost more than it gives.
 */
const WORK_BETWEEN_WAKES = 4e6;

/** Of all teams, so that many short jobs count as a long one. */
let workSinceHiring = 0;

export interface Lead {
  post(phase: number, wake: number): void;
  finish(phase: number): void;
}

/** Hires, wakes and dismisses the threads that serve one compiled module. They leave when idle. */
export class Team {
  /** Whether a thread has ever taken the job. */
  hasHired = false;
  readonly #layout: TeamLayout;
  readonly #job: Omit<Job, 'member'>;
  readonly #words: Int32Array;
  readonly #lead: Lead;
  #work = 0;
  #hireAt = 0;
  #wakeAt = 0;

  constructor(layout: TeamLayout, job: Omit<Job, 'member'>, lead: Lead) {
    this.#layout = layout;
    this.#job = job;
    this.#words = new Int32Array(job.memory.buffer);
    this.#lead = lead;
  }

  /** Returns when the phase is done. The leader does `errand` before it joins in. */
  run(phase: number, cost: number, errand?: () => void): void {
    this.#work += cost;
    workSinceHiring += cost;
    if (this.#work > this.#hireAt) this.#hire();
    const wake = this.#work > this.#wakeAt && this.#words[this.#layout.sleepers / 4] > 0;
    if (wake) this.#wakeAt = this.#work + WORK_BETWEEN_WAKES;
    this.#lead.post(phase, wake ? 1 : 0);
    try {
      errand?.();
    } finally {
      this.#lead.finish(phase);
    }
  }

  dismiss(): void {
    Atomics.store(this.#words, this.#layout.dismissed / 4, 1);
    Atomics.notify(this.#words, this.#layout.ticket / 4);
  }

  #hire(): void {
    const { members, dismissed, present } = this.#layout;
    this.#hireAt = this.#work + WORK_BETWEEN_HIRINGS;
    Atomics.store(this.#words, dismissed / 4, 0);
    const isWorthStarting = workSinceHiring > WORK_BEFORE_STARTING;
    for (let member = 1; member < members; member++) {
      const word = present / 4 + member;
      if (Atomics.exchange(this.#words, word, 1) === 1) continue;
      if (isWorthStarting) startThreads(1, members);
      if (assign({ ...this.#job, member })) {
        this.hasHired = true;
        workSinceHiring = 0;
      } else Atomics.store(this.#words, word, 0);
    }
  }
}
