// Limited-memory BFGS (Liu and Nocedal 1989) on plain arrays. Vectors are float32, and their sums float64.

/** The value at `point`; it writes the gradient there into `gradient`. */
export type Objective = (point: Float32Array, gradient: Float32Array) => Promise<number>;

/** The pairs of moves and gradient changes that stand in for the curvature: many while they are short, as each saves steps. */
const MEMORY = { least: 6, most: 30, values: 100_000 };
const RECENT = 5;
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
  readonly #memory: number;
  #here: { value: number; gradient: Float32Array } | undefined;
  /** For each slot of the memory, move · change. */
  #curvatures: number[] = [];

  constructor(objective: Objective, size: number) {
    this.#objective = objective;
    this.#memory = Math.min(MEMORY.most, MEMORY.least + Math.floor(MEMORY.values / size));
    this.point = new Float32Array(size);
    this.moves = new Float32Array(this.#memory * size);
    this.changes = new Float32Array(this.#memory * size);
  }

  /** Call it after setting the state. */
  restart(): void {
    this.#here = undefined;
    this.#curvatures = Array.from({ length: this.#memory }, (_, slot) => dot(...this.#pair(slot)));
  }

  /** How far the value fell in the last few steps, judged by slopes, which rounding blurs far less. */
  get recentDecrease(): number {
    if (this.steps < RECENT) return Infinity;
    return (
      this.#slots()
        .slice(0, RECENT)
        .reduce((sum, slot) => sum + this.#curvatures[slot], 0) / 2
    );
  }

  /** Takes one step, and returns its length as a multiple of the proposed one: 0 if there is no lower point. */
  async step(): Promise<number> {
    const { point } = this;
    this.#here ??= await this.#measure(point);
    const { value, gradient } = this.#here;
    const direction = this.#direction(gradient);
    const slope = dot(gradient, direction);
    if (!(slope < 0)) return 0;

    const next = new Float32Array(point.length);
    // Wolfe's conditions, in the approximate form of Hager and Zhang (2005).
    let [short, long] = [
      { length: 0, slope },
      { length: Infinity, slope: Number.NaN },
    ];
    for (let tries = 0, length = 1; tries < MOST_TRIES; tries++) {
      for (let at = 0; at < next.length; at++) next[at] = point[at] + length * direction[at];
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
    const slots = this.#slots();
    if (slots.length === 0) {
      addScaled(direction, -1 / (Math.sqrt(dot(gradient, gradient)) || 1), gradient);
      return direction;
    }
    const pairs = slots.map((slot) => this.#pair(slot));
    const curvatures = slots.map((slot) => this.#curvatures[slot]);
    const oldest = slots.length - 1;
    // Each pass over the direction also takes the product that the next one needs.
    let product = addScaledThenDot(direction, -1, gradient, pairs[0][0]);
    const amounts = pairs.map(([, change], age) => {
      const amount = product / curvatures[age];
      product = addScaledThenDot(direction, -amount, change, pairs[age + 1]?.[0] ?? change);
      return amount;
    });
    const scale = curvatures[0] / dot(pairs[0][1], pairs[0][1]);
    product = addScaledThenDot(direction, scale - 1, direction, pairs[oldest][1]);
    for (let age = oldest; age >= 0; age--) {
      const [move] = pairs[age];
      product = addScaledThenDot(
        direction,
        amounts[age] - product / curvatures[age],
        move,
        pairs[age - 1]?.[1] ?? move,
      );
    }
    return direction;
  }

  /** The slots that hold a usable pair, newest first. */
  #slots(): number[] {
    const filled = Array.from(
      { length: Math.min(this.steps, this.#memory) },
      (_, age) => (this.steps - 1 - age) % this.#memory,
    );
    return filled.filter((slot) => this.#curvatures[slot] > 0);
  }

  #remember(next: Float32Array, nextGradient: Float32Array, gradient: Float32Array): void {
    const slot = this.steps++ % this.#memory;
    const [move, change] = this.#pair(slot);
    const { point } = this;
    for (let at = 0; at < point.length; at++) {
      move[at] = next[at] - point[at];
      change[at] = nextGradient[at] - gradient[at];
    }
    this.#curvatures[slot] = dot(move, change);
    point.set(next);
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

function addScaledThenDot(
  target: Float32Array,
  factor: number,
  source: Float32Array,
  other: Float32Array,
): number {
  // Two items a turn halve the loop's own checks, which cost as much as the arithmetic.
  const first = target.length % 2;
  if (first === 1) target[0] += factor * source[0];
  let [even, odd] = [0, first * target[0] * other[0]];
  for (let at = first; at < target.length; at += 2) {
    const left = target[at] + factor * source[at];
    const right = target[at + 1] + factor * source[at + 1];
    target[at] = left;
    target[at + 1] = right;
    even += left * other[at];
    odd += right * other[at + 1];
  }
  return even + odd;
}
