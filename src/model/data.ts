import type { MatrixLike } from '../core/matrix.js';
import type { Table } from '../data/table.js';
import type { Label } from '../metrics/evaluation.js';

/** A label or number for each row; a list of labels for each row; or a matrix of numbers. */
export type Labels = ArrayLike<Label> | readonly (readonly Label[])[] | MatrixLike;

export interface LabelledMatrix<Y extends Labels = Labels> {
  readonly x: MatrixLike;
  readonly y: Y;
}

/** Rows with their targets, in any form that `train` and `evaluate` take. */
export type Data = readonly object[] | LabelledMatrix | Table;
