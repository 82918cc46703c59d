import { copyRow, isSparse, type Matrix, type SparseMatrix } from '../../core/matrix.js';
import { type Batch, countEntries, sourceRow } from '../backend.js';
import { cscWriter, csrWriter, type SparseFormat, type SparseLayout } from '../sparse-batch.js';
import { WORD } from './buffer-pool.js';

/** Views of the bytes that go to the device with a submission. */
export interface HostBuffer {
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly floats: Float32Array;
}

/** Something that shaders need to know about each batch. Sizes and positions are in words. */
export interface Upload {
  size(batch: Batch): number;
  pack(batch: Batch, staging: HostBuffer, start: number): void;
}

export function holdsBytes(matrix: Matrix): boolean {
  return matrix.values instanceof Uint8Array;
}

/** Which rows to take, of data that lies on the device. */
export const rowNumbers: Upload = {
  size: ({ rows }) => rows,
  pack: (batch, { words }, start) => {
    for (let at = 0; at < batch.rows; at++) words[start + at] = sourceRow(batch, at);
  },
};

/** The rows themselves, zeros included. Bytes stay bytes. */
export function denseRows(name: string): Upload {
  return {
    size: ({ data, rows }) => Math.ceil((rows * data[name].columns) / (holdsBytes(data[name]) ? WORD : 1)),
    pack: (batch, { bytes, floats }, start) => {
      const matrix = batch.data[name];
      const [target, first] = holdsBytes(matrix) ? [bytes, start * WORD] : [floats, start];
      for (let at = 0; at < batch.rows; at++) {
        copyRow(matrix, sourceRow(batch, at), target, first + at * matrix.columns);
      }
    },
  };
}

const SPARSE_FORMAT: SparseFormat = { pointerStride: 1, pointerShift: 0, entryStride: 2 };
const writeCsr = csrWriter(SPARSE_FORMAT);
const writeCsc = cscWriter(SPARSE_FORMAT);

/**
 * A sparse batch as CSR, whose lines are its rows, or as CSC. It starts with the position at which each
 * line starts, and that at which the last one ends. An entry is a place along the line, then a value.
 */
export function sparseUpload(name: string, byColumn: boolean): Upload {
  const lineCount = (batch: Batch): number => (byColumn ? batch.data[name].columns : batch.rows);
  return {
    size: (batch) => lineCount(batch) + 1 + 2 * countEntries(batch.data[name] as SparseMatrix, batch),
    pack: (batch, staging, start) => {
      const layout: SparseLayout = {
        pointers: start,
        entries: start + lineCount(batch) + 1,
        indexScale: 1,
        valueDistance: 1,
      };
      (byColumn ? writeCsc : writeCsr)(staging, layout, batch.data[name] as SparseMatrix, batch);
    },
  };
}

/** Whether shaders made for the one can read the other. */
export function storedAlike(a: Matrix, b: Matrix): boolean {
  return isSparse(a) === isSparse(b) && holdsBytes(a) === holdsBytes(b);
}
