import { type Logits, scoreClassification } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import { type LabelsOf, scoreMultilabel } from '../metrics/multilabel.js';
import { evaluateRegression, scoreRegression } from '../metrics/regression.js';
import type { Calibration } from '../model/history.js';
import { calibratedLogits, fitCalibration, fitRegression } from '../selection/calibration.js';
import { labelsAt, pickRows } from '../targets/read-targets.js';
import type { TargetSpec } from '../targets/spec.js';
import type { Problem } from './problem.js';

export interface ValidationResult {
  readonly score: Score;
  readonly calibration?: Calibration;
  /** The loss to expect on new rows, some of which may repeat training rows. By default, the score's. */
  readonly expectedLoss?: number;
}

/** Scores outputs on held-out rows. With calibration, they are scored as the model would give them: calibrated. */
export class Scorer {
  readonly weights: Float64Array | undefined;
  readonly #targets: TargetSpec;
  readonly #actual: Float64Array;
  readonly #labelsOf: LabelsOf;
  readonly #y: Float64Array;
  readonly #areLater: boolean;
  readonly #shares: readonly number[];

  constructor(problem: Problem, rows: Uint32Array) {
    const { targets, encodedTargets, data } = problem;
    this.weights = data.weights && pickRows(data.weights.values, 1, rows);
    this.#targets = targets;
    this.#y = pickRows(data.y.values, data.y.columns, rows);
    this.#actual =
      targets.task === 'regress' ? pickRows(encodedTargets.values, encodedTargets.width, rows) : this.#y;
    this.#labelsOf = labelsAt(encodedTargets, rows);
    this.#areLater = problem.method.kind === 'time';
    this.#shares = trainingShares(problem);
  }

  assess(raw: Logits, calibrates: boolean): ValidationResult {
    if (!calibrates) return { score: this.#score(raw) };
    const targets = this.#targets;
    const heldOut = { logits: raw, y: this.#y, weights: this.weights };
    if (targets.task !== 'regress') {
      const calibration = fitCalibration(targets.task, heldOut, this.#shares);
      return { score: this.#score(calibratedLogits(raw, calibration)), calibration };
    }
    const calibration = fitRegression(heldOut, targets.scales, this.#areLater);
    const { loss } = this.#score(
      calibratedLogits(raw, { ...calibration, offsets: calibration.offsets.map(() => 0) }),
    );
    // The offsets serve the RMSE. The loss stays the one that training lowers.
    return { score: { ...this.#score(calibratedLogits(raw, calibration)), loss }, calibration };
  }

  /**
   * The geometric mean of a regression's RMSE and MAE, by which a target and its logarithm compare. Under a long tail,
   * the RMSE alone hangs on a handful of rows.
   */
  errorInUnits(logits: Logits): number | undefined {
    if (this.#targets.task !== 'regress') return undefined;
    const { rmse, mae } = evaluateRegression(logits, this.#actual, this.#targets.scales);
    return Math.sqrt(rmse) * Math.sqrt(mae);
  }

  #score(logits: Logits): Score {
    const [targets, weights] = [this.#targets, this.weights];
    if (targets.task === 'regress') return scoreRegression(logits, this.#actual, targets.scales, weights);
    return targets.task === 'classify'
      ? scoreClassification(logits, this.#actual, weights)
      : scoreMultilabel(logits, this.#labelsOf, weights);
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
