const MIN_WINDOW = { steps: 5, milliseconds: 2 };
/** The loser waits up to this many times what its trial cost, so trials take about 1% of a run. */
const PATIENCE = 100;
/** What moving the data there and back adds to a trial, in windows. */
const SWITCH_COST = 0.5;
/** A first loss may come from code that is not yet optimised, so the wait starts short, and grows by this. */
const BACK_OFF = 4;

/**
 * Finds by timing whether small steps are quicker on one thread. Passing data between cores costs five times
 * more when they share no cache, which no program is told, and which can change in a virtual machine.
 */
export class ThreadAutotuner {
  isAlone = false;
  readonly #latest = new Float64Array(MIN_WINDOW.steps);
  #steps = 0;
  #elapsed = 0;
  /** The last window's time for a step, and the same in the other way, when that was last used. */
  #lastTime = Number.POSITIVE_INFINITY;
  #rivalTime = Number.POSITIVE_INFINITY;
  #onTrial = false;
  #wait = BACK_OFF;
  #windowsLeft = BACK_OFF;

  /** Takes the time of a step, and may change `isAlone`. */
  record(milliseconds: number): void {
    this.#latest[this.#steps++ % MIN_WINDOW.steps] = milliseconds;
    this.#elapsed += milliseconds;
    if (this.#steps < MIN_WINDOW.steps || this.#elapsed < MIN_WINDOW.milliseconds) return;
    this.#steps = 0;
    this.#elapsed = 0;
    // The median of the window's last steps: by then the data has settled in its new caches.
    const time = this.#latest.sort()[MIN_WINDOW.steps >> 1];
    // One slow window may be a hiccup, so the way in use is judged by the better of two.
    const judged = this.#onTrial ? time : Math.min(time, this.#lastTime);
    const loses = judged > this.#rivalTime;
    const switches = loses || (!this.#onTrial && --this.#windowsLeft <= 0);
    if (this.#onTrial) {
      const longest = PATIENCE * (time / this.#rivalTime - 1 + SWITCH_COST);
      this.#wait = loses ? Math.min(BACK_OFF * this.#wait, longest) : 1;
      this.#windowsLeft = this.#wait;
    }
    this.#onTrial = switches && !this.#onTrial;
    this.#lastTime = switches ? this.#rivalTime : time;
    if (!switches) return;
    this.isAlone = !this.isAlone;
    this.#rivalTime = judged;
  }
}
