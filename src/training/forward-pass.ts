import type { Backend, Batch, Executable, InputMatrices } from '../backends/backend.js';
import { runSync, type Steps } from '../core/steps.js';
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
    return runSync(this.#batches(data, order, onResults));
  }

  /** Like `run`, on any backend. */
  async runQueued(data: InputMatrices, order: Uint32Array): Promise<Float32Array> {
    const batches = this.#batches(data, order);
    for (;;) {
      const step = batches.next();
      if (step.done) return step.value;
      await this.#executable.settle();
    }
  }

  /** Compiles for these rows in steps, which a first run would do all at once. */
  *prepare(data: InputMatrices, order: Uint32Array): Steps<void> {
    const rows = Math.min(this.#batchSize, order.length);
    if (rows > 0) yield* this.#executable.prepare?.({ data, order, start: 0, rows }) ?? [];
  }

  /** Takes up the values that the graph's variables hold now. */
  refresh(): void {
    for (const value of topologicalSort([this.#output]).filter(isVariable))
      this.#executable.write(value, value.node.values);
  }

  release(): void {
    this.#executable.release();
  }

  /** Yields between running each batch and reading it, where a queued backend has to be waited for. */
  *#batches(data: InputMatrices, order?: Uint32Array, onResults?: OnResults): Steps<Float32Array> {
    const count = order?.length ?? data.x.rows;
    const { columns } = this.#output;
    const results = new Float32Array(count * columns);
    const batchAt = (start: number): Batch | undefined =>
      start < count ? { data, order, start, rows: Math.min(this.#batchSize, count - start) } : undefined;
    for (let batch = batchAt(0); batch; ) {
      const { start, rows } = batch;
      const next = batchAt(start + rows);
      const hostWork = count > rows ? { next, work: () => onResults?.(results, start) } : undefined;
      this.#executable.run(batch, ZERO_CLOCK, hostWork);
      yield;
      this.#executable.read(this.#output, start === 0 ? results : results.subarray(start * columns));
      batch = next;
    }
    return results;
  }
}
