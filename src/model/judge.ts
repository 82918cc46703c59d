import { type Logits, scoreClassification } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import { scoreMultilabel } from '../metrics/multilabel.js';
import { scoreRegression } from '../metrics/regression.js';
import { type Calibration, calibratedLogits, fitCalibration } from './calibration.js';
import type { Problem } from './prepare.js';
import type { TargetSpec } from './targets.js';
import { pickRows } from './truth.js';

export interface Verdict {
  readonly score: Score;
  readonly calibration?: Calibration;
}

/** Scores outputs on held-out rows. With calibration, they are scored as the model would give them: calibrated. */
export class Judge {
  readonly weights: Float64Array | undefined;
  readonly #targets: TargetSpec;
  readonly #actual: Float64Array;
  readonly #y: Float64Array;
  readonly #shares: readonly number[];

  constructor(problem: Problem, rows: Uint32Array) {
    const { targets, truth, data } = problem;
    this.weights = data.weights && pickRows(data.weights.values, 1, rows);
    this.#targets = targets;
    this.#actual = pickRows(truth.values, truth.width, rows);
    this.#y = pickRows(data.y.values, data.y.columns, rows);
    this.#shares = trainingShares(problem);
  }

  assess(raw: Logits, calibrates: boolean): Verdict {
    const [targets, weights] = [this.#targets, this.weights];
    const calibration = calibrates
      ? fitCalibration(targets.task, { logits: raw, y: this.#y, weights }, this.#shares)
      : undefined;
    const logits = calibration ? calibratedLogits(raw, calibration) : raw;
    const score =
      targets.task === 'regress'
        ? scoreRegression(logits, this.#actual, targets.scales, weights)
        : (targets.task === 'classify' ? scoreClassification : scoreMultilabel)(
            logits,
            this.#actual,
            weights,
          );
    return { score, calibration };
  }
}

/** Each class's share of the training rows' weight, kept off 0 and 1, so that calibration does not undo weights. */
function trainingShares({ targets, data: { y, weights }, split: { training } }: Problem): number[] {
  if (targets.task === 'regress') return [];
  const totals = targets.classes.map(() => 0.5);
  for (const row of training) {
    const weight = weights?.values[row] ?? 1;
    if (targets.task === 'classify') totals[y.values[row]] += weight;
    else for (let at = 0; at < y.columns; at++) totals[at] += weight * y.values[row * y.columns + at];
  }
  return totals.map((total) => total / (training.length + 1));
}
