import { DataError } from './errors.js';

/** Row-major numbers. Bytes stay bytes until a kernel reads them. */
export interface DenseMatrix {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float32Array | Uint8Array;
}

/** Compressed sparse rows: row `r` owns entries `offsets[r]` to `offsets[r + 1]`, by rising index. */
export interface SparseMatrix {
  readonly rows: number;
  readonly columns: number;
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly values: Float32Array;
}

export type Matrix = DenseMatrix | SparseMatrix;

/** A matrix, or its rows as arrays. */
export type MatrixLike = Matrix | readonly ArrayLike<number>[];

export function isSparse(matrix: Matrix): matrix is SparseMatrix {
  return 'offsets' in matrix;
}

/** Checks a user's matrix, and packs it if it came as rows. A flat matrix is not copied. */
export function toMatrix(source: MatrixLike, name = 'the matrix'): Matrix {
  const matrix = toShapedMatrix(source, name);
  checkFinite(matrix, name);
  return matrix;
}

/** The same without the pass over the values, for a matrix that is on its way to `checkFinite`. */
export function toShapedMatrix(source: MatrixLike, name: string): Matrix {
  const matrix = 'values' in source && 'columns' in source ? source : packRows(source, name);
  if (isSparse(matrix)) checkSparseStructure(matrix, name);
  else checkDenseStructure(matrix, name);
  return matrix;
}

/** Writes one row of `matrix`, zeros included, into `target` from position `at`. */
export function copyRow(
  matrix: Matrix,
  row: number,
  target: Float32Array | Float64Array | Uint8Array,
  at: number,
): void {
  const { columns } = matrix;
  if (!isSparse(matrix)) {
    target.set(matrix.values.subarray(row * columns, (row + 1) * columns), at);
    return;
  }
  target.fill(0, at, at + columns);
  for (let entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; entry++) {
    target[at + matrix.indices[entry]] = matrix.values[entry];
  }
}

function packRows(rows: readonly ArrayLike<number>[], name: string): DenseMatrix {
  const columns = rows[0]?.length ?? 0;
  const values = new Float32Array(rows.length * columns);
  for (let row = 0; row < rows.length; row++) {
    const cells = rows[row];
    if (typeof cells !== 'object' || cells?.length !== columns) {
      const found = cells?.length === undefined ? 'is not an array' : `has ${cells.length} values`;
      throw new DataError(`this row of ${name} ${found}; give every row the same number of values.`, {
        row: row + 1,
      });
    }
    // A typed array would turn null, '' and false into 0 in silence.
    const stray = Array.isArray(cells) ? cells.findIndex((cell) => typeof cell !== 'number') : -1;
    if (stray >= 0) throw notFinite(name, cells[stray], row, stray);
    values.set(cells, row * columns);
  }
  return { rows: rows.length, columns, values };
}

function checkDenseStructure({ rows, columns, values }: DenseMatrix, name: string): void {
  if (!(values instanceof Float32Array || values instanceof Uint8Array)) {
    throw new DataError(`the values of ${name} must be a Float32Array or a Uint8Array.`);
  }
  if (!Number.isInteger(rows) || !Number.isInteger(columns) || values.length !== rows * columns) {
    throw new DataError(`${name} has ${values.length} values, which is not ${rows} rows of ${columns}.`);
  }
}

function checkSparseStructure({ rows, columns, offsets, indices, values }: SparseMatrix, name: string): void {
  if (offsets.length !== rows + 1 || offsets[rows] > indices.length || indices.length !== values.length) {
    throw new DataError(`${name} needs ${rows + 1} offsets, and an index and a value for each entry.`);
  }
  for (let row = 0; row < rows; row++) {
    let ordered = offsets[row] <= offsets[row + 1];
    for (let entry = offsets[row], previous = -1; ordered && entry < offsets[row + 1]; entry++) {
      ordered = indices[entry] > previous && indices[entry] < columns;
      previous = indices[entry];
    }
    if (!ordered) {
      throw new DataError(`the indices of ${name} must rise and stay below ${columns}.`, { row: row + 1 });
    }
  }
}

export function checkFinite(matrix: Matrix, name: string): void {
  const cell = firstNonFiniteCell(matrix);
  if (cell) throw notFinite(name, cell.value, cell.row, cell.column);
}

/** The first NaN or infinity, if there is one. Its row and column count from 0. */
export function firstNonFiniteCell(
  matrix: Matrix,
): { value: number; row: number; column: number } | undefined {
  const at = matrix.values instanceof Uint8Array ? -1 : firstNonFinite(matrix.values);
  if (at < 0) return undefined;
  const [row, column] = isSparse(matrix)
    ? [matrix.offsets.findIndex((offset) => offset > at) - 1, matrix.indices[at]]
    : [Math.floor(at / matrix.columns), at % matrix.columns];
  return { value: matrix.values[at], row, column };
}

/** The position of the first NaN or infinity, or -1. */
export function firstNonFinite(values: Float32Array): number {
  // Finite float32s cannot overflow a float64 sum, and summing is three times quicker than testing each.
  return Number.isFinite(sum(values)) ? -1 : values.findIndex((value) => !Number.isFinite(value));
}

function sum(values: Float32Array): number {
  const { length } = values;
  let even = 0;
  let odd = 0;
  let at = 0;
  for (; at + 8 <= length; at += 8) {
    even += values[at] + values[at + 1] + (values[at + 2] + values[at + 3]);
    odd += values[at + 4] + values[at + 5] + (values[at + 6] + values[at + 7]);
  }
  for (; at < length; at++) even += values[at];
  return even + odd;
}

function notFinite(name: string, value: unknown, row: number, column: number): DataError {
  const shown = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return new DataError(`${name} holds ${shown}; replace it with a finite number that fits in float32.`, {
    row: row + 1,
    column: column + 1,
  });
}
