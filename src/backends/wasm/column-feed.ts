import type { SparseMatrix } from '../../core/matrix.js';
import { type Batch, sourceRow } from '../backend.js';
import type { Heap } from './feed.js';
import type { Lists } from './kernels/lists.js';

/** A counting sort, in which each column's end bound serves first as its count and then as its cursor. */
export function listColumns({ words, floats }: Heap, lists: Lists, matrix: SparseMatrix, batch: Batch): void {
  const { offsets, indices, values, columns } = matrix;
  const bounds = lists.bounds / 4;
  const distance = lists.valueDistance / 4;
  words.fill(0, bounds, bounds + 2 * columns);
  for (let at = 0; at < batch.rows; at++) {
    const row = sourceRow(batch, at);
    for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
      words[bounds + 2 * indices[entry] + 1] += 4;
    }
  }
  for (let bound = bounds, next = lists.entries; bound < bounds + 2 * columns; bound += 2) {
    const size = words[bound + 1];
    words[bound] = next;
    words[bound + 1] = next;
    next += size;
  }
  for (let at = 0; at < batch.rows; at++) {
    const row = sourceRow(batch, at);
    const offset = at * lists.rightRowBytes;
    for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
      const cursor = bounds + 2 * indices[entry] + 1;
      const next = words[cursor] >>> 2;
      words[cursor] += 4;
      words[next] = offset;
      floats[next + distance] = values[entry];
    }
  }
}
