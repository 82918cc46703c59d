import { type Batch, type InputMatrices, sourceRow } from '../backends/backend.js';
import { checkCount } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { Random } from '../core/random.js';

export interface BatchOptions {
  readonly batchSize: number;
  /** The seed and the epoch together fix the order, so a resumed run needs no other random state. */
  readonly seed?: number;
  readonly epoch: number;
  /** The rows to draw from. Default: all. */
  readonly rows?: Uint32Array;
  /** Default: true. */
  readonly shuffle?: boolean;
}

/** One pass over `data`. The last batch may be short. A batch names its rows, and copies none. */
export function* batches(data: InputMatrices, options: BatchOptions): Generator<Batch, void> {
  const { batchSize, seed = 0, epoch, rows, shuffle = true } = options;
  checkCount('batchSize', batchSize);
  const order = rows?.slice() ?? rowNumbers(Object.values(data)[0].rows);
  if (shuffle) new Random(seed, `epoch ${epoch}`).shuffle(order);
  for (let start = 0; start < order.length; start += batchSize) {
    yield { data, order, start, rows: Math.min(batchSize, order.length - start) };
  }
}

export function checkBatch(batch: Batch, data: InputMatrices): void {
  if (batch.data !== data) throw new UsageError('Draw batches from trainer.data.');
  const { rows } = data.x;
  let isInside =
    batch.rows >= 1 && batch.start >= 0 && Number.isInteger(batch.rows) && Number.isInteger(batch.start);
  for (let at = 0; isInside && at < batch.rows; at++) isInside = sourceRow(batch, at) < rows;
  if (!isInside)
    throw new UsageError(`A batch must name one or more of the data's ${rows} rows, counting from 0.`);
}

/** 0, 1, … up to, but without, `count`. */
export function rowNumbers(count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let row = 0; row < count; row++) numbers[row] = row;
  return numbers;
}
