import type { ClassScore, Label } from './evaluation.js';

/** A share, taken as 0 where there is nothing to share. */
export function ratio(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function classScore(label: Label, hits: number, predicted: number, support: number): ClassScore {
  return {
    label,
    support,
    precision: ratio(hits, predicted),
    recall: ratio(hits, support),
    f1: ratio(2 * hits, predicted + support),
  };
}

/** The mean area under the ROC curve, over the columns that have both positive and negative rows. */
export function meanRocAuc(
  scores: Float32Array | Float64Array,
  width: number,
  isPositive: (row: number, column: number) => boolean,
): number | undefined {
  const rows = scores.length / width;
  const [positives, negatives] = [new Float64Array(rows), new Float64Array(rows)];
  const areas: number[] = [];
  for (let column = 0; column < width; column++) {
    let count = 0;
    for (let row = 0; row < rows; row++) {
      if (isPositive(row, column)) positives[count++] = scores[row * width + column];
      else negatives[row - count] = scores[row * width + column];
    }
    if (count === 0 || count === rows) continue;
    areas.push(rocAuc(positives.subarray(0, count).sort(), negatives.subarray(0, rows - count)));
  }
  return areas.length > 0 ? mean(areas) : undefined;
}

/** The chance that a positive outscores a negative, a tie counting half. Only the positives are sorted. */
function rocAuc(positives: Float64Array, negatives: Float64Array): number {
  let lost = 0;
  for (let at = 0; at < negatives.length; at++) {
    const score = negatives[at];
    if (score < positives[0]) continue;
    const below = countBelow(positives, score, false);
    lost += positives[below] === score ? (below + countBelow(positives, score, true)) / 2 : below;
  }
  return 1 - lost / (positives.length * negatives.length);
}

function countBelow(sorted: Float64Array, value: number, orEqual: boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value || (orEqual && sorted[middle] === value)) low = middle + 1;
    else high = middle;
  }
  return low;
}
