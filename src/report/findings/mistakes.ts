import { figure, percent } from '../../core/format.js';
import { argmaxRow } from '../../metrics/probabilities.js';
import { decodeTarget } from '../../metrics/regression.js';
import { decodeRow } from '../../model/answers.js';
import type { Sitting } from './sitting.js';

export interface Mistake {
  /** The row's number in the table, from 0. */
  readonly row: number;
  readonly actual: string;
  readonly predicted: string;
  /** For classes and labels: the probability that the model gave to what it got wrong. */
  readonly confidence?: number;
  /** For numbers: the prediction less the truth, and where there are several targets, which one is meant. */
  readonly error?: number;
  readonly target?: string;
}

export interface Mistakes {
  /** How many of the scored rows are wrong. In regression, nearly all are. */
  readonly count: number;
  readonly worst: readonly Mistake[];
}

/** The most confident mistakes, or in regression the largest errors, worst first. */
export function findMistakes(sitting: Sitting, most: number): Mistakes {
  const gaps = Float64Array.from(sitting.truth.rows, (_, at) => worstOutput(sitting, at).gap);
  const wrong = Uint32Array.from(gaps.keys()).filter((at) => gaps[at] > Number.NEGATIVE_INFINITY);
  const worst = wrong.sort((a, b) => gaps[b] - gaps[a] || a - b).subarray(0, most);
  return { count: wrong.length, worst: Array.from(worst, (at) => describe(sitting, at)) };
}

/** How sure the model was, or how far off. */
export function sizeOf({ confidence, error = 0 }: Mistake): string {
  if (confidence === undefined) return `${error < 0 ? '-' : '+'}${figure(Math.abs(error))}`;
  return confidence > 0.999 ? '>99.9%' : percent(confidence, 1);
}

/** The output that is most wrong, and by how much; minus infinity if the row is right. Logits rank what probabilities round to 1. */
function worstOutput(
  { parts: { targets }, truth, logits }: Sitting,
  at: number,
): { output: number; gap: number } {
  const { columns, values } = logits;
  const [start, first] = [at * columns, truth.rows[at] * truth.width];
  let [output, gap] = [0, Number.NEGATIVE_INFINITY];
  if (targets.task === 'classify') {
    output = argmaxRow(values, start, columns);
    if (output === truth.values[first]) return { output, gap };
    let others = 0;
    for (let other = 0; other < columns; other++) {
      if (other !== output) others += Math.exp(values[start + other] - values[start + output]);
    }
    return { output, gap: -others };
  }
  for (let column = 0; column < truth.width; column++) {
    // A label that the model has never seen is missed with certainty.
    const value = column < columns ? values[start + column] : Number.NEGATIVE_INFINITY;
    const actual = truth.values[first + column];
    const scale = targets.task === 'regress' ? targets.scales[column] : undefined;
    if (!scale && Number(value > 0) === actual) continue;
    const own = Math.abs(scale ? (decodeTarget(value, scale) - actual) / scale.scale : value);
    if (own > gap) [output, gap] = [column, own];
  }
  return { output, gap };
}

function describe(sitting: Sitting, at: number): Mistake {
  const { parts, truth, logits } = sitting;
  const { targets } = parts;
  const row = truth.rows[at];
  const { output } = worstOutput(sitting, at);
  const actual = truth.values.subarray(row * truth.width, (row + 1) * truth.width);
  const answer = new Float64Array(truth.width + logits.columns);
  decodeRow(targets, logits, at, answer, 0);
  if (targets.task === 'regress') {
    return {
      row,
      actual: figure(actual[output]),
      predicted: figure(answer[output]),
      error: answer[output] - actual[output],
      ...(truth.width > 1 && { target: targets.scales[output].name }),
    };
  }
  const labels = [...targets.classes, ...truth.unseen].map(String);
  if (targets.task === 'classify')
    return { row, actual: labels[actual[0]], predicted: labels[output], confidence: answer[output] };
  const above = (values: ArrayLike<number>): string =>
    labels.filter((_, label) => values[label] > 0.5).join(', ') || '(none)';
  return {
    row,
    actual: above(actual),
    predicted: above(answer),
    confidence: Math.abs(answer[output] - actual[output]),
  };
}
