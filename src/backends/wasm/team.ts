import type { TeamLayout } from './kernels/team.js';
import { assign, type Job } from './pool.js';

/** Cycles of work, about 5 ms, before threads are started: a short job would be over before they arrive. */
const WORK_BEFORE_HIRING = 2e7;
/**
 * Cycles of work, about 1 ms, between wakings of sleepers. A member falls asleep often only when cores are
 * scarce, and there waking it for every phase would cost more than it gives.
 */
const WORK_BETWEEN_WAKES = 4e6;

/** Training, its validation and one more can each hold threads. Any further team works short-handed until one ends. */
const TEAMS_AT_ONCE = 3;

export interface Lead {
  post(phase: number, wake: number): void;
  finish(phase: number): void;
}

/** Hires, wakes and dismisses the threads that serve one compiled module. They leave when idle. */
export class Team {
  readonly #layout: TeamLayout;
  readonly #job: Omit<Job, 'member'>;
  readonly #words: Int32Array;
  readonly #lead: Lead;
  #sinceHiring = 0;
  #sinceWaking = 0;

  constructor(layout: TeamLayout, job: Omit<Job, 'member'>, lead: Lead) {
    this.#layout = layout;
    this.#job = job;
    this.#words = new Int32Array(job.memory.buffer);
    this.#lead = lead;
  }

  /** Returns when the phase is done. The leader does `errand` before it joins in. */
  run(phase: number, cost: number, errand?: () => void): void {
    this.#sinceHiring += cost;
    this.#sinceWaking += cost;
    if (this.#sinceHiring > WORK_BEFORE_HIRING) this.#hire();
    const wake = this.#sinceWaking > WORK_BETWEEN_WAKES && this.#words[this.#layout.sleepers / 4] > 0;
    if (wake) this.#sinceWaking = 0;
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
    this.#sinceHiring = 0;
  }

  #hire(): void {
    const { members, dismissed, present } = this.#layout;
    this.#sinceHiring = 0;
    Atomics.store(this.#words, dismissed / 4, 0);
    for (let member = 1; member < members; member++) {
      const word = present / 4 + member;
      if (Atomics.exchange(this.#words, word, 1) === 1) continue;
      if (!assign({ ...this.#job, member }, TEAMS_AT_ONCE * (members - 1)))
        Atomics.store(this.#words, word, 0);
    }
  }
}
