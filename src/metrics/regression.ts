import type { Logits } from './classification.js';
import type { RegressionEvaluation, RegressionScore } from './evaluation.js';
import { mean, ratio } from './scores.js';

/** The network learns `(target - mean) / scale`. */
export interface TargetScale {
  readonly name: string;
  readonly mean: number;
  readonly scale: number;
}

/** The mean squared error of the standardised targets, as in training, and the RMSE in their own units. */
export function scoreRegression(
  { rows, columns, values }: Logits,
  actual: ArrayLike<number>,
  targets: readonly TargetScale[],
  weights?: ArrayLike<number>,
): { loss: number; rmse: number } {
  let [loss, weight] = [0, 0];
  const rmses = targets.map((target, column) => {
    let squares = 0;
    for (let row = 0, at = column; row < rows; row++, at += columns) {
      const square = (values[at] - (actual[at] - target.mean) / target.scale) ** 2;
      const rowWeight = weights ? weights[row] : 1;
      squares += square;
      loss += rowWeight * square;
      weight += rowWeight;
    }
    return target.scale * Math.sqrt(squares / rows);
  });
  return { loss: ratio(loss, weight), rmse: mean(rmses) };
}

export function evaluateRegression(
  outputs: Logits,
  actual: ArrayLike<number>,
  targets: readonly TargetScale[],
): Omit<RegressionEvaluation, 'notes'> {
  const guesses = { ...outputs, values: new Float32Array(outputs.values.length) };
  const [scores, guessScores] = [outputs, guesses].map((answers) =>
    targets.map((target, column) => scoreTarget(answers, actual, target, column)),
  );
  return {
    task: 'regress',
    rows: outputs.rows,
    loss: scoreRegression(outputs, actual, targets).loss,
    ...meanScore(scores),
    targets: scores.map((score, column) => ({ name: targets[column].name, ...score })),
    baseline: { loss: scoreRegression(guesses, actual, targets).loss, ...meanScore(guessScores) },
  };
}

function scoreTarget(
  { rows, columns, values }: Logits,
  actual: ArrayLike<number>,
  target: TargetScale,
  column: number,
): RegressionScore {
  let [squares, distances, centre, spread] = [0, 0, 0, 0];
  for (let row = 0, at = column; row < rows; row++, at += columns) {
    const error = values[at] * target.scale + target.mean - actual[at];
    squares += error * error;
    distances += Math.abs(error);
    // Welford's update keeps the spread of large, close values.
    const step = actual[at] - centre;
    centre += step / (row + 1);
    spread += step * (actual[at] - centre);
  }
  // Rows of a single value leave R² undefined; like scikit-learn, give 1 for a perfect fit and 0 otherwise.
  const r2 = spread > 0 ? 1 - squares / spread : Number(squares === 0);
  return { rmse: Math.sqrt(squares / rows), mae: distances / rows, r2 };
}

function meanScore(scores: readonly RegressionScore[]): RegressionScore {
  const average = (key: keyof RegressionScore): number => mean(scores.map((score) => score[key]));
  return { rmse: average('rmse'), mae: average('mae'), r2: average('r2') };
}
