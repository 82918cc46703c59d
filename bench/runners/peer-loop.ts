import { Random } from '../../dist/core/random.js';
import type { Examples } from '../data/synthetic.js';
import { classCount } from '../workloads.js';
import type { Epoch, TrainingJob } from './job.js';

/** Takes one step on a batch and its one-hot labels, and gives the batch's mean loss. */
export type Step = (x: Float32Array, y: Float32Array, rows: number) => number;

/** The loop of the JavaScript peers. Batches are gathered here, which is quicker than their own gathers. */
export function timeEpochs(job: TrainingJob, { x, y }: Examples, step: Step): Epoch[] {
  const values = x instanceof Uint8Array ? Float32Array.from(x).map((pixel) => pixel / 255) : x;
  const [columns, classes] = [job.layers[0], classCount(job)];
  const random = new Random(0);
  const order = Uint32Array.from(y.keys());
  return Array.from({ length: job.epochs }, () => {
    const start = performance.now();
    let total = 0;
    random.shuffle(order);
    for (let first = 0; first < job.rows; first += job.batchSize) {
      const rows = order.subarray(first, first + job.batchSize);
      const batch = new Float32Array(rows.length * columns);
      const labels = new Float32Array(rows.length * classes);
      rows.forEach((row, at) => {
        batch.set(values.subarray(row * columns, (row + 1) * columns), at * columns);
        labels[at * classes + y[row]] = 1;
      });
      total += step(batch, labels, rows.length) * rows.length;
    }
    return { seconds: (performance.now() - start) / 1000, loss: total / job.rows };
  });
}
