import type { Batch, Dataset } from '../backends/backend.js';
import { checkCount } from '../core/checks.js';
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
export function* batches(data: Dataset, options: BatchOptions): Generator<Batch, void> {
  const { batchSize, seed = 0, epoch, rows, shuffle = true } = options;
  checkCount('batchSize', batchSize);
  const order = rows?.slice() ?? rowNumbers(Object.values(data)[0].rows);
  if (shuffle) new Random(seed, `epoch ${epoch}`).shuffle(order);
  for (let start = 0; start < order.length; start += batchSize) {
    yield { data, order, start, rows: Math.min(batchSize, order.length - start) };
  }
}

/** 0, 1, … up to, but without, `count`. */
export function rowNumbers(count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let row = 0; row < count; row++) numbers[row] = row;
  return numbers;
}
