import type { DenseMatrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import type { CalibrationBin, ClassificationEvaluation, Label } from './evaluation.js';
import { argmaxRow, softmaxRow } from './probabilities.js';
import { RocAuc } from './roc-auc.js';
import { classScore, mean, ratio, sum } from './scores.js';

const CALIBRATION_BINS = 10;

export type Logits = DenseMatrix & { readonly values: Float32Array };

/** The logits of many rows, some at a time, so that memory does not grow with their number. Each call starts again. */
export type LogitBatches = () => Iterable<Logits>;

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
export function* evaluateClassification(
  batches: LogitBatches,
  actual: ArrayLike<number>,
  labels: readonly Label[],
  priors: readonly number[],
): Steps<Omit<ClassificationEvaluation, 'notes'>> {
  const [rows, columns] = [actual.length, priors.length];
  const probabilities = new Float64Array(columns);
  const confusion = labels.map(() => new Array<number>(labels.length).fill(0));
  const predicted = labels.map(() => 0);
  const bins = Array.from({ length: CALIBRATION_BINS }, () => ({ rows: 0, confidence: 0, hits: 0 }));
  const roc = new RocAuc(columns);
  let loss = 0;
  yield* forEachRow(batches, (values, at, row) => {
    const divisor = softmaxRow(values, at, columns, probabilities, 0);
    const choice = argmaxRow(values, at, columns);
    const right = actual[row];
    confusion[right][choice]++;
    predicted[choice]++;
    const bin = bins[Math.ceil(probabilities[choice] * CALIBRATION_BINS) - 1];
    bin.rows++;
    bin.confidence += probabilities[choice];
    if (choice === right) bin.hits++;
    if (right >= columns) return;
    loss += divisor - values[at + right];
    roc.addPositive(right, probabilities[right]);
  });
  yield* forEachRow(batches, (values, at, row) => {
    softmaxRow(values, at, columns, probabilities, 0);
    for (let column = 0; column < columns; column++) {
      if (column !== actual[row]) roc.addNegative(column, probabilities[column]);
    }
  });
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
  const known = sum(support.slice(0, columns));
  return {
    task: 'classify',
    rows,
    loss: ratio(loss, known),
    accuracy: sum(bins.map(({ hits }) => hits)) / rows,
    macroF1: mean(classes.filter((_, at) => support[at] + predicted[at] > 0).map(({ f1 }) => f1)),
    ...roc.mean,
    calibrationError: sum(bins.map((bin) => Math.abs(bin.hits - bin.confidence))) / rows,
    calibration,
    classes,
    confusion,
    baseline: {
      loss: ratio(sum(priors.map((prior, at) => -support[at] * Math.log(prior))), known),
      accuracy: support[argmaxRow(priors, 0, columns)] / rows,
    },
  };
}

/** Calls `visit` with each row's number, and with where its logits start in `values`. */
export function* forEachRow(
  batches: LogitBatches,
  visit: (values: Float32Array, at: number, row: number) => void,
): Steps<void> {
  let row = 0;
  for (const { columns, values } of batches()) {
    for (let at = 0; at < values.length; at += columns) visit(values, at, row++);
    yield;
  }
}
