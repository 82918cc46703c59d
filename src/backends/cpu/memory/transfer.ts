import type { Shape } from '../../../graph/primitives.js';
import { columnOffset, FLOAT, type Layout, PANEL, PANEL_BYTES } from './arena.js';

/** Runs shorter than this are copied by a loop, which beats making a view. */
const MIN_BULK_COPY = 48;
const DENSITY_SAMPLES = 256;

/** Copies between a buffer's layout and plain rows, from `firstRow` on. */
export function transfer(
  heap: Float32Array,
  layout: Layout,
  { rows, columns }: Shape,
  plain: Float32Array,
  direction: 'in' | 'out',
  firstRow = 0,
): void {
  const run = layout.panelBytes === PANEL_BYTES ? columns : PANEL;
  for (let column = 0; column < columns; column += run) {
    const length = Math.min(run, columns - column);
    let inner = (layout.address + columnOffset(layout, column * FLOAT) + firstRow * layout.rowBytes) / FLOAT;
    for (let row = firstRow; row < rows; row++, inner += layout.rowBytes / FLOAT) {
      if (direction === 'in') copy(plain, row * columns + column, heap, inner, length);
      else copy(heap, inner, plain, row * columns + column, length);
    }
  }
}

function copy(source: Float32Array, from: number, target: Float32Array, to: number, length: number): void {
  if (length >= MIN_BULK_COPY) target.set(source.subarray(from, from + length), to);
  else for (let at = 0; at < length; at++) target[to + at] = source[from + at];
}

/** The share of blocks of cells that are not all zero, from an evenly spread sample. */
export function sampleDensity(
  values: ArrayLike<number>,
  indexOf: (row: number, column: number) => number,
  { rows, columns }: Shape,
  blockSize: number,
): number {
  let found = 0;
  for (let sample = 0; sample < DENSITY_SAMPLES; sample++) {
    const row = Math.floor((sample * rows) / DENSITY_SAMPLES);
    // Steps of the golden ratio fall in with no pattern of the columns.
    const column = Math.floor(((sample * 0.618034) % 1) * Math.floor(columns / blockSize)) * blockSize;
    let cell = indexOf(row, column);
    const end = cell + blockSize;
    while (cell < end && values[cell] === 0) cell++;
    if (cell < end) found++;
  }
  return found / DENSITY_SAMPLES;
}
