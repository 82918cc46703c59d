import type { Backend, Executable } from '../backends/backend.js';
import { type BackendName, chooseImmediateBackend } from '../backends/choose.js';
import { DataError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import { isVariable } from '../graph/leaves.js';
import { type Clock, inOrder } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

export interface RunOptions {
  /** Default: the fastest on the CPU. A GPU only trains: prediction is synchronous, so it stays on the CPU. */
  readonly backend?: BackendName | Backend;
  /** At most this many. Results do not depend on it. */
  readonly threads?: number;
}

export const STILL: Clock = { seed: 0, step: 0, learningRate: 0 };
const MAX_BATCH_ROWS = 256;
/** Keeps a batch of very wide rows to a few megabytes. */
export const MAX_BATCH_VALUES = 2 ** 22;

/** Runs a graph from the input `x` to one output row for each input row. */
export class Predictor {
  readonly backend: Backend;
  readonly #output: Tensor;
  readonly #tensors: Tensor[];
  readonly #inputs: number;
  readonly #batchSize: number;
  readonly #executable: Executable;

  constructor(output: Tensor, options: RunOptions = {}) {
    this.#output = output;
    this.#tensors = inOrder([output]);
    this.#inputs = this.#tensors.find(({ node }) => node.op === 'input')?.columns ?? 0;
    const widest = Math.max(...this.#tensors.map(({ columns }) => columns));
    this.#batchSize = Math.min(MAX_BATCH_ROWS, Math.ceil(MAX_BATCH_VALUES / widest));
    this.backend = chooseImmediateBackend(options.backend);
    this.#executable = this.backend.compile(
      { outputs: [output], updates: new Map() },
      { threads: options.threads },
    );
  }

  /** The outputs for all rows of `x`, or for the listed ones, row by row. `x` has passed `toMatrix`. */
  predict(x: Matrix, order?: Uint32Array): Float32Array {
    if (x.columns !== this.#inputs && x.rows > 0) {
      throw new DataError(`The rows have ${x.columns} values each, but the model takes ${this.#inputs}.`);
    }
    const data = { x };
    const count = order?.length ?? x.rows;
    const { columns } = this.#output;
    const results = new Float32Array(count * columns);
    for (let start = 0; start < count; start += this.#batchSize) {
      this.#executable.run({ data, order, start, rows: Math.min(this.#batchSize, count - start) }, STILL);
      this.#executable.read(this.#output, start === 0 ? results : results.subarray(start * columns));
    }
    return results;
  }

  /** Takes up the values that the graph's variables hold now. */
  refresh(): void {
    for (const value of this.#tensors.filter(isVariable)) this.#executable.write(value, value.node.values);
  }

  /** Lets threads go now, rather than when they have been idle for a while. */
  release(): void {
    this.#executable.release();
  }
}
