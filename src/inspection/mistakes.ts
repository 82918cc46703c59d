import { formatNumber, percent } from '../core/format.js';
import { argmaxRow } from '../metrics/probabilities.js';
import { decodeTarget } from '../metrics/regression.js';
import { decodeRow } from '../targets/predictions.js';
import type { ScoredPredictions } from './scored-predictions.js';

export interface Mistake {
  /** The row's number in the table, from 0. */
  readonly row: number;
  readonly actual: string;
  readonly predicted: string;
  /** For classes and labels: the probability that the model gave to what it got wrong. */
  readonly confidence?: number;
  /** For numbers: the prediction less the encodedTargets, and where there are several targets, which one is meant. */
  readonly error?: number;
  readonly target?: string;
}

export interface Mistakes {
  /** How many of the scored rows are wrong. In regression, nearly all are. */
  readonly count: number;
  readonly worst: readonly Mistake[];
}

/** The most confident mistakes, or in regression the largest errors, worst first. */
export function findMistakes(scored: ScoredPredictions, most: number): Mistakes {
  const gaps = Float64Array.from(scored.encodedTargets.rows, (_, at) => worstOutput(scored, at).gap);
  const wrong = Uint32Array.from(gaps.keys()).filter((at) => gaps[at] > Number.NEGATIVE_INFINITY);
  const worst = wrong.sort((a, b) => gaps[b] - gaps[a] || a - b).subarray(0, most);
  return { count: wrong.length, worst: Array.from(worst, (at) => describe(scored, at)) };
}

/** How sure the model was, or how far off. */
export function sizeOf({ confidence, error = 0 }: Mistake): string {
  if (confidence === undefined) return `${error < 0 ? '-' : '+'}${formatNumber(Math.abs(error))}`;
  return confidence > 0.999 ? '>99.9%' : percent(confidence, 1);
}

/** The output that is most wrong, and by how much; minus infinity if the row is right. Logits rank what probabilities round to 1. */
function worstOutput(
  { parts: { targets }, encodedTargets, logits }: ScoredPredictions,
  at: number,
): { output: number; gap: number } {
  const { columns, values } = logits;
  const [start, first] = [at * columns, encodedTargets.rows[at] * encodedTargets.width];
  let [output, gap] = [0, Number.NEGATIVE_INFINITY];
  if (targets.task === 'classify') {
    output = argmaxRow(values, start, columns);
    if (output === encodedTargets.values[first]) return { output, gap };
    let others = 0;
    for (let other = 0; other < columns; other++) {
      if (other !== output) others += Math.exp(values[start + other] - values[start + output]);
    }
    return { output, gap: -others };
  }
  for (let column = 0; column < encodedTargets.width; column++) {
    // A label that the model has never seen is missed with certainty.
    const value = column < columns ? values[start + column] : Number.NEGATIVE_INFINITY;
    const actual = encodedTargets.values[first + column];
    const scale = targets.task === 'regress' ? targets.scales[column] : undefined;
    if (!scale && Number(value > 0) === actual) continue;
    const own = Math.abs(scale ? (decodeTarget(value, scale) - actual) / scale.scale : value);
    if (own > gap) [output, gap] = [column, own];
  }
  return { output, gap };
}

function describe(scored: ScoredPredictions, at: number): Mistake {
  const { parts, encodedTargets, logits } = scored;
  const { targets } = parts;
  const row = encodedTargets.rows[at];
  const { output } = worstOutput(scored, at);
  const actual = encodedTargets.values.subarray(row * encodedTargets.width, (row + 1) * encodedTargets.width);
  const prediction = new Float64Array(encodedTargets.width + logits.columns);
  decodeRow(targets, logits, at, prediction, 0);
  if (targets.task === 'regress') {
    return {
      row,
      actual: formatNumber(actual[output]),
      predicted: formatNumber(prediction[output]),
      error: prediction[output] - actual[output],
      ...(encodedTargets.width > 1 && { target: targets.scales[output].name }),
    };
  }
  const labels = [...targets.classes, ...encodedTargets.unseen].map(String);
  if (targets.task === 'classify')
    return { row, actual: labels[actual[0]], predicted: labels[output], confidence: prediction[output] };
  const above = (values: ArrayLike<number>): string =>
    labels.filter((_, label) => values[label] > 0.5).join(', ') || '(none)';
  return {
    row,
    actual: above(actual),
    predicted: above(prediction),
    confidence: Math.abs(prediction[output] - actual[output]),
  };
}
