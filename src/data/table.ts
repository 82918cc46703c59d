import type { Matrix } from '../core/matrix.js';

/** Numbers in float64. NaN marks a missing cell. */
export interface NumberColumn {
  readonly kind: 'numbers';
  readonly name: string;
  readonly values: Float64Array;
}

/** Text, with each distinct value stored once. The code -1 marks a missing cell. */
export interface StringColumn {
  readonly kind: 'strings';
  readonly name: string;
  readonly codes: Int32Array;
  readonly dictionary: readonly string[];
}

/** Pixels run by row, then column, then channel, from 0 to 255. */
export interface ImageShape {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
}

/** One vector a row: an embedding, an image, or a whole matrix. */
export interface VectorColumn {
  readonly kind: 'vectors';
  readonly name: string;
  readonly values: Matrix;
  readonly image?: ImageShape;
}

export type Column = NumberColumn | StringColumn | VectorColumn;

/** What every reader gives. A labelled matrix is a vector column `x` beside a column `y`. */
export interface Table {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** The file that errors name. */
  readonly source?: string;
}
