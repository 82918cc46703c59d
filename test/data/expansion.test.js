// Small files that would unpack to gigabytes. Each is read in a process of its own, whose memory is then known.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import { readCsv, readImages, readParquet } from 'steepest';
import { readDataset } from 'steepest/node';
import { deflatedRun, gzipOf, parquetOf, pngOf, varint, xlsxOf, zipOf, zlibOf } from '../support/crafted.js';
import { fixture, folderWith, idx, npy, rowsOf } from '../support/files.js';
import { cellsOf } from '../support/tables.js';

const ENTRIES = ['index', 'node'].map((name) => new URL(`../support/entries/${name}.js`, import.meta.url));

/** Runs `call` in the folder of `files`, and gives its error. */
function refusalOf(files, call) {
  const script = `
    import { readFileSync } from 'node:fs';
    import * as steepest from '${ENTRIES[0]}';
    import { readDataset } from '${ENTRIES[1]}';
    const error = await ${call}.then(() => 'no error', String);
    console.log(JSON.stringify([error, process.resourceUsage().maxRSS / 1024]));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: folderWith(files),
  });
  const [error, mebibytes] = JSON.parse(output);
  assert.ok(mebibytes < 450, `${mebibytes} MiB`);
  return error;
}

const gzipped = (start, pattern) => gzipOf(deflatedRun(start, pattern, 2100));
const zeros = (start = '') => deflatedRun(start, '\0', 2100);
const bytesNpy = (shape, type = '|u1') =>
  Buffer.from(
    npy(shape, [])
      .toString('latin1')
      .replace("'<f4', ", `'${type}',`)
      .replace(/ *\n$/, '')
      .padEnd(127)
      .concat('\n'),
    'latin1',
  );
const brotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } });
const TOO_FAR = /^LimitError: .*unpacks to over 200 times its size/;

const DATA = {
  'rows.csv.gz': [() => gzipped('a,b\n', '1,2\n'), TOO_FAR],
  'blank.csv.gz': [() => gzipped('a,b\n', '\n'), TOO_FAR],
  'short.csv': [() => `a,b${','.repeat(9e4)}\n${'1,2\n'.repeat(2e5)}`, /this row has 2 cells/],
  'document.json.gz': [() => gzipped('[', '{"a":1},'), TOO_FAR],
  'objects.json.gz': [() => gzipSync(`[${'{},'.repeat(1e7)}{}]`), /^LimitError: .*too many values/],
  'nested.json.gz': [() => gzipSync('['.repeat(3e7)), /^LimitError: .*too many values/],
  'lines.jsonl.gz': [() => gzipped('', '{"a":1}\n'), TOO_FAR],
  'rows.svm.gz': [() => gzipped('', '1 1:1\n'), TOO_FAR],
  'rows.txt.gz': [() => gzipped('', '__label__a b\n'), TOO_FAR],
  'table.parquet.gz': [() => gzipOf(zeros('PAR1')), TOO_FAR],
  'image.png.gz': [() => gzipOf(zeros()), TOO_FAR],
  'surplus.png': [() => pngOf(['IDAT', zlibOf(zeros())]), /more pixels than its header says/],
  'scans.jpg': [
    () => {
      const jpeg = fixture('progressive-grey.jpg');
      const scan = jpeg.subarray(jpeg.lastIndexOf('ffda', undefined, 'hex'), -2);
      return Buffer.concat([jpeg.subarray(0, -2), ...new Array(5000).fill(scan), jpeg.subarray(-2)]);
    },
    /over 100 scans/,
  ],
  'limit.npz': [
    () => zipOf('x.npy', zeros(bytesNpy([2100, 2 ** 20])), 2100 * 2 ** 20 + 128),
    /^LimitError: .*the limit is/,
  ],
  'surplus.npz': [() => zipOf('x.npy', zeros(bytesNpy([2, 2])), 132), /the size of x.npy is wrong/],
  'surplus.npy.gz': [() => gzipOf(zeros(bytesNpy([2, 2]))), /more data than its header says/],
  'sheet.xlsx': [() => xlsxOf('<row><c r="A1"><v>1</v></c></row>'.repeat(3e6)), TOO_FAR],
  'corner.xlsx': [
    () => xlsxOf('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    /reach row 1048576 and column XFD/,
  ],
  'far.xlsx': [() => xlsxOf('<row r="2e9"/>'), /larger than a sheet can be/],
  'address.xlsx': [() => xlsxOf('<row><c r="B\uFEFF\uFEFF\uFEFF\uFEFF1"><v>1</v></c></row>'), /is damaged/],
  'rows.xlsx': [() => xlsxOf('<row/>'.repeat(5e6)), /larger than a sheet can be/],
  'page.parquet': [() => parquetOf({ values: 5e8 }), /a page claims more/],
  'size.parquet': [() => parquetOf({ size: 2e9, total: 100, codec: 1 }), /a page claims more/],
  'total.parquet': [() => parquetOf({ size: 2e9, codec: 1 }), TOO_FAR],
  'run.parquet': [() => parquetOf({ page: [1, ...varint(2e9), 0] }), /a run of values is longer/],
  'rows.parquet': [() => parquetOf({ rows: 9e7 }), TOO_FAR],
  'gzip.parquet': [() => parquetOf({ codec: 2, pack: gzipSync, page: gzipOf(zeros()), size: 3 }), /damaged/],
  'brotli.parquet': [
    () => parquetOf({ codec: 4, pack: brotli, page: brotli(Buffer.alloc(6e8)), size: 3 }),
    /damaged/,
  ],
};
for (const [name, [make, refusal]] of Object.entries(DATA)) {
  test(`${name} is refused in little memory`, () =>
    assert.match(refusalOf({ [name]: make() }, `readDataset('${name}')`), refusal));
}

const LABELS = {
  'lines.gz': [() => gzipped('', '1\n'), TOO_FAR],
  'fewer-lines.gz': [() => gzipSync('1\n'.repeat(1e7)), /lines for 2 rows/],
  'labels.idx.gz': [() => gzipOf(zeros(idx([1e8], []))), /100000000 labels for the 2 rows/],
  'wide.npy.gz': [() => gzipOf(zeros(bytesNpy([2, 1e9]))), /each row has 1000000000 labels/],
  'text.npy.gz': [() => gzipOf(zeros(bytesNpy([1e9], '|S1'))), /1000000000 labels for the 2 rows/],
};
for (const [name, [make, refusal]] of Object.entries(LABELS)) {
  test(`the labels ${name} are refused in little memory`, () => {
    const files = { x: npy([2, 1], [1, 2]), [name]: make() };
    assert.match(refusalOf(files, `readDataset('x', { labels: '${name}' })`), refusal);
  });
}

test('the readers that browsers use refuse such files too', () => {
  const files = { text: gzipped('[', '1,'), array: gzipOf(zeros(bytesNpy([2, 2]))) };
  const named = (name) => `{ name: 'a', bytes: readFileSync('${name}') }`;
  assert.match(refusalOf(files, `steepest.readJson(readFileSync('text'))`), TOO_FAR);
  assert.match(refusalOf(files, `steepest.readLibsvm(${named('text')})`), TOO_FAR);
  assert.match(refusalOf(files, `steepest.readNpy(${named('array')})`), /more data than its header says/);
});

test("a PNG's colour profile is never unpacked", async () => {
  const profile = Buffer.concat([Buffer.from('name\0\0'), zlibOf(zeros())]);
  const bytes = pngOf(['iCCP', profile], ['IDAT', deflateSync(Buffer.alloc(72))]);
  assert.deepEqual(rowsOf(await readImages([{ name: 'a.png', bytes: () => bytes }])), [
    new Array(64).fill(0),
  ]);
});

test('repetitive data of a modest size, and arrays of any size, still read', async () => {
  assert.equal((await readCsv(gzipSync(`a,b\n${'1,2\n'.repeat(1e6)}`))).rows, 1e6);
  assert.deepEqual(cellsOf(await readParquet(parquetOf({}))), { x: [7, 7, 7, 7, 7] });
  const folder = folderWith({ 'x.gz': gzipSync(Buffer.concat([bytesNpy([50, 1e6]), Buffer.alloc(5e7)])) });
  assert.equal((await readDataset(join(folder, 'x.gz'))).train.rows, 50);
});
