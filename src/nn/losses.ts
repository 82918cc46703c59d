import { checkChoice, checkFraction, checkOptionNames } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { scalar, select, type Tensor } from '../graph/tensor.js';
import { softplus } from './activations.js';
import { checkSameShape, type Labels, labelRows } from './labels.js';
import { logSoftmax, squashedFrom } from './softmax.js';

export interface LossOptions {
  /** Over the rows. Default: 'mean'. 'none' gives a column with each row's loss. */
  readonly reduction?: 'mean' | 'sum' | 'none';
}

/**
 * Training asks for `reduction: 'none'`, so that it can weight rows; a single value is taken as the mean.
 * In classification, `target` is one-hot rows.
 */
export type Loss = (output: Tensor, target: Tensor, options: LossOptions) => Tensor;

/** -Σ_j y_j ln softmax(z)_j, from logits. */
export function softmaxCrossEntropy(logits: Tensor, labels: Labels, options: LossOptions = {}): Tensor {
  refuseProbabilities(logits, 'softmaxCrossEntropy');
  return reduce(negativeLikelihood(logSoftmax(logits), labelRows(labels, logits)), options);
}

/** -Σ_j y_j ln p_j, from probabilities. Given a softmax, it works from the logits, and stays finite. */
export function crossEntropy(probabilities: Tensor, labels: Labels, options: LossOptions = {}): Tensor {
  const y = labelRows(labels, probabilities);
  const source = squashedFrom(probabilities);
  const logs = source?.by === 'softmax' ? logSoftmax(source.logits) : logWhereWeighted(probabilities, y);
  return reduce(negativeLikelihood(logs, y), options);
}

/** The mean over columns of ln(1 + e^z) - y z: binary cross-entropy from logits. */
export function sigmoidCrossEntropy(logits: Tensor, targets: Tensor, options: LossOptions = {}): Tensor {
  refuseProbabilities(logits, 'sigmoidCrossEntropy');
  checkSameShape(logits, targets);
  return reduce(softplus(logits).sub(targets.mul(logits)).mean('row'), options);
}

/** The mean over columns of -(y ln a + (1 - y) ln(1 - a)). Given a sigmoid, it works from the logits. */
export function binaryCrossEntropy(
  probabilities: Tensor,
  targets: Tensor,
  options: LossOptions = {},
): Tensor {
  const source = squashedFrom(probabilities);
  if (source?.by === 'sigmoid') return sigmoidCrossEntropy(source.logits, targets, options);
  checkSameShape(probabilities, targets);
  const term = (a: Tensor, y: Tensor): Tensor => y.mul(logWhereWeighted(a, y));
  const both = term(probabilities, targets).add(term(scalar(1).sub(probabilities), scalar(1).sub(targets)));
  return reduce(both.mean('row').neg(), options);
}

/** The mean over columns of (y - a)². */
export function meanSquaredError(outputs: Tensor, targets: Tensor, options: LossOptions = {}): Tensor {
  checkSameShape(outputs, targets);
  return reduce(outputs.sub(targets).square().mean('row'), options);
}

/** The mean over columns of |y - a|. It is least at the median, so outliers pull less than in a squared error. */
export function meanAbsoluteError(outputs: Tensor, targets: Tensor, options: LossOptions = {}): Tensor {
  checkSameShape(outputs, targets);
  return reduce(outputs.sub(targets).abs().mean('row'), options);
}

/** Label smoothing: moves `amount` of each one-hot row evenly onto all classes, then applies `loss`. */
export function withLabelSmoothing(loss: Loss, amount: number): Loss {
  checkFraction('Label smoothing', amount);
  return (output, target, options) =>
    loss(output, target.mul(1 - amount).add(amount / target.columns), options);
}

function negativeLikelihood(logProbabilities: Tensor, y: Tensor): Tensor {
  return y.mul(logProbabilities).sum('row').neg();
}

/** Makes 0 ln 0 count as 0, in the value and in the gradient. */
function logWhereWeighted(probabilities: Tensor, weights: Tensor): Tensor {
  return select(weights, probabilities, 1).log();
}

function reduce(rowLosses: Tensor, options: LossOptions): Tensor {
  checkOptionNames('a loss', options, ['reduction']);
  const { reduction = 'mean' } = options;
  checkChoice('reduction', reduction, ['mean', 'sum', 'none']);
  return reduction === 'none' ? rowLosses : rowLosses[reduction]();
}

function refuseProbabilities(logits: Tensor, loss: string): void {
  const by = squashedFrom(logits)?.by;
  if (!by) return;
  const onProbabilities = by === 'softmax' ? 'crossEntropy' : 'binaryCrossEntropy';
  throw new UsageError(
    `${loss} expects logits, but was given the output of ${by}. Squashing twice trains badly: ` +
      `remove the ${by}, or use ${onProbabilities}, which takes probabilities.`,
  );
}
