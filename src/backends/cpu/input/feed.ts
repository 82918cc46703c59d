import { copyRow, isSparse, type Matrix } from '../../../core/matrix.js';
import { type Batch, sourceRow } from '../../backend.js';
import type { SparseLayout, SparseWriter } from '../../sparse-batch.js';
import type { InputSource } from '../context.js';
import { CACHE_LINE, FLOAT } from '../memory/arena.js';
import { checkEntries, checkedIndex } from './check.js';
import type { SparseIndex } from './sparse-index.js';

/** Views of one memory. */
export interface Heap {
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly floats: Float32Array;
}

/** A dense input, with a buffer for a batch's rows or for all of them. */
export interface DenseFeed extends InputSource {
  readonly name: string;
  /** One address, or two that are used by turns. */
  readonly buffers: readonly number[];
}

/** A sparse input, as one matmul reads it. */
export interface SparseFeed {
  readonly name: string;
  readonly columns: number;
  readonly index: SparseIndex;
  readonly layout: SparseLayout;
  readonly write: SparseWriter;
}

export type Storage = 'bytes' | 'floats' | 'sparse';

/** A single column of bytes is widened on the way in, so that kernels can spread it over a row. */
export function storageOf(matrix: Matrix): Storage {
  if (isSparse(matrix)) return 'sparse';
  return matrix.values instanceof Uint8Array && matrix.columns > 1 ? 'bytes' : 'floats';
}

export function bytesPerValue(storage: Storage): 1 | 4 {
  return storage === 'bytes' ? 1 : FLOAT;
}

export function feedDense(heap: Heap, feed: DenseFeed, turn: number, batch: Batch): void {
  const matrix = batch.data[feed.name];
  // Inputs lie last in the arena, so only a write before its buffer could reach what kernels form addresses from.
  const columns = checkedIndex(matrix.columns, Number.POSITIVE_INFINITY);
  if (isSparse(matrix)) checkEntries(matrix, batch, columns, Number.POSITIVE_INFINITY);
  const target = feed.bytesPerValue === 1 ? heap.bytes : heap.floats;
  const start = feed.buffers[turn] / feed.bytesPerValue;
  if (!batch.order && !isSparse(matrix)) {
    const isAll = batch.rows === matrix.rows;
    const from = batch.start * columns;
    target.set(isAll ? matrix.values : matrix.values.subarray(from, from + batch.rows * columns), start);
    return;
  }
  if (!isSparse(matrix)) {
    // Reading the ends of every row first lets their waits for main memory overlap. For one column, that is the copy.
    const { values } = matrix;
    const reach = Math.min(columns, (3 * CACHE_LINE) / FLOAT);
    for (let at = 0; at < batch.rows; at++) {
      const from = sourceRow(batch, at) * columns;
      for (let column = 0; column < reach; column += CACHE_LINE / FLOAT)
        target[start + at] = values[from + column];
      target[start + at] = values[from + columns - 1];
    }
    if (columns === 1) return;
  }
  for (let at = 0; at < batch.rows; at++) copyRow(matrix, sourceRow(batch, at), target, start + at * columns);
}
