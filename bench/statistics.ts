export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** NaN if there are no values, as when a peer is missing. */
export function lowest(values: readonly number[]): number {
  return values.length > 0 ? Math.min(...values) : Number.NaN;
}
