import { usualRange } from './outliers.js';
import type { NumberEncoding } from './spec.js';

/**
 * `standard`: mean 0 and deviation 1. `robust`: by median and interquartile range, smoothly clipped at ±3.
 * `bins`: spread piecewise-linearly over quantile bins. `both`: `robust`, and beside it `bins` for a number with
 * over 24 different values; a network needs no help to tell fewer apart.
 */
export type NumberScheme = 'standard' | 'robust' | 'bins' | 'both';

/** V8 compiles a loop badly while it is in its first call, and keeps that code, so calls are kept short. */
const ROWS_A_CALL = 1024;
const CLIP = 3;
const FEW_VALUES = 24;
/** Past this, the distance between two values may not fit in float64. */
export const LARGEST_NUMBER = 1e307;
/** Quantiles come from at most this many rows, evenly spaced. */
const QUANTILE_SAMPLE = 50_000;
/** Values closer than this, relative to their size, differ by rounding alone. */
const ROUNDING = 1e-14;

/** The bins of one number. `both` uses as many as `bins` only if that gives each value its own, since then it can stand out. */
export interface BinCounts {
  readonly bins: number;
  readonly coarseBins: number;
}

/** How to encode the numbers at `rows`, or why they are of no use. */
export function fitNumbers(
  values: Float64Array,
  rows: Uint32Array,
  scheme: NumberScheme,
  { bins, coarseBins }: BinCounts,
  { count, mean, deviation, least, most } = moments(values, rows),
): NumberEncoding | 'empty' | 'constant' | 'overflowing' {
  if (count === 0) return 'empty';
  if (Math.max(-least, most) > LARGEST_NUMBER) return 'overflowing';
  const flagsMissing = count < rows.length;
  if (most - least <= ROUNDING * Math.max(-least, most) || !Number.isFinite(1 / deviation)) {
    // Such as a column of ticks and blanks: whether the cell is filled is all that it says.
    return flagsMissing ? { fill: least, flagsMissing } : 'constant';
  }
  const common = { flagsMissing, usual: usualRange(least, most, mean, count) };
  if (scheme === 'standard') return { fill: mean, scaled: { center: mean, scale: 1 / deviation }, ...common };

  const sorted = sortedSample(values, rows, count);
  sorted[0] = least;
  sorted[sorted.length - 1] = most;
  const median = quantile(sorted, 0.5);
  const range = quantile(sorted, 0.75) - quantile(sorted, 0.25);
  const spread =
    range > ROUNDING * Math.abs(median) && Number.isFinite(1 / range) ? range : most / 2 - least / 2;
  const scaled = { center: median, scale: 1 / spread, clip: CLIP };
  if (scheme === 'robust') return { fill: median, scaled, ...common };
  if (scheme === 'bins') return { fill: median, edges: binEdges(sorted, bins), ...common };
  const distinct = sorted.filter((value, at) => value !== sorted[at - 1]).length;
  const edges = binEdges(sorted, distinct <= bins + 1 ? bins : coarseBins);
  return { fill: median, scaled, ...(distinct > FEW_VALUES && edges.length > 2 && { edges }), ...common };
}

export function moments(
  values: Float64Array,
  rows: Uint32Array,
): Record<'count' | 'mean' | 'deviation' | 'least' | 'most', number> {
  const totals = { count: 0, sum: 0, least: Number.POSITIVE_INFINITY, most: Number.NEGATIVE_INFINITY };
  const blocks = Array.from({ length: Math.ceil(rows.length / ROWS_A_CALL) }, (_, block) =>
    rows.subarray(block * ROWS_A_CALL, (block + 1) * ROWS_A_CALL),
  );
  for (const block of blocks) accumulate(totals, values, block, 1 / rows.length);
  const { count, sum, least, most } = totals;
  // Sums are taken in units that neither overflow nor vanish, whatever the size of the values.
  const mean = sum * (rows.length / count);
  const unit = most / 2 - least / 2;
  const spread = { mean, unit, squares: 0 };
  for (const block of blocks) addSquares(spread, values, block);
  return { count, mean, deviation: unit * Math.sqrt(spread.squares / count), least, most };
}

function accumulate(
  totals: Record<'count' | 'sum' | 'least' | 'most', number>,
  values: Float64Array,
  rows: Uint32Array,
  share: number,
): void {
  let { count, sum, least, most } = totals;
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (Number.isNaN(value)) continue;
    count++;
    sum += value * share;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  Object.assign(totals, { count, sum, least, most });
}

function addSquares(
  spread: Record<'mean' | 'unit' | 'squares', number>,
  values: Float64Array,
  rows: Uint32Array,
): void {
  let { mean, unit, squares } = spread;
  for (let at = 0; at < rows.length; at++) {
    const distance = (values[rows[at]] - mean) / unit;
    if (!Number.isNaN(distance)) squares += distance * distance;
  }
  spread.squares = squares;
}

function sortedSample(values: Float64Array, rows: Uint32Array, count: number): Float64Array {
  const sample = new Float64Array(Math.min(count, QUANTILE_SAMPLE));
  let credit = 0;
  for (let at = 0, taken = 0; at < rows.length; at++) {
    if (Number.isNaN(values[rows[at]])) continue;
    credit += sample.length;
    if (credit < count) continue;
    credit -= count;
    sample[taken++] = values[rows[at]] + 0;
  }
  return sample.sort();
}

function quantile(sorted: Float64Array, share: number): number {
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (position % 1) * (sorted[Math.ceil(position)] - below);
}

/**
 * Edges with about equal numbers of rows between them. A value that fills more than a bin counts as just one,
 * so a column that is nine tenths zeros still spends its bins on the other tenth.
 */
function binEdges(sorted: Float64Array, bins: number): number[] {
  const distinct: number[] = [];
  const counts: number[] = [];
  for (let at = 0; at < sorted.length; at++) {
    if (at > 0 && sorted[at] === sorted[at - 1]) counts[counts.length - 1]++;
    else {
      distinct.push(sorted[at]);
      counts.push(1);
    }
  }
  if (distinct.length <= bins + 1) return distinct;
  const binSize = (cap: number): number =>
    counts.reduce((sum, count) => sum + Math.min(count, cap), 0) / bins;
  let size = sorted.length / bins;
  for (let next = binSize(size); next < 0.999 * size; next = binSize(size)) size = next;
  const edges = [distinct[0]];
  let passed = Math.min(counts[0], size);
  for (let at = 1; at < distinct.length - 1 && edges.length < bins; at++) {
    passed += Math.min(counts[at], size);
    if (passed > edges.length * size) edges.push(distinct[at]);
  }
  return [...edges, distinct[distinct.length - 1]];
}
