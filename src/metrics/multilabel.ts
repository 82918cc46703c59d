import type { Steps } from '../core/steps.js';
import { forEachRow, type LogitBatches, type Logits } from './classification.js';
import type { Label, MultilabelEvaluation } from './evaluation.js';
import { argmaxRow } from './probabilities.js';
import { RocAuc } from './roc-auc.js';
import { classScore, mean, ratio, sum } from './scores.js';

/** A row's 0s and 1s. Any past the logits' width are labels that the model has never seen, and so never predicts. */
export type LabelsOf = (row: number) => ArrayLike<number>;

/** Binary cross-entropy and micro F1. */
export function scoreMultilabel(
  { rows, columns, values }: Logits,
  labelsOf: LabelsOf,
  weights?: ArrayLike<number>,
): { loss: number; microF1: number } {
  const tally = new Tally(columns, rows > 0 ? labelsOf(0).length : columns);
  for (let row = 0; row < rows; row++) tally.add(values, row * columns, labelsOf(row), weights?.[row]);
  return { loss: tally.loss, microF1: tally.microF1 };
}

/** `labels` names all of a row's 0s and 1s; `priors` are the shares of training rows with each label. */
export function* evaluateMultilabel(
  batches: LogitBatches,
  labelsOf: LabelsOf,
  labels: readonly Label[],
  priors: readonly number[],
): Steps<Omit<MultilabelEvaluation, 'notes'>> {
  const columns = priors.length;
  const tally = new Tally(columns, labels.length);
  const roc = new RocAuc(columns);
  yield* forEachRow(batches, (values, at, row) => {
    const actual = labelsOf(row);
    tally.add(values, at, actual);
    for (let column = 0; column < columns; column++)
      if (actual[column]) roc.addPositive(column, values[at + column]);
  });
  yield* forEachRow(batches, (values, at, row) => {
    const actual = labelsOf(row);
    for (let column = 0; column < columns; column++)
      if (!actual[column]) roc.addNegative(column, values[at + column]);
  });
  const { rows, hits, predicted, support } = tally;
  const classes = labels.map((label, at) => classScore(label, hits[at], predicted[at], support[at]));
  const commonest = argmaxRow(priors, 0, columns);
  const guessed = priors.flatMap((prior, at) => (prior > 0.5 || at === commonest ? [support[at]] : []));
  const guessLosses = priors.map(
    (prior, at) => -support[at] * Math.log(prior) - (rows - support[at]) * Math.log(1 - prior),
  );
  return {
    task: 'multilabel',
    rows,
    loss: tally.loss,
    microF1: tally.microF1,
    macroF1: mean(classes.map(({ f1 }) => f1)),
    exactMatch: tally.exactRows / rows,
    ...roc.mean,
    classes,
    baseline: {
      loss: mean(guessLosses) / rows,
      microF1: ratio(2 * sum(guessed), guessed.length * rows + sum(support)),
    },
  };
}

class Tally {
  readonly hits: number[];
  readonly predicted: number[];
  readonly support: number[];
  rows = 0;
  exactRows = 0;
  readonly #columns: number;
  #loss = 0;
  #weight = 0;

  constructor(columns: number, labels: number) {
    this.#columns = columns;
    [this.hits, this.predicted, this.support] = [0, 0, 0].map(() => new Array<number>(labels).fill(0));
  }

  add(values: Float32Array, at: number, actual: ArrayLike<number>, weight = 1): void {
    let exact = true;
    for (let column = 0; column < actual.length; column++) {
      const label = actual[column];
      let choice = 0;
      if (column < this.#columns) {
        const logit = values[at + column];
        this.#loss += weight * (Math.max(logit, 0) - logit * label + Math.log1p(Math.exp(-Math.abs(logit))));
        choice = Number(logit > 0);
      }
      this.hits[column] += choice * label;
      this.predicted[column] += choice;
      this.support[column] += label;
      exact &&= choice === label;
    }
    this.rows++;
    this.#weight += weight;
    if (exact) this.exactRows++;
  }

  get loss(): number {
    return ratio(this.#loss, this.#weight * this.#columns);
  }

  get microF1(): number {
    return ratio(2 * sum(this.hits), sum(this.predicted) + sum(this.support));
  }
}
