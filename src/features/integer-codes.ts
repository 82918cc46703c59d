// Whole numbers may be amounts, or codes such as a shop's number. Their name and their bearing on the target tell which.

import { sampleRows } from '../core/sample.js';
import { headingWords } from './headings.js';

/** The target of each row as `width` numbers, or as a class number if `classes` is set. */
export interface TargetValues {
  readonly values: ArrayLike<number>;
  readonly width: number;
  readonly classes?: number;
}

const CODE_NAME =
  /(?:^| )(?:id|code|cd|zip|postal|postcode|zipcode|plz|fips|sku|no|nr|type|category)(?: \d)?$/;
const AMOUNT_NAME =
  /(?:^| )(?:age|years?|yr|months?|mnth|weeks?|days?|hours?|hr|minutes?|seconds?|time|count|num|total|amount|price|cost|size|area|sqft|length|height|weight|score|rate|gain|loss|income|balance)(?: |$)/;
const SAMPLE_ROWS = 30_000;
/** A network tells fewer values apart by itself. */
const FEWEST_VALUES = 12;
const FEWEST_ROWS_A_VALUE = 3;
/** How many standard errors the evidence must be, where the name gives none. */
const CLEAR = 4;
/** No one value may count for more rows than this, however many it has. */
const MOST_WEIGHT = 30;
/** Of many outputs, the first few show the pattern as well as all. */
const MOST_OUTPUTS = 8;

/** For each distinct value in rising order: its rows, and their targets' sums and sums of squares about the mean. */
interface Groups {
  readonly sizes: Float64Array;
  readonly sums: Float64Array;
  readonly squares: Float64Array;
}

/**
 * Each row's target is predicted from other rows, once from those with the same value and once from those with the
 * values next to it. Amounts do about as well either way. Codes do only from the same value.
 */
export function areCodes(
  name: string,
  values: Float64Array,
  allRows: Uint32Array,
  target: TargetValues,
): boolean {
  const words = headingWords(name);
  // A week's number counts, where a shop's only names.
  const isNamedSo = CODE_NAME.test(words) && !AMOUNT_NAME.test(/\S+(?= n[or]$)/.exec(words)?.[0] ?? '');
  if (!isNamedSo && AMOUNT_NAME.test(words)) return false;
  const rows = sampleRows(allRows, SAMPLE_ROWS);
  // A glance spares most columns of amounts the rest: many zeros, or only small values, show a count.
  const glance = Array.from(sampleRows(rows, 200), (row) => values[row]).filter(
    (value) => !Number.isNaN(value),
  );
  const zeros = glance.filter((value) => value === 0).length;
  if (!glance.every(isCodeLike) || (!isNamedSo && (zeros > 0.2 * glance.length || Math.max(...glance) < 20)))
    return false;

  const filled = rows.filter((row) => !Number.isNaN(values[row]));
  const distinct = Float64Array.from(new Set(Array.from(filled, (row) => values[row]))).sort();
  const { length } = distinct;
  if (
    length < (isNamedSo ? 3 : FEWEST_VALUES) ||
    FEWEST_ROWS_A_VALUE * length > rows.length ||
    !distinct.every(isCodeLike)
  )
    return false;
  const rankOf = new Map(Array.from(distinct, (value, rank) => [value, rank]));
  const ranks = filled.map((row) => rankOf.get(values[row]) as number);
  const totals = { same: 0, smooth: 0, noise: 0, variance: 0 };
  for (let output = 0; output < Math.min(target.classes ?? target.width, MOST_OUTPUTS); output++) {
    const own = covariances(groupTargets(filled, ranks, length, target, output));
    for (const key of ['same', 'smooth', 'noise', 'variance'] as const) totals[key] += own[key];
  }
  const { same, smooth, noise, variance } = totals;
  const clear = CLEAR * Math.sqrt(noise);
  if (isNamedSo) return !(smooth > 0.5 * same && same > clear);
  return smooth < 0.3 * same && same - Math.max(0, smooth) > clear && same > 0.005 * variance;
}

function isCodeLike(value: number): boolean {
  return Number.isInteger(value) && value >= -1;
}

function groupTargets(
  rows: Uint32Array,
  ranks: Uint32Array,
  count: number,
  { values, width, classes }: TargetValues,
  output: number,
): Groups {
  const targets = new Float64Array(rows.length);
  let mean = 0;
  for (let at = 0; at < rows.length; at++) {
    targets[at] = classes ? Number(values[rows[at]] === output) : values[rows[at] * width + output];
    mean += targets[at] / rows.length;
  }
  const [sizes, sums, squares] = [0, 0, 0].map(() => new Float64Array(count));
  for (let at = 0; at < rows.length; at++) {
    sizes[ranks[at]]++;
    sums[ranks[at]] += targets[at] - mean;
    squares[ranks[at]] += (targets[at] - mean) ** 2;
  }
  return { sizes, sums, squares };
}

/**
 * `same` is the covariance of the targets of two rows with one value, and `noise` its squared standard error. `smooth`
 * is that of rows whose values are next in order, or what a straight line through the ranks explains if that is more.
 */
function covariances({
  sizes,
  sums,
  squares,
}: Groups): Record<'same' | 'smooth' | 'noise' | 'variance', number> {
  let [same, sameWeight, next, nextWeight, noise, rows, variance] = [0, 0, 0, 0, 0, 0, 0];
  let [ranks, rankSquares, products] = [0, 0, 0];
  for (let at = 0; at < sizes.length; at++) {
    const size = sizes[at];
    const weight = Math.min(size - 1, MOST_WEIGHT);
    if (weight > 0) {
      same += (weight * (sums[at] ** 2 - squares[at])) / (size * (size - 1));
      sameWeight += weight;
      noise += (2 * weight ** 2) / (size * (size - 1));
    }
    if (at > 0) {
      const pairWeight = Math.min(size, sizes[at - 1], MOST_WEIGHT);
      next += (pairWeight * sums[at] * sums[at - 1]) / (size * sizes[at - 1]);
      nextWeight += pairWeight;
    }
    rows += size;
    variance += squares[at];
    ranks += size * at;
    rankSquares += size * at * at;
    products += sums[at] * at;
  }
  variance /= rows;
  const line = products ** 2 / (rankSquares - ranks ** 2 / rows) / rows;
  return {
    same: same / sameWeight,
    smooth: Math.max(next / nextWeight, line),
    noise: (variance / sameWeight) ** 2 * noise,
    variance,
  };
}
