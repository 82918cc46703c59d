const MIN_WINDOW = { steps: 5, milliseconds: 2 };
/** The loser waits up to this many times what its trial cost, so trials take about 1% of a run. */
const PATIENCE = 100;
/** What moving the data there and back adds to a trial, in windows. */
const SWITCH_COST = 0.5;

/**
 * Finds by timing whether small steps are quicker on one thread. Passing data between cores costs five times
 * more when they share no cache, which no program is told, and which can change in a virtual machine.
 */
export class SoloTrial {
  isAlone = false;
  readonly #latest = new Float64Array(MIN_WINDOW.steps);
  #steps = 0;
  #elapsed = 0;
  /** A step's time in the other way, when that was last used. */
  #rivalTime = Number.POSITIVE_INFINITY;
  #onTrial = false;
  #wait = 1;
  #windowsLeft = 1;

  /** Takes the time of a step, and may change `isAlone`. */
  record(milliseconds: number): void {
    this.#latest[this.#steps++ % MIN_WINDOW.steps] = milliseconds;
    this.#elapsed += milliseconds;
    if (this.#steps < MIN_WINDOW.steps || this.#elapsed < MIN_WINDOW.milliseconds) return;
    this.#steps = 0;
    this.#elapsed = 0;
    // The median of the window's last steps: by then the data has settled in its new caches.
    const time = this.#latest.sort()[MIN_WINDOW.steps >> 1];
    const wasOnTrial = this.#onTrial;
    const loses = time > this.#rivalTime;
    // A first loss may be a hiccup, or code that is not yet optimised, so the wait starts short.
    if (wasOnTrial) {
      this.#wait = loses
        ? Math.min(2 * this.#wait, PATIENCE * (time / this.#rivalTime - 1 + SWITCH_COST))
        : 1;
      this.#windowsLeft = this.#wait;
    }
    this.#onTrial = !wasOnTrial && (loses || --this.#windowsLeft <= 0);
    if (!loses && !this.#onTrial) return;
    this.isAlone = !this.isAlone;
    this.#rivalTime = time;
  }
}
