import { closeSync, openSync, readSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { type NumberRows, readNumberRows } from '../data/csv/numbers.js';
import type { CsvShare } from './csv-threads.js';

function readShare({ path, start, end, form }: CsvShare): NumberRows | undefined {
  // In Deno, threads share no descriptors.
  const file = openSync(path, 'r');
  try {
    return readNumberRows(form, end - start, (buffer, at) =>
      readSync(file, buffer, 0, buffer.length, start + at),
    );
  } finally {
    closeSync(file);
  }
}

try {
  const rows = readShare(workerData);
  parentPort?.postMessage(
    rows,
    rows?.columns.map(({ buffer }) => buffer as ArrayBuffer),
  );
} catch {
  // The calling thread then reads this share, and words the error.
  parentPort?.postMessage(undefined);
}
