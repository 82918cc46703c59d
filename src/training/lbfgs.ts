// Limited-memory BFGS (Liu and Nocedal 1989) on plain arrays. Vectors are float32, and their sums float64.

/** The value at `point`; it writes the gradient there into `gradient`. */
export type Objective = (point: Float32Array, gradient: Float32Array) => Promise<number>;

/** The pairs of moves and gradient changes that stand in for the curvature. */
const MEMORY = 10;
const MOST_TRIES = 20;
/** The value is a float32 sum. A rise below this share of it is rounding, and the slope decides in its place. */
const ROUNDING = 1e-6;

export class Lbfgs {
  /** These four are the whole state: set them, and the search goes on exactly. */
  readonly point: Float32Array;
  readonly moves: Float32Array;
  readonly changes: Float32Array;
  steps = 0;
  readonly #objective: Objective;
  #here: { value: number; gradient: Float32Array } | undefined;
  /** For each slot of the memory, move · change. */
  #curvatures: number[] = [];

  constructor(objective: Objective, size: number) {
    this.#objective = objective;
    this.point = new Float32Array(size);
    this.moves = new Float32Array(MEMORY * size);
    this.changes = new Float32Array(MEMORY * size);
  }

  /** Call it after setting the state. */
  restart(): void {
    this.#here = undefined;
    this.#curvatures = Array.from({ length: MEMORY }, (_, slot) => dot(...this.#pair(slot)));
  }

  /** How far the value fell in the remembered steps, judged by slopes, which rounding blurs far less. */
  get recentFall(): number {
    return this.steps < MEMORY ? Infinity : this.#curvatures.reduce((sum, curvature) => sum + curvature) / 2;
  }

  /** Takes one step, and returns its length as a multiple of the proposed one: 0 if there is no lower point. */
  async step(): Promise<number> {
    const { point } = this;
    this.#here ??= await this.#measure(point);
    const { value, gradient } = this.#here;
    const direction = this.#direction(gradient);
    const slope = dot(gradient, direction);
    if (!(slope < 0)) return 0;

    // Wolfe's conditions, in the approximate form of Hager and Zhang (2005).
    let [short, long] = [
      { length: 0, slope },
      { length: Infinity, slope: Number.NaN },
    ];
    for (let tries = 0, length = 1; tries < MOST_TRIES; tries++) {
      const next = point.slice();
      addScaled(next, length, direction);
      const there = await this.#measure(next);
      const tried = { length, slope: dot(there.gradient, direction) };
      if (!(there.value <= value + ROUNDING * Math.abs(value) && tried.slope <= -0.8 * slope)) long = tried;
      else if (tried.slope < 0.9 * slope) short = tried;
      else {
        this.#remember(next, there.gradient, gradient);
        this.#here = there;
        return length;
      }
      const secant = short.slope / (short.slope - long.slope);
      const share = secant > 0 ? Math.min(0.9, Math.max(0.1, secant)) : 0.5;
      length = long.length < Infinity ? short.length + share * (long.length - short.length) : 5 * length;
    }
    return 0;
  }

  async #measure(point: Float32Array): Promise<{ value: number; gradient: Float32Array }> {
    const gradient = new Float32Array(point.length);
    return { value: await this.#objective(point, gradient), gradient };
  }

  /** The two-loop recursion: the estimate of the inverse Hessian, times the negative gradient. */
  #direction(gradient: Float32Array): Float32Array {
    const direction = new Float32Array(gradient.length);
    const newestFirst = Array.from(
      { length: Math.min(this.steps, MEMORY) },
      (_, age) => (this.steps - 1 - age) % MEMORY,
    ).filter((slot) => this.#curvatures[slot] > 0);
    addScaled(
      direction,
      newestFirst.length > 0 ? -1 : -1 / (Math.sqrt(dot(gradient, gradient)) || 1),
      gradient,
    );
    const amounts: number[] = [];
    for (const slot of newestFirst) {
      const [move, change] = this.#pair(slot);
      amounts[slot] = dot(move, direction) / this.#curvatures[slot];
      addScaled(direction, -amounts[slot], change);
    }
    for (const slot of newestFirst.toReversed()) {
      const [move, change] = this.#pair(slot);
      if (slot === newestFirst.at(-1)) {
        const newest = this.#pair(newestFirst[0])[1];
        addScaled(direction, this.#curvatures[newestFirst[0]] / dot(newest, newest) - 1, direction);
      }
      addScaled(direction, amounts[slot] - dot(change, direction) / this.#curvatures[slot], move);
    }
    return direction;
  }

  #remember(next: Float32Array, nextGradient: Float32Array, gradient: Float32Array): void {
    const slot = this.steps++ % MEMORY;
    const [move, change] = this.#pair(slot);
    move.set(next);
    addScaled(move, -1, this.point);
    change.set(nextGradient);
    addScaled(change, -1, gradient);
    this.#curvatures[slot] = dot(move, change);
    this.point.set(next);
  }

  #pair(slot: number): [move: Float32Array, change: Float32Array] {
    const range = [slot * this.point.length, (slot + 1) * this.point.length];
    return [this.moves.subarray(...range), this.changes.subarray(...range)];
  }
}

export function dot(a: Float32Array, b: Float32Array): number {
  // Separate sums do not wait for each other's additions.
  let [even, odd] = [0, a.length % 2 === 1 ? a[0] * b[0] : 0];
  for (let at = a.length % 2; at < a.length; at += 2) {
    even += a[at] * b[at];
    odd += a[at + 1] * b[at + 1];
  }
  return even + odd;
}

export function addScaled(target: Float32Array, factor: number, source: Float32Array): void {
  for (let at = 0; at < target.length; at++) target[at] += factor * source[at];
}
