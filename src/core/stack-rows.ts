import { type DenseMatrix, isSparse, type Matrix, type SparseMatrix } from './matrix.js';

/** The rows of `top` and then those of `bottom`, which is as wide. The result is sparse if either is. */
export function stackRows(top: DenseMatrix, bottom: DenseMatrix): DenseMatrix;
export function stackRows(top: Matrix, bottom: Matrix): Matrix;
export function stackRows(top: Matrix, bottom: Matrix): Matrix {
  const shape = { rows: top.rows + bottom.rows, columns: top.columns };
  if (!isSparse(top) && !isSparse(bottom)) {
    const areBytes = top.values instanceof Uint8Array && bottom.values instanceof Uint8Array;
    return {
      ...shape,
      values: joined<DenseMatrix['values']>(areBytes ? Uint8Array : Float32Array, top.values, bottom.values),
    };
  }
  const [first, second] = [top, bottom].map(toSparse);
  const entries = first.values.length;
  return {
    ...shape,
    offsets: joined(
      Uint32Array,
      first.offsets,
      second.offsets.subarray(1).map((offset) => entries + offset),
    ),
    indices: joined(Uint32Array, first.indices, second.indices),
    values: joined(Float32Array, first.values, second.values),
  };
}

function toSparse(matrix: Matrix): SparseMatrix {
  if (isSparse(matrix)) {
    const end = matrix.offsets[matrix.rows];
    return { ...matrix, indices: matrix.indices.subarray(0, end), values: matrix.values.subarray(0, end) };
  }
  const { rows, columns } = matrix;
  const values = Float32Array.from(matrix.values.filter(Boolean));
  const [offsets, indices] = [new Uint32Array(rows + 1), new Uint32Array(values.length)];
  for (let row = 0, entry = 0; row < rows; offsets[++row] = entry) {
    for (let column = 0; column < columns; column++)
      if (matrix.values[row * columns + column]) indices[entry++] = column;
  }
  return { rows, columns, offsets, indices, values };
}

function joined<Result extends Float32Array | Uint32Array | Uint8Array>(
  Type: new (length: number) => Result,
  first: ArrayLike<number>,
  second: ArrayLike<number>,
): Result {
  const result = new Type(first.length + second.length);
  result.set(first);
  result.set(second, first.length);
  return result;
}
