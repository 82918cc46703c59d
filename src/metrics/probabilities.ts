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
    const power = Math.exp(logits[at + column] - top);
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
