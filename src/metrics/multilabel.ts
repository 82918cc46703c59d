import type { Logits } from './classification.js';
import type { Label, MultilabelEvaluation } from './evaluation.js';
import { argmaxRow } from './probabilities.js';
import { classScore, mean, meanRocAuc, ratio, sum } from './scores.js';

interface Tally {
  readonly hits: number[];
  readonly predicted: number[];
  readonly support: number[];
  readonly exactRows: number;
  readonly loss: number;
}

/**
 * Binary cross-entropy and micro F1. `actual` holds a row of 0s and 1s for each row of logits; any further
 * columns are labels that the model has never seen, and so never predicts.
 */
export function scoreMultilabel(
  logits: Logits,
  actual: ArrayLike<number>,
  weights?: ArrayLike<number>,
): { loss: number; microF1: number } {
  const counts = tally(logits, actual, weights);
  return { loss: counts.loss, microF1: microF1(counts) };
}

/** `labels` names every column of `actual`; `priors` are the shares of training rows with each label. */
export function evaluateMultilabel(
  logits: Logits,
  actual: ArrayLike<number>,
  labels: readonly Label[],
  priors: readonly number[],
): Omit<MultilabelEvaluation, 'notes'> {
  const { rows, columns } = logits;
  const counts = tally(logits, actual);
  const { hits, predicted, support } = counts;
  const classes = labels.map((label, at) => classScore(label, hits[at], predicted[at], support[at]));
  const rocAuc = meanRocAuc(
    logits.values,
    columns,
    (row, column) => actual[row * labels.length + column] === 1,
  );
  const commonest = argmaxRow(priors, 0, columns);
  const guessed = priors.flatMap((prior, at) => (prior > 0.5 || at === commonest ? [support[at]] : []));
  const guessLosses = priors.map(
    (prior, at) => -support[at] * Math.log(prior) - (rows - support[at]) * Math.log(1 - prior),
  );
  return {
    task: 'multilabel',
    rows,
    loss: counts.loss,
    microF1: microF1(counts),
    macroF1: mean(classes.map(({ f1 }) => f1)),
    exactMatch: counts.exactRows / rows,
    ...(rocAuc === undefined ? {} : { rocAuc }),
    classes,
    baseline: {
      loss: mean(guessLosses) / rows,
      microF1: ratio(2 * sum(guessed), guessed.length * rows + sum(support)),
    },
  };
}

function microF1({ hits, predicted, support }: Tally): number {
  return ratio(2 * sum(hits), sum(predicted) + sum(support));
}

function tally(
  { rows, columns, values }: Logits,
  actual: ArrayLike<number>,
  weights?: ArrayLike<number>,
): Tally {
  const width = actual.length / rows;
  const [hits, predicted, support] = [0, 0, 0].map(() => new Array<number>(width).fill(0));
  let [exactRows, loss, weight] = [0, 0, 0];
  for (let row = 0; row < rows; row++) {
    const rowWeight = weights ? weights[row] : 1;
    let exact = true;
    for (let column = 0; column < width; column++) {
      const truth = actual[row * width + column];
      let choice = 0;
      if (column < columns) {
        const logit = values[row * columns + column];
        loss += rowWeight * (Math.max(logit, 0) - logit * truth + Math.log1p(Math.exp(-Math.abs(logit))));
        choice = Number(logit > 0);
      }
      hits[column] += choice * truth;
      predicted[column] += choice;
      support[column] += truth;
      exact &&= choice === truth;
    }
    weight += rowWeight;
    if (exact) exactRows++;
  }
  return { hits, predicted, support, exactRows, loss: ratio(loss, weight * columns) };
}
