import type { DenseMatrix } from '../core/matrix.js';
import type { CalibrationBin, ClassificationEvaluation, Label } from './evaluation.js';
import { argmaxRow, softmaxRow } from './probabilities.js';
import { classScore, mean, meanRocAuc, ratio, sum } from './scores.js';

const CALIBRATION_BINS = 10;

export type Logits = DenseMatrix & { readonly values: Float32Array };

/**
 * Cross-entropy and accuracy. `actual` holds class numbers; one past the logits' width is a class that the
 * model has never seen, which is wrong, and is left out of the loss because it would make it infinite.
 */
export function scoreClassification(
  { rows, columns, values }: Logits,
  actual: ArrayLike<number>,
  weights?: ArrayLike<number>,
): { loss: number; accuracy: number } {
  const scratch = new Float64Array(columns);
  let [loss, weight, hits] = [0, 0, 0];
  for (let row = 0; row < rows; row++) {
    if (actual[row] >= columns) continue;
    const at = row * columns;
    const rowWeight = weights ? weights[row] : 1;
    loss += rowWeight * (softmaxRow(values, at, columns, scratch, 0) - values[at + actual[row]]);
    weight += rowWeight;
    if (argmaxRow(values, at, columns) === actual[row]) hits++;
  }
  return { loss: ratio(loss, weight), accuracy: hits / rows };
}

/** `labels` names every class number; `priors` are the shares of the model's classes in training. */
export function evaluateClassification(
  logits: Logits,
  actual: ArrayLike<number>,
  labels: readonly Label[],
  priors: readonly number[],
): Omit<ClassificationEvaluation, 'notes'> {
  const { rows, columns } = logits;
  const probabilities = new Float64Array(rows * columns);
  const confusion = labels.map(() => new Array<number>(labels.length).fill(0));
  const predicted = labels.map(() => 0);
  const bins = Array.from({ length: CALIBRATION_BINS }, () => ({ rows: 0, confidence: 0, hits: 0 }));
  for (let row = 0; row < rows; row++) {
    const at = row * columns;
    softmaxRow(logits.values, at, columns, probabilities, at);
    const choice = argmaxRow(logits.values, at, columns);
    confusion[actual[row]][choice]++;
    predicted[choice]++;
    const bin = bins[Math.ceil(probabilities[at + choice] * CALIBRATION_BINS) - 1];
    bin.rows++;
    bin.confidence += probabilities[at + choice];
    if (choice === actual[row]) bin.hits++;
  }
  const support = confusion.map(sum);
  const classes = labels.map((label, at) => classScore(label, confusion[at][at], predicted[at], support[at]));
  const calibration = bins
    .filter((bin) => bin.rows > 0)
    .map(
      (bin): CalibrationBin => ({
        rows: bin.rows,
        confidence: bin.confidence / bin.rows,
        accuracy: bin.hits / bin.rows,
      }),
    );
  const rocAuc = meanRocAuc(probabilities, columns, (row, column) => actual[row] === column);
  return {
    task: 'classify',
    rows,
    ...scoreClassification(logits, actual),
    macroF1: mean(classes.filter((_, at) => support[at] + predicted[at] > 0).map(({ f1 }) => f1)),
    ...(rocAuc === undefined ? {} : { rocAuc }),
    calibrationError: sum(bins.map((bin) => Math.abs(bin.hits - bin.confidence))) / rows,
    calibration,
    classes,
    confusion,
    baseline: {
      loss: ratio(
        sum(priors.map((prior, at) => -support[at] * Math.log(prior))),
        sum(support.slice(0, columns)),
      ),
      accuracy: support[argmaxRow(priors, 0, columns)] / rows,
    },
  };
}
