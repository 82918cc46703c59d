import type { Backend, Dataset } from '../backends/backend.js';
import { input } from '../graph/leaves.js';
import type { Tensor } from '../graph/tensor.js';
import { STILL } from './predictor.js';

/** A rough estimate serves as well as an exact one. */
const SAMPLE_ROWS = 4096;
/** Keeps the factor well defined, given the rounding of float32 moments. */
const LEAST_RIDGE = 1e-5;

/**
 * A change of coordinates in which a linear model's loss is nearly round, however its inputs are scaled or
 * correlated, so that L-BFGS needs far fewer steps. With L Lᵀ the inputs' second moments, the point is Lᵀ W.
 * Matrices have a row for each input, and then one for the bias. Each method works in place.
 */
export class Whitening {
  readonly #size: number;
  readonly #lower: Float64Array;
  readonly #upper: Float64Array;

  /** `inputs` maps a batch to what the weights multiply. `ridge` is added to each input's own moment. */
  static async measure(
    backend: Backend,
    { x }: Dataset,
    rows: Uint32Array,
    inputs: (x: Tensor) => Tensor,
    ridge: number,
  ): Promise<Whitening> {
    const count = Math.min(rows.length, SAMPLE_ROWS);
    const order = Uint32Array.from(
      { length: count },
      (_, at) => rows[Math.floor((at * rows.length) / count)],
    );
    const scaled = inputs(input('x', x.columns));
    const outputs = [scaled.matmulTransposed(scaled).div(count), scaled.mean('column')];
    const executable = backend.compile({ outputs, updates: new Map() }, { threads: 1 });
    executable.run({ data: { x }, order, start: 0, rows: count }, STILL);
    await executable.settle();
    const [products, means] = outputs.map((output) => {
      const values = new Float32Array(output.rows * output.columns);
      executable.read(output, values);
      return values;
    });
    executable.release();
    const width = x.columns;
    return new Whitening(width + 1, (row, column) => {
      if (row === width) return column === width ? 1 + LEAST_RIDGE : means[column];
      const product = products[row * width + column];
      return row === column ? product * (1 + LEAST_RIDGE) + ridge : product;
    });
  }

  /** Cholesky's factorisation. */
  private constructor(size: number, moment: (row: number, column: number) => number) {
    const [lower, upper] = [new Float64Array(size * size), new Float64Array(size * size)];
    for (let row = 0; row < size; row++) {
      for (let column = 0; column <= row; column++) {
        const own = moment(row, column);
        const rest = own - dotOfRuns(lower, row * size, lower, column * size, column);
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
        column[row] = (column[row] - dotOfRuns(upper, at + 1, column, row + 1, size - row - 1)) / upper[at];
    });
  }

  /** From the gradient by the weights to that by the point: solves L G = gradient. */
  toGradient(gradient: Float32Array): void {
    const [size, lower] = [this.#size, this.#lower];
    this.#byColumn(gradient, (column) => {
      for (let row = 0; row < size; row++)
        column[row] = (column[row] - dotOfRuns(lower, row * size, column, 0, row)) / lower[row * size + row];
    });
  }

  toPoint(weights: Float32Array): void {
    const size = this.#size;
    this.#byColumn(weights, (column) => {
      for (let row = 0; row < size; row++)
        column[row] = dotOfRuns(this.#upper, row * size + row, column, row, size - row);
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

function dotOfRuns(a: Float64Array, from: number, b: Float64Array, at: number, length: number): number {
  let [even, odd] = [0, length % 2 === 1 ? a[from] * b[at] : 0];
  for (let term = length % 2; term < length; term += 2) {
    even += a[from + term] * b[at + term];
    odd += a[from + term + 1] * b[at + term + 1];
  }
  return even + odd;
}
