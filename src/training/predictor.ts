import type { Backend } from '../backends/backend.js';
import { type BackendName, chooseImmediateBackend } from '../backends/choose.js';
import { DataError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import { BATCH, topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import { ForwardPass, largestBatch, type OnResults } from './forward-pass.js';

export interface RunOptions {
  /** Default: the fastest on the CPU. A GPU only trains: prediction is synchronous, so it stays on the CPU. */
  readonly backend?: BackendName | Backend;
  /** At most this many. Results do not depend on it. */
  readonly threads?: number;
}

const MAX_BATCH_ROWS = 512;
/** Limits all the tensors of a batch together, in a graph that has very many. */
const MAX_GRAPH_VALUES = 2 ** 25;

/** The same output, but NaN in each row whose input holds NaN or infinity, which an activation could hide. */
export function propagateNonFinite(output: Tensor): Tensor {
  const x = inputOf(output);
  return x ? output.add(x.mul(0).sum('row')) : output;
}

function inputOf(output: Tensor): Tensor | undefined {
  return topologicalSort([output]).find(({ node }) => node.op === 'input');
}

/** Runs a graph from the input `x` to one output row for each input row. */
export class Predictor {
  readonly backend: Backend;
  readonly #inputs: number;
  readonly #pass: ForwardPass;
  readonly #promised: string | undefined;

  constructor(output: Tensor, options: RunOptions = {}) {
    this.#inputs = inputOf(output)?.columns ?? 0;
    const perRow = topologicalSort([output]).reduce(
      (sum, { rows, columns }) => sum + (rows === BATCH ? columns : 0),
      0,
    );
    const batchSize = Math.min(MAX_BATCH_ROWS, largestBatch(output), Math.ceil(MAX_GRAPH_VALUES / perRow));
    this.backend = chooseImmediateBackend(options.backend);
    this.#promised = this.backend.limitation;
    this.#pass = new ForwardPass(output, this.backend, batchSize, options.threads);
  }

  /** The outputs for all rows of `x`, or for the listed ones, row by row. `x` has passed `toMatrix`. */
  predict(x: Matrix, order?: Uint32Array, onResults?: OnResults): Float32Array {
    if (x.columns !== this.#inputs && x.rows > 0) {
      throw new DataError(`The rows have ${x.columns} values each, but the model takes ${this.#inputs}.`);
    }
    return this.#pass.run({ x }, order, onResults);
  }

  /** Why its predictions have turned out slower than the backend promised, if they have. */
  get slowdown(): string | undefined {
    const { limitation } = this.backend;
    return limitation === this.#promised ? undefined : limitation;
  }

  /** Compiles for these rows in steps, which a first `predict` would do all at once. */
  prepare(x: Matrix, order: Uint32Array): Steps<void> {
    return this.#pass.prepare({ x }, order);
  }

  /** Takes up the values that the graph's variables hold now. */
  refresh(): void {
    this.#pass.refresh();
  }

  /** Lets threads go now, rather than when they have been idle for a while. */
  release(): void {
    this.#pass.release();
  }
}
