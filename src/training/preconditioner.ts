import type { Backend, InputMatrices } from '../backends/backend.js';
import { isSparse, type SparseMatrix } from '../core/matrix.js';
import { input } from '../graph/leaves.js';
import { ZERO_CLOCK } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

/** A rough estimate serves as well as an exact one. */
const SAMPLE_ROWS = 4096;
/** Keeps the factor well defined, given the rounding of float32 moments. */
const LEAST_RIDGE = 1e-5;

/** Whitening takes width² a step in plain JavaScript. It pays while that is little, or little beside the rows. */
const WHITENED = { always: 128, widest: 1024, rowsPerInput: 8 };

/**
 * A linear change of variables that improves the conditioning of a linear model's loss, so that L-BFGS needs far fewer steps.
 * Matrices have a row for each input, and then one for the bias. Each method works in place.
 */
export interface Preconditioner {
  toWeights(point: Float32Array): void;
  toPoint(weights: Float32Array): void;
  /** From the gradient by the weights to that by the point. */
  toGradient(gradient: Float32Array): void;
}

/** `inputs` maps a batch to what the weights multiply. `ridge` is added to each input's own second moment. */
export async function choosePreconditioner(
  backend: Backend,
  { x }: InputMatrices,
  rows: Uint32Array,
  inputs: (x: Tensor) => Tensor,
  ridge: number,
): Promise<Preconditioner | undefined> {
  const count = Math.min(rows.length, SAMPLE_ROWS);
  const order = Uint32Array.from({ length: count }, (_, at) => rows[Math.floor((at * rows.length) / count)]);
  const width = x.columns;
  const affordable = Math.max(WHITENED.always, rows.length / WHITENED.rowsPerInput);
  if (width > Math.min(affordable, WHITENED.widest, rows.length / 2))
    return isSparse(x) ? standardising(x, order, ridge) : undefined;
  const scaled = inputs(input('x', width));
  const outputs = [scaled.matmulTransposed(scaled).div(count), scaled.mean('column')];
  const executable = backend.compile({ outputs, updates: new Map() }, { threads: 1 });
  executable.run({ data: { x }, order, start: 0, rows: count }, ZERO_CLOCK);
  await executable.settle();
  const [products, means] = outputs.map((output) => {
    const values = new Float32Array(output.rows * output.columns);
    executable.read(output, values);
    return values;
  });
  executable.release();
  return new Whitening(width + 1, (row, column) => {
    if (row === width) return column === width ? 1 + LEAST_RIDGE : means[column];
    const product = products[row * width + column];
    return row === column ? product * (1 + LEAST_RIDGE) + ridge : product;
  });
}

/** As if each input were centred and scaled, while the rows stay sparse. */
function standardising(
  { columns, offsets, indices, values }: SparseMatrix,
  rows: Uint32Array,
  ridge: number,
): Preconditioner {
  const [means, squares] = [new Float64Array(columns), new Float64Array(columns)];
  for (const row of rows) {
    for (let entry = offsets[row]; entry < offsets[row + 1]; entry++) {
      means[indices[entry]] += values[entry] / rows.length;
      squares[indices[entry]] += values[entry] ** 2 / rows.length;
    }
  }
  const scales = squares.map(
    (square, at) => 1 / Math.sqrt(Math.max(square - means[at] ** 2, LEAST_RIDGE * square) + ridge || 1),
  );
  /** Each input's row `w` and the bias row `b` become `own w + fromBias b` and `b + toBias w`. */
  const mix = (
    matrix: Float32Array,
    factors: (input: number) => [own: number, fromBias: number, toBias: number],
  ): void => {
    const width = matrix.length / (columns + 1);
    const bias = matrix.subarray(columns * width);
    const sums = Float64Array.from(bias);
    for (let row = 0, at = 0; row < columns; row++) {
      const [own, fromBias, toBias] = factors(row);
      for (let column = 0; column < width; column++, at++) {
        sums[column] += toBias * matrix[at];
        matrix[at] = own * matrix[at] + fromBias * bias[column];
      }
    }
    bias.set(sums);
  };
  return {
    toWeights: (point) => mix(point, (at) => [scales[at], 0, -means[at] * scales[at]]),
    toPoint: (weights) => mix(weights, (at) => [1 / scales[at], 0, means[at]]),
    toGradient: (gradient) => mix(gradient, (at) => [scales[at], -means[at] * scales[at], 0]),
  };
}

/** Undoes correlations too. With L Lᵀ the inputs' second moments, the point is Lᵀ W. */
class Whitening implements Preconditioner {
  readonly #size: number;
  readonly #lower: Float64Array;
  readonly #upper: Float64Array;

  /** Cholesky's factorisation. */
  constructor(size: number, moment: (row: number, column: number) => number) {
    const [lower, upper] = [new Float64Array(size * size), new Float64Array(size * size)];
    for (let row = 0; row < size; row++) {
      for (let column = 0; column <= row; column++) {
        const own = moment(row, column);
        const rest = own - dotOfRanges(lower, row * size, lower, column * size, column);
        const entry =
          column < row
            ? rest / lower[column * size + column]
            : Math.sqrt(Math.max(rest, LEAST_RIDGE * own)) || 1;
        lower[row * size + column] = upper[column * size + row] = entry;
      }
    }
    [this.#size, this.#lower, this.#upper] = [size, lower, upper];
  }

  /** Solves Lᵀ W = point. */
  toWeights(point: Float32Array): void {
    const [size, upper] = [this.#size, this.#upper];
    this.#byColumn(point, (column) => {
      for (let row = size - 1, at = size * size - 1; row >= 0; row--, at -= size + 1)
        column[row] = (column[row] - dotOfRanges(upper, at + 1, column, row + 1, size - row - 1)) / upper[at];
    });
  }

  /** Solves L G = gradient. */
  toGradient(gradient: Float32Array): void {
    const [size, lower] = [this.#size, this.#lower];
    this.#byColumn(gradient, (column) => {
      for (let row = 0; row < size; row++)
        column[row] =
          (column[row] - dotOfRanges(lower, row * size, column, 0, row)) / lower[row * size + row];
    });
  }

  toPoint(weights: Float32Array): void {
    const size = this.#size;
    this.#byColumn(weights, (column) => {
      for (let row = 0; row < size; row++)
        column[row] = dotOfRanges(this.#upper, row * size + row, column, row, size - row);
    });
  }

  #byColumn(matrix: Float32Array, change: (column: Float64Array) => void): void {
    const column = new Float64Array(this.#size);
    const width = matrix.length / column.length;
    for (let at = 0; at < width; at++) {
      for (let row = 0; row < column.length; row++) column[row] = matrix[row * width + at];
      change(column);
      for (let row = 0; row < column.length; row++) matrix[row * width + at] = column[row];
    }
  }
}

function dotOfRanges(a: Float64Array, from: number, b: Float64Array, at: number, length: number): number {
  let [even, odd] = [0, length % 2 === 1 ? a[from] * b[at] : 0];
  for (let term = length % 2; term < length; term += 2) {
    even += a[from + term] * b[at + term];
    odd += a[from + term + 1] * b[at + term + 1];
  }
  return even + odd;
}
