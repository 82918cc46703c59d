// Values such as -999, which older formats and instruments write for "missing".

import { moments } from './fit-numbers.js';

/** A column has at most this many at each end, as in -999 and -998. */
const MOST_AT_ONE_END = 3;
/** How many times their own range must part the other values from a sentinel. */
const CLEAR_GAP = 3;
const NINES = /^-?9{2,}[78]?(?:\.9+)?$|^-9(?:\.9+)?$/;
const OTHER_CODES = /^-?(?:8{3,}|7{3,}|3276[78]|65535|214748364[78]|4294967295|[\d.]+e\+\d+|10{20}|999\.25)$/;
const EMPTY_DAYS = /^(?:0001-01-01|1753-01-01|1899-12-30|1900-01-01|1970-01-01|9999-12-31)T/;

/** The values at either end of `values` that look like a code, and lie far from all the rest. */
export function findSentinels(
  values: Float64Array,
  rows: Uint32Array,
  isDate = false,
  { least, most } = moments(values, rows),
): number[] {
  const isCode = (value: number): boolean =>
    isDate
      ? EMPTY_DAYS.test(new Date(value).toJSON() ?? '')
      : NINES.test(String(value)) || OTHER_CODES.test(String(value));
  const maySignal = (value: number): boolean =>
    isCode(value) || (!isDate && value < 0 && Number.isInteger(value));
  if (!maySignal(least) && !isCode(most)) return [];

  const counts = new Map<number, number>();
  for (let at = 0; at < rows.length; at++)
    counts.set(values[rows[at]], (counts.get(values[rows[at]]) ?? 0) + 1);
  counts.delete(Number.NaN);
  const distinct = Float64Array.from(counts.keys()).sort();
  // Among prices such as 19 and 4.99, 99.99 is one more.
  const endsInNine = (value: number): boolean => value > 0 && String(value).endsWith('9');
  const arePrices =
    distinct.subarray(0, 100).filter((value) => endsInNine(value) && !isCode(value)).length >
    Math.min(distinct.length, 100) / 3;
  const isSpike = (value: number): boolean => (counts.get(value) as number) >= 3;
  // Any negative whole number may serve, if it recurs among values that are plainly measurements.
  const isCandidate = (value: number): boolean =>
    isCode(value) && !(arePrices && value > 0 && value < 1e4)
      ? isSpike(value) || isDate || (Math.abs(value) >= 999 && NINES.test(String(value)))
      : maySignal(value) && isSpike(value) && distinct.length > 10;
  const runOf = (some: Float64Array): number => {
    const first = some.findIndex((value) => !isCandidate(value));
    return first < 0 ? some.length : first;
  };
  const lows = runOf(distinct.subarray(0, MOST_AT_ONE_END));
  const highs = runOf(distinct.slice(-MOST_AT_ONE_END).reverse());
  for (let count = lows + highs; count > 0; count--) {
    for (let low = Math.min(lows, count); low >= 0 && count - low <= highs; low--) {
      const end = distinct.length - (count - low);
      if (end - low < 2) continue;
      const [first, last] = [distinct[low], distinct[end - 1]];
      const isFar = (gap: number): boolean => gap > CLEAR_GAP * (last - first);
      // Among amounts that are otherwise never negative, -200 stands out however large they grow.
      const isImpossible = !isDate && first >= 0 && distinct[low - 1] <= -99;
      const lowsFit = low === 0 || isImpossible || isFar(first - distinct[low - 1]);
      if (lowsFit && (end === distinct.length || isFar(distinct[end] - last)))
        return [...distinct.subarray(0, low), ...distinct.subarray(end)];
    }
  }
  return [];
}
