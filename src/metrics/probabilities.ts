const STEPS = 32;
const FRACTIONS = /* @__PURE__ */ Float64Array.from({ length: STEPS }, (_, step) => 2 ** (-step / STEPS));
const HALVINGS = /* @__PURE__ */ Float64Array.from({ length: 128 }, (_, count) => 2 ** -count);
/** ln 2 in two parts. The first has few bits, so that its product with a whole number is exact. */
const [LN2_HIGH, LN2_LOW] = [0.6931471824645996, -1.904654299957768e-9];

/** e^x for x ≤ 0, to float64's last digit, in half the time of `Math.exp`: e^x = 2^(-n / STEPS) e^r for a tiny r. */
function expOfNegative(x: number): number {
  if (!(x > -88)) return Math.exp(x);
  const n = (0.5 - x * (STEPS / Math.LN2)) | 0;
  const r = x + n * (LN2_HIGH / STEPS) + n * (LN2_LOW / STEPS);
  const square = r * r;
  const series = r + square * (1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120) + square * (1 / 720)));
  const fraction = FRACTIONS[n & (STEPS - 1)];
  return (fraction + fraction * series) * HALVINGS[n >> 5];
}

/** Writes the softmax of one row of logits to `target`, and returns the logarithm of its divisor. */
export function softmaxRow(
  logits: Float32Array,
  at: number,
  width: number,
  target: Float64Array,
  to: number,
): number {
  const top = logits[at + argmaxRow(logits, at, width)];
  let sum = 0;
  for (let column = 0; column < width; column++) {
    const power = expOfNegative(logits[at + column] - top);
    target[to + column] = power;
    sum += power;
  }
  for (let column = 0; column < width; column++) target[to + column] /= sum;
  return top + Math.log(sum);
}

/** The first of the largest values in a row. */
export function argmaxRow(values: ArrayLike<number>, at: number, width: number): number {
  let best = 0;
  for (let column = 1; column < width; column++) {
    if (values[at + column] > values[at + best]) best = column;
  }
  return best;
}

export function logistic(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
