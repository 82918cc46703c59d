import type { Backend, Batch, Executable } from '../backends/backend.js';
import { type BackendName, chooseImmediateBackend } from '../backends/choose.js';
import { DataError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import { isVariable } from '../graph/leaves.js';
import { BATCH, type Clock, topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

export interface RunOptions {
  /** Default: the fastest on the CPU. A GPU only trains: prediction is synchronous, so it stays on the CPU. */
  readonly backend?: BackendName | Backend;
  /** At most this many. Results do not depend on it. */
  readonly threads?: number;
}

/** May be called while other threads compute, with the results so far and the rows that they cover. */
export type OnResults = (results: Float32Array, rows: number) => void;

export const STILL: Clock = { seed: 0, step: 0, learningRate: 0 };
const MAX_BATCH_ROWS = 512;
/** Keeps a batch of very wide rows to a few megabytes. */
export const MAX_BATCH_VALUES = 2 ** 22;
/** The same for all the tensors of a batch together, in a graph that has very many. */
const MAX_GRAPH_VALUES = 2 ** 25;

/** The same output, but NaN in each row whose input holds NaN or infinity, which an activation could hide. */
export function spoiledByBadRows(output: Tensor): Tensor {
  const x = inputOf(output);
  return x ? output.add(x.mul(0).sum('row')) : output;
}

function inputOf(output: Tensor): Tensor | undefined {
  return topologicalSort([output]).find(({ node }) => node.op === 'input');
}

/** Runs a graph from the input `x` to one output row for each input row. */
export class Predictor {
  readonly backend: Backend;
  readonly #output: Tensor;
  readonly #tensors: Tensor[];
  readonly #inputs: number;
  readonly #batchSize: number;
  readonly #executable: Executable;
  readonly #promised: string | undefined;

  constructor(output: Tensor, options: RunOptions = {}) {
    this.#output = output;
    this.#tensors = topologicalSort([output]);
    this.#inputs = inputOf(output)?.columns ?? 0;
    const widest = Math.max(...this.#tensors.map(({ columns }) => columns));
    const perRow = this.#tensors.reduce((sum, { rows, columns }) => sum + (rows === BATCH ? columns : 0), 0);
    this.#batchSize = Math.ceil(
      Math.min(MAX_BATCH_ROWS, MAX_BATCH_VALUES / widest, MAX_GRAPH_VALUES / perRow),
    );
    this.backend = chooseImmediateBackend(options.backend);
    this.#promised = this.backend.limitation;
    this.#executable = this.backend.compile(
      { outputs: [output], updates: new Map() },
      { threads: options.threads },
    );
  }

  /** The outputs for all rows of `x`, or for the listed ones, row by row. `x` has passed `toMatrix`. */
  predict(x: Matrix, order?: Uint32Array, progress?: OnResults): Float32Array {
    if (x.columns !== this.#inputs && x.rows > 0) {
      throw new DataError(`The rows have ${x.columns} values each, but the model takes ${this.#inputs}.`);
    }
    const data = { x };
    const count = order?.length ?? x.rows;
    const { columns } = this.#output;
    const results = new Float32Array(count * columns);
    const batchAt = (start: number): Batch | undefined =>
      start < count ? { data, order, start, rows: Math.min(this.#batchSize, count - start) } : undefined;
    for (let batch = batchAt(0); batch; ) {
      const { start, rows } = batch;
      const next = batchAt(start + rows);
      this.#executable.run(
        batch,
        STILL,
        count > rows ? { next, work: () => progress?.(results, start) } : undefined,
      );
      this.#executable.read(this.#output, start === 0 ? results : results.subarray(start * columns));
      batch = next;
    }
    return results;
  }

  /** Why its predictions have turned out slower than the backend promised, if they have. */
  get slowdown(): string | undefined {
    const { limitation } = this.backend;
    return limitation === this.#promised ? undefined : limitation;
  }

  /** Compiles for these rows in steps, which a first `predict` would do all at once. */
  *prepare(x: Matrix, order: Uint32Array): Steps<void> {
    const rows = Math.min(this.#batchSize, order.length);
    if (rows > 0) yield* this.#executable.prepare?.({ data: { x }, order, start: 0, rows }) ?? [];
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
