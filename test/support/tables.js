import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { copyRow } from '../../dist/core/matrix.js';
import { readCsv } from '../../dist/data/csv/csv.js';

export const bytesOf = (text) => new TextEncoder().encode(text);
export const csv = (text, options) => readCsv(bytesOf(text), options);
export const tableFixture = (name) => readFileSync(new URL(`../fixtures/tables/${name}`, import.meta.url));

export async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function collect(chunks) {
  const tables = [];
  for await (const table of chunks) tables.push(table);
  return tables;
}

export function rowsOf(matrix) {
  return Array.from({ length: matrix.rows }, (_, row) => {
    const values = new Float32Array(matrix.columns);
    copyRow(matrix, row, values, 0);
    return Array.from(values, (value) => value + 0);
  });
}

/** A table as `{ name: cells }`, with null for a missing cell. */
export function cellsOf(table) {
  const cells = (column) => {
    if (column.kind === 'strings') return Array.from(column.codes, (code) => column.dictionary[code] ?? null);
    if (column.kind === 'numbers')
      return Array.from(column.values, (value) => (Number.isNaN(value) ? null : value));
    return rowsOf(column.values).map((items, row) => (column.missing?.[row] ? null : items));
  };
  return Object.fromEntries(table.columns.map((column) => [column.name, cells(column)]));
}

export function assertNear(actual, expected, tolerance = 1e-6) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, at) => {
    assert.ok(Math.abs(actual[at] - value) <= tolerance, `item ${at} is ${actual[at]}, not ${value}`);
  });
}
