// Kernels form addresses from row numbers and from sparse indices, and native ones check none. Data is checked when
// it is given, but its owner can still change it, so each batch is checked again on its way into the arena.

import { DataError } from '../../../core/errors.js';
import type { SparseMatrix } from '../../../core/matrix.js';
import { type Batch, sourceRow } from '../../backend.js';

/** Gives `index` back if it is a whole number from 0 up to, but without, `limit`. */
export function checkedIndex(index: number, limit: number): number {
  if (index >>> 0 === index && index < limit) return index;
  throw new DataError(`a batch has no row or column ${index}; its data must not change.`);
}

export function checkEntries(matrix: SparseMatrix, batch: Batch, columns: number, capacity: number): void {
  const { offsets, indices } = matrix;
  checkedIndex(matrix.columns - columns, 1);
  let count = 0;
  for (let at = 0; at < batch.rows; at++) {
    const row = sourceRow(batch, at);
    for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++, count++)
      checkedIndex(indices[entry], columns);
  }
  checkedIndex(count, capacity + 1);
}
