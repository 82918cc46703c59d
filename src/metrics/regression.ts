import type { Logits } from './classification.js';
import type { RegressionEvaluation, RegressionScore } from './evaluation.js';
import { mean, ratio } from './scores.js';

/** The network learns `(target - mean) / scale`, or with `log`, the same of `ln(target + shift)`. */
export interface TargetScale {
  readonly name: string;
  readonly mean: number;
  readonly scale: number;
  readonly log?: { readonly shift: number; readonly mean: number; readonly scale: number };
  /** No prediction lies outside these. */
  readonly least?: number;
  readonly most?: number;
  /** Values that stand for a missing target, such as -999. */
  readonly sentinels?: readonly number[];
}

/** A target too small for its logarithm counts as this many deviations below the mean. */
const LOWEST_LOG = -10;

/** What the network should give for a target's value. */
export function encodeTarget(value: number, { mean, scale, log }: TargetScale): number {
  if (!log) return standardised(value, mean, scale);
  return Math.max(LOWEST_LOG, (Math.log(Math.max(0, value + log.shift)) - log.mean) / log.scale);
}

/** A network's output in the target's own units. */
export function decodeTarget(output: number, target: TargetScale): number {
  const { log, least = -Infinity, most = Infinity } = target;
  const value = log
    ? Math.exp(output * log.scale + log.mean) - log.shift
    : output * target.scale + target.mean;
  return Math.min(most, Math.max(least, value));
}

/** The mean squared error of the encoded targets, as in training, and the RMSE in their own units. */
export function scoreRegression(
  outputs: Logits,
  actual: ArrayLike<number>,
  targets: readonly TargetScale[],
  weights?: ArrayLike<number>,
): { loss: number; rmse: number } {
  const { rows, columns, values } = outputs;
  let [loss, weight] = [0, 0];
  const rmses = targets.map((target, column) => {
    for (let row = 0, at = column; row < rows; row++, at += columns) {
      const rowWeight = weights ? weights[row] : 1;
      loss += rowWeight * (values[at] - encodeTarget(actual[at], target)) ** 2;
      weight += rowWeight;
    }
    return scoreTarget((at) => decodeTarget(values[at], target), outputs, actual, target, column).rmse;
  });
  return { loss: ratio(loss, weight), rmse: mean(rmses) };
}

export function evaluateRegression(
  outputs: Logits,
  actual: ArrayLike<number>,
  targets: readonly TargetScale[],
): Omit<RegressionEvaluation, 'notes'> {
  const scoreAll = (predict: (at: number, target: TargetScale) => number): RegressionScore[] =>
    targets.map((target, column) =>
      scoreTarget((at) => predict(at, target), outputs, actual, target, column),
    );
  const summary = (scores: readonly RegressionScore[]): RegressionScore & { loss: number } => {
    const average = (key: keyof RegressionScore): number => mean(scores.map((score) => score[key]));
    const loss = mean(scores.map(({ rmse }, column) => (rmse / targets[column].scale) ** 2));
    return { loss, rmse: average('rmse'), mae: average('mae'), r2: average('r2') };
  };
  const scores = scoreAll((at, target) => decodeTarget(outputs.values[at], target));
  return {
    task: 'regress',
    rows: outputs.rows,
    ...summary(scores),
    targets: scores.map((score, column) => ({ name: targets[column].name, ...score })),
    baseline: summary(scoreAll((_, target) => target.mean)),
  };
}

/** Sums are of standardised values, whose squares neither overflow nor vanish. */
function scoreTarget(
  predict: (at: number) => number,
  { rows, columns }: Logits,
  actual: ArrayLike<number>,
  { mean, scale }: TargetScale,
  column: number,
): RegressionScore {
  let [squares, distances, centre, spread] = [0, 0, 0, 0];
  for (let row = 0, at = column; row < rows; row++, at += columns) {
    const error = standardised(predict(at), actual[at], scale);
    squares += error * error;
    distances += Math.abs(error);
    // Welford's update keeps the spread of large, close values.
    const value = standardised(actual[at], mean, scale);
    const step = value - centre;
    centre += step / (row + 1);
    spread += step * (value - centre);
  }
  // Rows of a single value leave R² undefined; like scikit-learn, give 1 for a perfect fit and 0 otherwise.
  const r2 = spread > 0 ? 1 - squares / spread : Number(squares === 0);
  return { rmse: scale * Math.sqrt(squares / rows), mae: scale * (distances / rows), r2 };
}

/** By halves, so that the difference of two very large values stays finite. */
function standardised(value: number, centre: number, scale: number): number {
  return 2 * ((value / 2 - centre / 2) / scale);
}
