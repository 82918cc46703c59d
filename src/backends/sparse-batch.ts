// Writes a sparse batch into a backend's memory, by rows (CSR) or by columns (CSC).

import type { SparseMatrix } from '../core/matrix.js';
import { type Batch, sourceRow } from './backend.js';

/** Two views of one memory. */
interface Memory {
  readonly words: Uint32Array;
  readonly floats: Float32Array;
}

/**
 * How a backend's kernels read lines, which are rows or columns. A writer is made once for its format, so that
 * the engine can compile these numbers in as constants.
 */
export interface SparseFormat {
  /** In words, from one line's pointers to the next's: 1 if a line's end serves as the start of the next. */
  readonly pointerStride: 1 | 2;
  /** A pointer is a position shifted left by this: 2 makes it an address in bytes. */
  readonly pointerShift: number;
  readonly entryStride: number;
}

/** Where the parts lie. Positions are in words. */
export interface SparseLayout {
  /** Each line has a pointer to its first entry, followed by one to its end. */
  readonly pointers: number;
  /** An entry is an index along its line times `indexScale`. Its value lies `valueDistance` further on. */
  readonly entries: number;
  readonly indexScale: number;
  readonly valueDistance: number;
}

export type SparseWriter = (memory: Memory, layout: SparseLayout, matrix: SparseMatrix, batch: Batch) => void;

export function csrWriter({ pointerStride, pointerShift, entryStride }: SparseFormat): SparseWriter {
  return ({ words, floats }, { pointers, entries, indexScale, valueDistance }, matrix, batch) => {
    const { offsets, indices, values } = matrix;
    for (let at = 0, next = entries; at < batch.rows; at++) {
      const row = sourceRow(batch, at);
      words[pointers + pointerStride * at] = next << pointerShift;
      for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++, next += entryStride) {
        words[next] = indices[entry] * indexScale;
        floats[next + valueDistance] = values[entry];
      }
      words[pointers + pointerStride * at + 1] = next << pointerShift;
    }
  };
}

/** A counting sort, in which each column's end pointer serves first as its size and then as its cursor. */
export function cscWriter({ pointerStride, pointerShift, entryStride }: SparseFormat): SparseWriter {
  const entrySize = entryStride << pointerShift;
  return ({ words, floats }, { pointers, entries, indexScale, valueDistance }, matrix, batch) => {
    const { offsets, indices, values, columns } = matrix;
    const ends = pointers + 1;
    const last = ends + pointerStride * (columns - 1);
    words.fill(0, ends, last + 1);
    for (let at = 0; at < batch.rows; at++) {
      const row = sourceRow(batch, at);
      for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
        words[ends + pointerStride * indices[entry]] += entrySize;
      }
    }
    words[pointers] = entries << pointerShift;
    for (let end = ends, next = words[pointers]; end <= last; end += pointerStride) {
      const size = words[end];
      if (pointerStride === 2) words[end - 1] = next;
      words[end] = next;
      next += size;
    }
    for (let at = 0; at < batch.rows; at++) {
      const row = sourceRow(batch, at);
      const index = at * indexScale;
      for (let entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
        const cursor = ends + pointerStride * indices[entry];
        const next = words[cursor] >>> pointerShift;
        words[cursor] += entrySize;
        words[next] = index;
        floats[next + valueDistance] = values[entry];
      }
    }
  };
}
