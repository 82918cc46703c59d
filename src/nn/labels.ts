import { checkCount } from '../core/checks.js';
import { DataError, UsageError } from '../core/errors.js';
import { columnIndex, tensor } from '../graph/leaves.js';
import { describeShape, sameShape } from '../graph/primitives.js';
import { Tensor } from '../graph/tensor.js';
import { argmax } from './softmax.js';

/** Class indices, as an array or as one column; or one-hot or soft rows. */
export type Labels = Tensor | ArrayLike<number>;

/** A row for each class index, with 1 in that column and 0 elsewhere. */
export function oneHot(indices: Labels, classes: number): Tensor {
  checkCount('The number of classes', classes);
  const column = toColumn(indices);
  if (column.columns !== 1) {
    throw new UsageError(`oneHot needs one class index a row, not ${describeShape(column)}.`);
  }
  if (column.node.op === 'constant') checkClassIndices(column.node.values, classes);
  return column.equal(columnIndex(classes));
}

/** The share of rows whose highest score, logit or probability is at the right class. */
export function accuracy(scores: Tensor, labels: Labels): Tensor {
  return argmax(scores)
    .equal(argmax(labelRows(labels, scores)))
    .mean();
}

/** Labels in the shape of `scores`. */
export function labelRows(labels: Labels, scores: Tensor): Tensor {
  const given = toColumn(labels);
  const rows = given.columns === 1 ? oneHot(given, scores.columns) : given;
  checkSameShape(scores, rows);
  return rows;
}

/** Broadcasting a target against an output would give a plausible, wrong loss. */
export function checkSameShape(output: Tensor, target: Tensor): void {
  if (sameShape(output, target)) return;
  throw new UsageError(
    `The output is ${describeShape(output)}, but its targets are ${describeShape(target)}. They must match.`,
  );
}

export function checkClassIndices(indices: ArrayLike<number>, classes: number): void {
  for (let row = 0; row < indices.length; row++) {
    const index = indices[row];
    if (Number.isInteger(index) && index >= 0 && index < classes) continue;
    throw new DataError(`label ${index} is not one of the ${classes} classes; use 0 to ${classes - 1}.`, {
      row: row + 1,
    });
  }
}

function toColumn(labels: Labels): Tensor {
  return labels instanceof Tensor ? labels : tensor(Array.from(labels, (label) => [label]));
}
