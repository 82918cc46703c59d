import type { SparseFormat, SparseLayout } from '../../sparse-batch.js';
import { FLOAT } from '../arena.js';
import { type Context, times } from './context.js';

export const BOUNDS_BYTES = 8;

/**
 * The terms of each line of a sparse input, as a product's left side. An entry is the byte offset of a row of
 * the right side; its factor lies `valueDistance` further on.
 */
export interface Lists {
  /** For each line, the address of its first entry and of the one after its last. */
  readonly bounds: number;
  readonly entries: number;
  readonly valueDistance: number;
  readonly rightRowBytes: number;
}

export const LISTS_FORMAT: SparseFormat = { pointerStride: 2, pointerShift: 2, entryStride: 1 };

export function allocateLists(
  { arena }: Context,
  lines: number,
  count: number,
  rightRowBytes: number,
): Lists {
  const bounds = arena.allocate(lines * BOUNDS_BYTES);
  const [entries, values] = times(2, () => arena.allocate(count * FLOAT));
  return { bounds, entries, valueDistance: values - entries, rightRowBytes };
}

export function layoutOfLists({ bounds, entries, valueDistance, rightRowBytes }: Lists): SparseLayout {
  return {
    pointers: bounds >>> 2,
    entries: entries >>> 2,
    indexScale: rightRowBytes,
    valueDistance: valueDistance >>> 2,
  };
}
