// A large CSV file of numbers is read on several threads. Each takes a share, as far as its rows are plain, and the
// calling thread reads all that is left, so the table and the errors are those of one thread.

import type { FileHandle } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import type { NumberForm, NumberRows } from '../data/csv/numbers.js';
import { CsvReader } from '../data/csv/reader.js';
import { withoutPadding } from '../data/padding.js';
import type { ReadOptions, Table } from '../data/table.js';
import { explain } from './file-error.js';
import { host } from './host.js';

const READ_BYTES = 2 ** 20;
/** An odd row sends the rest of its block to the slower parser, so blocks are small. */
const BLOCK_BYTES = 2 ** 16;
/** The calling thread reads about this much while another one starts. */
const HEAD_START = 2 ** 23;
const LEAST_SHARE = 2 ** 24;
const MOST_THREADS = 8;

export interface CsvShare {
  readonly path: string;
  /** Its bytes, from the start of a line. */
  readonly start: number;
  readonly end: number;
  readonly form: NumberForm;
}

/** Reads a file of `size` bytes of UTF-8. */
export async function readCsvOnThreads(
  handle: FileHandle,
  path: string,
  size: number,
  options: ReadOptions,
): Promise<Table> {
  const reader = new CsvReader(options, options.schema !== undefined, size);
  const buffer = new Uint8Array(READ_BYTES);
  const bytesAt = async (start: number, end: number): Promise<Uint8Array> => {
    const { bytesRead } = await handle
      .read(buffer, 0, Math.min(READ_BYTES, end - start), start)
      .catch((error) => Promise.reject(explain(error, `cannot read ${path}`)));
    return buffer.subarray(0, bytesRead);
  };
  let position = 0;
  const readUpTo = async (end: number): Promise<void> => {
    while (position < end) {
      const bytes = await bytesAt(position, end);
      if (bytes.length === 0) return;
      for (let at = 0; at < bytes.length; at += BLOCK_BYTES)
        reader.push(bytes.subarray(at, at + BLOCK_BYTES), false);
      position += bytes.length;
    }
  };

  await readUpTo(READ_BYTES);
  const form = reader.numberForm();
  const threads = form
    ? Math.min(host.cores(), MOST_THREADS, Math.floor((size - HEAD_START) / LEAST_SHARE))
    : 1;
  const starts: number[] = [];
  for (let share = 1; share < threads; share++) {
    const near = HEAD_START + Math.floor((share * (size - HEAD_START)) / threads);
    const lineEnd = (await bytesAt(near, size)).indexOf(10);
    if (lineEnd >= 0) starts.push(near + lineEnd + 1);
  }
  const workers: Worker[] = [];
  try {
    const shares = starts.map((start, at) =>
      readShare({ path, start, end: starts[at + 1] ?? size, form: form as NumberForm }, workers),
    );
    for (const [at, start] of starts.entries()) {
      await readUpTo(start);
      const rows = await shares[at];
      if (rows && reader.addNumberRows(rows, form as NumberForm)) position += rows.bytes;
    }
    await readUpTo(size);
  } finally {
    for (const worker of workers) void worker.terminate();
  }
  reader.push(new Uint8Array(0), true);
  return withoutPadding(reader.take(), options.schema);
}

/** Gives nothing if the thread fails, or may not be started. */
function readShare(workerData: CsvShare, workers: Worker[]): Promise<NumberRows | undefined> {
  return new Promise<NumberRows | undefined>((resolve, reject) => {
    const worker = new Worker(new URL('./csv-worker.js', import.meta.url), { workerData, execArgv: [] });
    workers.push(worker.on('message', resolve).on('error', reject).on('exit', reject));
  }).catch(() => undefined);
}
