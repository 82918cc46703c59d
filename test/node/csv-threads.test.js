import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { readCsv } from 'steepest';
import { readDataset } from 'steepest/node';
import { folderWith } from '../support/files.js';

const ROWS = Array.from(
  { length: 1000 },
  (_, at) => `${Math.sin(at + 1)},${at},${at % 9 ? Math.cos(at) : ''}\r\n`,
).join('');
const rows = (mebibytes) => ROWS.repeat(Math.ceil((mebibytes * 2 ** 20) / ROWS.length));

// With two threads, the second one's share starts near 25 MiB.
const FILES = {
  'plain rows': () => `${rows(30)}\n${rows(12)}1,2,3`,
  'an odd row in a share': () => `${rows(35)},,\n${rows(7)}`,
  'a word in a share': () => `${rows(35)}1,two,3\n${rows(7)}`,
  'another order of columns before a share': () => `${rows(5)}c,b,a\n${rows(37)}`,
  'a quoted cell that a share starts in': () => `${rows(24)}1,2,"${rows(2)}"\n${rows(16)}`,
  'an error after a share': () => `${rows(30)}\n\n${rows(12)}1,2,3,4\n`,
};
for (const [name, body] of Object.entries(FILES)) {
  test(`a large CSV file with ${name} reads on threads as on one`, async () => {
    const bytes = Buffer.from(`a,b,c\n${body()}`);
    const source = join(folderWith({ 'a.csv': bytes }), 'a.csv');
    let shared = 0;
    const count = (worker) => worker.on('message', (message) => (shared += message?.bytes ?? 0));
    process.on('worker', count);
    const outcome = (reading) =>
      reading.then(({ rows, columns, notes }) => ({ rows, columns, notes }), String);
    const threaded = await outcome(readDataset(source).then(({ train }) => train));
    process.off('worker', count);
    assert.deepEqual(threaded, await outcome(readCsv(bytes, { source })));
    if (name === 'plain rows') assert.equal(shared > 2 ** 23, availableParallelism() > 1);
  });
}
