import type { SparseFormat, SparseLayout } from '../../sparse-batch.js';
import { type Arena, FLOAT } from '../memory/arena.js';

export const BOUNDS_BYTES = 8;

/**
 * A sparse input as a matmul's left side: CSR, or CSC where the matmul transposes it. An entry is the byte offset
 * of a row of the right side; its value lies `valueDistance` further on.
 */
export interface SparseIndex {
  /** For each row of the result, the address of its first entry and of the one after its last. */
  readonly bounds: number;
  readonly entries: number;
  readonly valueDistance: number;
  readonly rightRowBytes: number;
}

export const SPARSE_FORMAT: SparseFormat = { pointerStride: 2, pointerShift: 2, entryStride: 1 };

export function allocateIndex(arena: Arena, m: number, count: number, rightRowBytes: number): SparseIndex {
  const bounds = arena.allocate(m * BOUNDS_BYTES);
  const [entries, values] = [arena.allocate(count * FLOAT), arena.allocate(count * FLOAT)];
  return { bounds, entries, valueDistance: values - entries, rightRowBytes };
}

export function layoutOfIndex({ bounds, entries, valueDistance, rightRowBytes }: SparseIndex): SparseLayout {
  return {
    pointers: bounds >>> 2,
    entries: entries >>> 2,
    indexScale: rightRowBytes,
    valueDistance: valueDistance >>> 2,
  };
}
