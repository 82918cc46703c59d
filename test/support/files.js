import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { SteepestError } from 'steepest';
import { copyRow } from '../../dist/core/matrix.js';

export const DATA = process.env.STEEPEST_TEST_DATA;
export const needsData = { skip: DATA ? false : 'set STEEPEST_TEST_DATA to the folder of public data sets' };

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/files/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));

/** A folder that holds `files`, by path, and is removed when the process ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'steepest-'));
  folders.push(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
const folders = [];
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Bytes that arrive `step` at a time, with no size known ahead. */
export function inPieces(content, step = 7, name = 'sample') {
  const bytes = Buffer.from(content);
  const starts = Array.from({ length: Math.ceil(bytes.length / step) }, (_, piece) => piece * step);
  return { name, chunks: starts.map((start) => bytes.subarray(start, start + step)) };
}

export function rowsOf(table) {
  const matrix = table.columns[0].values;
  return Array.from({ length: matrix.rows }, (_, row) => {
    const values = new Float32Array(matrix.columns);
    copyRow(matrix, row, values, 0);
    return [...values];
  });
}

export function labelsOf(column) {
  return column.kind === 'strings'
    ? Array.from(column.codes, (code) => column.dictionary[code] ?? '')
    : [...column.values];
}

const IDX_WRITERS = {
  8: ['Uint8', 1],
  9: ['Int8', 1],
  11: ['Int16', 2],
  12: ['Int32', 4],
  13: ['Float32', 4],
  14: ['Float64', 8],
};

export function idx(shape, values, type = 8) {
  const [kind, size] = IDX_WRITERS[type];
  const start = 4 + 4 * shape.length;
  const view = new DataView(new ArrayBuffer(start + size * values.length));
  view.setUint16(2, type * 256 + shape.length);
  for (const [at, length] of shape.entries()) view.setUint32(4 + 4 * at, length);
  for (const [at, value] of values.entries()) view[`set${kind}`](start + size * at, value);
  return Buffer.from(view.buffer);
}

export function npy(shape, values) {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(', ')},), }`.padEnd(117);
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1');
  return Buffer.concat([start, Buffer.from(Float32Array.from(values).buffer)]);
}

/** Checks that `read` ends in a value or in one of our errors, wherever `bytes` is cut or changed. */
export async function assertSurvivesDamage(bytes, read, numRuns = 150) {
  const position = fc.nat(bytes.length - 1);
  const cut = position.map((at) => Uint8Array.from(bytes.subarray(0, at)));
  const changed = fc.tuple(position, fc.nat(255)).map(([at, byte]) => Uint8Array.from(bytes).with(at, byte));
  let refusals = 0;
  const property = fc.asyncProperty(fc.oneof(cut, changed), async (damaged) => {
    try {
      await read(damaged);
    } catch (error) {
      if (!(error instanceof SteepestError)) throw error;
      refusals++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns });
  assert.ok(refusals > 0, 'no damage was ever noticed');
}
