import type { InputMatrices } from '../backends/backend.js';
import { DataError } from '../core/errors.js';
import { isSparse, type Matrix, type MatrixLike, toMatrix } from '../core/matrix.js';
import { checkClassIndices } from '../nn/labels.js';

/** Rows to learn from. `y` and `weights` may be flat lists, with a number for each row. */
export interface Examples {
  readonly x: MatrixLike;
  readonly y: MatrixLike | ArrayLike<number>;
  /** Multiplies each row's loss. Keep the mean at 1, so that the learning rate keeps its meaning. */
  readonly weights?: MatrixLike | ArrayLike<number>;
  /** Each row's fold, for a loss that leaves folds out. */
  readonly folds?: MatrixLike | ArrayLike<number>;
}

/** Checks examples, so that every backend gets good data and the same errors come before any kernel runs. */
export function toInputMatrices(examples: Examples, classes?: number): InputMatrices {
  const x = toMatrix(examples.x, 'x');
  if (x.rows === 0 || x.columns === 0) throw new DataError('x is empty; training needs rows with values.');
  const y = alongside(x, examples.y, 'y');
  if (classes !== undefined) checkClassIndices(singleColumn(y, 'y'), classes);
  const inputs = { x, y, ...(examples.folds && { folds: alongside(x, examples.folds, 'folds') }) };
  if (!examples.weights) return inputs;
  const weights = alongside(x, examples.weights, 'weights');
  const negative = singleColumn(weights, 'weights').findIndex((weight) => weight < 0);
  if (negative >= 0) throw new DataError('a weight must be 0 or more.', { row: negative + 1 });
  return { ...inputs, weights };
}

function alongside(x: Matrix, source: MatrixLike | ArrayLike<number>, name: string): Matrix {
  const isFlat = 'length' in source && typeof source[0] === 'number';
  const matrix = isFlat
    ? { ...toMatrix([source as ArrayLike<number>], name), rows: source.length, columns: 1 }
    : toMatrix(source as MatrixLike, name);
  if (matrix.rows !== x.rows) throw new DataError(`x has ${x.rows} rows, but ${name} has ${matrix.rows}.`);
  return matrix;
}

function singleColumn(matrix: Matrix, name: string): Float32Array | Uint8Array {
  if (matrix.columns !== 1 || isSparse(matrix)) throw new DataError(`${name} must hold one number a row.`);
  return matrix.values;
}
