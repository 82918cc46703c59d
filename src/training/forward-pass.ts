import type { Backend, Batch, Executable, InputMatrices } from '../backends/backend.js';
import type { Steps } from '../core/steps.js';
import { isVariable } from '../graph/leaves.js';
import { topologicalSort, ZERO_CLOCK } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

/** May be called while other threads compute, with the results so far and the rows that they cover. */
export type OnResults = (results: Float32Array, rows: number) => void;

/** Keeps a batch of very wide rows to a few megabytes. */
const MAX_BATCH_VALUES = 2 ** 22;

/** The most rows that a batch of this graph should have, given its widest tensor. */
export function largestBatch(output: Tensor): number {
  return Math.ceil(MAX_BATCH_VALUES / Math.max(...topologicalSort([output]).map(({ columns }) => columns)));
}

/** A compiled graph that gives one output row for each input row, run over any number of rows in batches. */
export class ForwardPass {
  readonly #output: Tensor;
  readonly #batchSize: number;
  readonly #executable: Executable;

  constructor(output: Tensor, backend: Backend, batchSize: number, threads?: number) {
    this.#output = output;
    this.#batchSize = batchSize;
    this.#executable = backend.compile({ outputs: [output], updates: new Map() }, { threads });
  }

  /** The outputs for all rows of `data`, or for the listed ones, row by row. The backend must not be queued. */
  run(data: InputMatrices, order?: Uint32Array, onResults?: OnResults): Float32Array {
    const results = new Float32Array((order?.length ?? data.x.rows) * this.#output.columns);
    for (let batch = this.#batchAt(data, order, 0); batch; ) {
      const next = this.#submit(batch, results, onResults);
      this.#read(batch, results);
      batch = next;
    }
    return results;
  }

  /** Like `run`, but waits for each batch. One generator for both would slow a small model's single row by a third. */
  async runQueued(data: InputMatrices, order: Uint32Array): Promise<Float32Array> {
    const results = new Float32Array(order.length * this.#output.columns);
    for (let batch = this.#batchAt(data, order, 0); batch; ) {
      const next = this.#submit(batch, results);
      await this.#executable.settle();
      this.#read(batch, results);
      batch = next;
    }
    return results;
  }

  /** Compiles for these rows in steps, which a first run would do all at once. */
  *prepare(data: InputMatrices, order: Uint32Array): Steps<void> {
    const batch = this.#batchAt(data, order, 0);
    if (batch) yield* this.#executable.prepare?.(batch) ?? [];
  }

  /** Takes up the values that the graph's variables hold now. */
  refresh(): void {
    for (const value of topologicalSort([this.#output]).filter(isVariable))
      this.#executable.write(value, value.node.values);
  }

  release(): void {
    this.#executable.release();
  }

  /** Runs `batch`, and returns the next one, which the backend may already have fetched. */
  #submit(batch: Batch, results: Float32Array, onResults?: OnResults): Batch | undefined {
    const { data, order, start, rows } = batch;
    const next = this.#batchAt(data, order, start + rows);
    const isOnlyBatch = start === 0 && !next;
    this.#executable.run(
      batch,
      ZERO_CLOCK,
      isOnlyBatch ? undefined : { next, work: () => onResults?.(results, start) },
    );
    return next;
  }

  #read({ start }: Batch, results: Float32Array): void {
    this.#executable.read(
      this.#output,
      start === 0 ? results : results.subarray(start * this.#output.columns),
    );
  }

  #batchAt(data: InputMatrices, order: Uint32Array | undefined, start: number): Batch | undefined {
    const rows = Math.min(this.#batchSize, (order?.length ?? data.x.rows) - start);
    return rows > 0 ? { data, order, start, rows } : undefined;
  }
}
