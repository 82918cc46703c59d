// Finds the rows that hold the same cells, by hashing.

import { isSparse, type Matrix } from '../core/matrix.js';
import type { Column } from './table.js';

/** Two hashes of 32 bits for each of some rows. Different rows share both about once in 2⁶⁴ pairs. */
class RowHashes {
  readonly words: Int32Array;

  constructor(rows: number) {
    this.words = new Int32Array(2 * rows).fill(1);
  }

  /** Adds `values[first]` up to `values[end]` to the hashes at `at`. */
  add(at: number, values: Int32Array | Uint32Array | Uint8Array, first: number, end: number): void {
    const { words } = this;
    let low = words[2 * at];
    let high = words[2 * at + 1];
    for (let item = first; item < end; item++) {
      low = Math.imul(low ^ values[item], 0x85ebca6b);
      low ^= low >>> 15;
      high = Math.imul(high + low, 0xc2b2ae35);
      high ^= high >>> 13;
    }
    words[2 * at] = low;
    words[2 * at + 1] = high;
  }
}

/** Rows of one table, or of several with the same columns. */
export interface RowSet {
  readonly columns: readonly Column[];
  readonly rows: Uint32Array;
}

/** A first pass reads only this many columns, or words from the middle of a vector. It tells most rows apart. */
const GLANCE = { columns: 6, words: 24 };

/** For each of the rows, counted through all the sets, the position of the first row that equals it. */
export function firstEqualRows(...sets: readonly RowSet[]): Uint32Array {
  const { columns } = sets[0];
  if (columns.length <= GLANCE.columns && columns.every(({ kind }) => kind !== 'vectors'))
    return firstEqualHashes(sets, false);
  const firsts = firstEqualHashes(sets, true);
  const isShared = new Uint8Array(firsts.length);
  for (let at = 0; at < firsts.length; at++) if (firsts[at] !== at) isShared[firsts[at]] = isShared[at] = 1;
  const positions: number[] = [];
  let start = 0;
  const suspects = sets.map(({ columns, rows }) => {
    const shared: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      if (!isShared[start + at]) continue;
      shared.push(rows[at]);
      positions.push(start + at);
    }
    start += rows.length;
    return { columns, rows: Uint32Array.from(shared) };
  });
  const exact = firstEqualHashes(suspects, false);
  for (let at = 0; at < exact.length; at++) firsts[positions[at]] = positions[exact[at]];
  return firsts;
}

/** `rows` without those that repeat an earlier one. */
export function distinctRows(columns: readonly Column[], rows: Uint32Array): Uint32Array {
  const firsts = firstEqualRows({ columns, rows });
  return rows.filter((_, at) => firsts[at] === at);
}

function firstEqualHashes(sets: readonly RowSet[], atGlance: boolean): Uint32Array {
  const count = sets.reduce((sum, { rows }) => sum + rows.length, 0);
  const hashes = new RowHashes(count);
  let start = 0;
  for (const { columns, rows } of sets) {
    const stride = atGlance ? Math.ceil(columns.length / GLANCE.columns) : 1;
    for (let at = 0; at < columns.length; at += stride)
      hashColumn(hashes, start, columns[at], rows, atGlance);
    start += rows.length;
  }
  const { words } = hashes;
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * count + 1))).fill(-1);
  const firsts = new Uint32Array(count);
  for (let at = 0; at < count; at++) {
    let slot = words[2 * at + 1] & (slots.length - 1);
    for (; slots[slot] >= 0; slot = (slot + 1) & (slots.length - 1)) {
      if (words[2 * slots[slot]] === words[2 * at] && words[2 * slots[slot] + 1] === words[2 * at + 1]) break;
    }
    if (slots[slot] < 0) slots[slot] = at;
    firsts[at] = slots[slot];
  }
  return firsts;
}

function hashColumn(
  hashes: RowHashes,
  start: number,
  column: Column,
  rows: Uint32Array,
  atGlance: boolean,
): void {
  if (column.kind === 'vectors') {
    hashMatrix(hashes, start, column.values, rows, atGlance);
    return;
  }
  const [words, width] = column.kind === 'strings' ? [column.codes, 1] : [wordsOf(column.values), 2];
  for (let at = 0; at < rows.length; at++)
    hashes.add(start + at, words, width * rows[at], width * (rows[at] + 1));
}

function hashMatrix(
  hashes: RowHashes,
  start: number,
  matrix: Matrix,
  rows: Uint32Array,
  atGlance: boolean,
): void {
  const { values, columns } = matrix;
  const { offsets, indices } = isSparse(matrix) ? matrix : { offsets: undefined, indices: undefined };
  // Bytes are read four at a time where their rows allow it.
  const words =
    values instanceof Uint8Array ? (columns % 4 === 0 ? wordsOf(values) : values) : wordsOf(values);
  const width = (columns * words.length) / values.length;
  for (let at = 0; at < rows.length; at++) {
    const first = offsets ? offsets[rows[at]] : rows[at] * width;
    const end = offsets ? offsets[rows[at] + 1] : first + width;
    const skipped = atGlance ? Math.max(0, end - first - GLANCE.words) >> 1 : 0;
    hashes.add(start + at, words, first + skipped, end - skipped);
    if (indices) hashes.add(start + at, indices, first + skipped, end - skipped);
  }
}

function wordsOf(values: Float32Array | Float64Array | Uint8Array): Int32Array {
  const { buffer, byteOffset, byteLength } = values.byteOffset % 4 === 0 ? values : new Uint8Array(values);
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}
