import type { Backend, Executable } from '../backends/backend.js';
import type { Matrix } from '../core/matrix.js';
import { isVariable } from '../graph/leaves.js';
import { topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import { batches } from './batches.js';
import { MAX_BATCH_VALUES, STILL } from './predictor.js';

/** A `Predictor` for a backend that must be waited for. Each wait is slow, so its batches are large. */
export class QueuedPredictor {
  readonly #output: Tensor;
  readonly #tensors: Tensor[];
  readonly #executable: Executable;

  constructor(output: Tensor, backend: Backend) {
    this.#output = output;
    this.#tensors = topologicalSort([output]);
    this.#executable = backend.compile({ outputs: [output], updates: new Map() });
  }

  /** The outputs for the listed rows of `x`, row by row. */
  async predict(x: Matrix, rows: Uint32Array): Promise<Float32Array> {
    const { columns } = this.#output;
    const batchSize = Math.ceil(MAX_BATCH_VALUES / Math.max(...this.#tensors.map((value) => value.columns)));
    const results = new Float32Array(rows.length * columns);
    for (const batch of batches({ x }, { batchSize, rows, epoch: 0, shuffle: false })) {
      this.#executable.run(batch, STILL);
      await this.#executable.settle();
      this.#executable.read(this.#output, results.subarray(batch.start * columns));
    }
    return results;
  }

  /** Takes up the values that the graph's variables hold now. */
  refresh(): void {
    for (const value of this.#tensors.filter(isVariable)) this.#executable.write(value, value.node.values);
  }

  release(): void {
    this.#executable.release();
  }
}
