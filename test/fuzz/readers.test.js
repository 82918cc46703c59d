// Seeded mutations of sound files, for the parsers that are written here. Whatever comes out must be a regular
// table or one of our own errors. STEEPEST_FUZZ_ROUNDS sets the number of mutants of each sample.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readCsv, readIdx, readImages, readLibsvm, readNpy, readXlsx, SteepestError } from 'steepest';
import { Random } from '../../dist/core/random.js';
import { readArray } from '../../dist/data/arrays/array.js';
import { openNpy } from '../../dist/data/arrays/npy.js';
import { NpzArchive } from '../../dist/data/arrays/npz.js';
import { dateOf } from '../../dist/data/cells/dates.js';
import { clockOf, durationOf } from '../../dist/data/cells/durations.js';
import { listOf, vectorOf } from '../../dist/data/cells/lists.js';
import { boundOf, quantityOf } from '../../dist/data/cells/quantities.js';
import { readCsvChunks } from '../../dist/data/csv/csv.js';
import { xlsxOf } from '../support/crafted.js';
import { fixture, idx, npy } from '../support/files.js';
import { cellsOf, collect } from '../support/tables.js';

const ROUNDS = Number(process.env.STEEPEST_FUZZ_ROUNDS ?? 200);
const TOKENS = [
  ...'",;|\t\n\r \\.-+e:#/()0179TZ\0\uFEFFé🦊',
  ...['""', '\r\n', 'NA', '1e999', '99999999999999999999', '4294967295', '-1', 'sep=', 'qid:', 'True'],
].map((text) => Buffer.from(text));
const EXTREMES = [[0], [0xff], [0x80], [0x7f, 0xff, 0xff, 0xff], [0xff, 0xff, 0xff, 0xff]].map((bytes) =>
  Buffer.from(bytes),
);

function mutated(sample, random) {
  const pick = (choices) => choices[random.below(choices.length)];
  let bytes = Buffer.from(sample);
  for (let left = 1 + random.below(4); left > 0; left--) {
    const [at, other] = [random.below(bytes.length + 1), random.below(bytes.length + 1)];
    const added = pick([
      pick(TOKENS),
      pick(TOKENS),
      pick(EXTREMES),
      Buffer.of(random.below(256)),
      bytes.subarray(other, other + random.below(30)),
      Buffer.alloc(0),
    ]);
    const removed = pick([
      0,
      1,
      added.length,
      added.length,
      random.below(20),
      random.below(8) ? 1 : bytes.length,
    ]);
    bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  }
  return bytes;
}

/** Gives `check` mutants of each sample. It must pass the samples themselves, and may refuse a mutant. */
function fuzz(name, samples, check) {
  test(`mutants of ${name}`, async () => {
    const random = new Random(0, name);
    for (const sample of samples) {
      await check(Buffer.from(sample));
      for (let round = 0; round < ROUNDS; round++) {
        const bytes = mutated(sample, random);
        try {
          await check(bytes);
        } catch (cause) {
          if (!(cause instanceof SteepestError))
            assert.fail(`${cause.stack}\nfrom the bytes ${bytes.toString('hex')}`);
        }
      }
    }
  });
}

function assertRegular({ rows, columns }) {
  for (const { kind, values, codes, dictionary } of columns) {
    if (kind === 'numbers') assert.equal(values.length, rows);
    else if (kind === 'strings')
      assert.ok(codes.length === rows && codes.every((code) => code >= -1 && code < dictionary.length));
    else if (values.indices)
      assert.ok(values.offsets.length === rows + 1 && values.indices.every((at) => at < values.columns));
    else assert.deepEqual([values.rows, values.values.length], [rows, rows * values.columns]);
  }
}

const named = (bytes) => ({ name: 'mutant', bytes });
const BODY = '1.5,12,"Bonn, West"\n-2.25e-3,7,Köln 🦊\r\n0.12345678901234567,,"a ""b"""\n,,\n100,-0,x\n';
const CSV = [
  `size,count,city\n${BODY}`,
  'sep=;\nTitle\n\na;b\n1,5;x\n2.000,5;y\na;b\n3;z\nTotal;9\n',
  'text\ty\n"Wow\ta\n5"\tb\n"x\\"y"\tc\n',
  '"a" "b"\n"1" 1.5 "x y"\n"2" 2.5 "z"\n',
  '  1   2.5  a\n 10   3.5  b\n',
  gzipSync(`size,count,city\n${BODY}`),
];
const SCHEMA = {
  names: ['size', 'count', 'city'],
  inputs: ['size', 'count'],
  targets: ['city'],
  numbers: ['size'],
};
fuzz('CSV', CSV, async (bytes) => assertRegular(await readCsv(bytes)));
fuzz('CSV for a model', [CSV[0], BODY], async (bytes) => {
  assertRegular(await readCsv(bytes, { schema: SCHEMA }));
  for (const chunk of await collect(readCsvChunks(bytes, { schema: SCHEMA }))) assertRegular(chunk);
});

// The scanner takes over after the first 128 KiB, but not from a row of two lines, nor after it in the same block.
const LEAD = Buffer.from(`size,count,city\n${`0.5,1,${'w'.repeat(500)}\n`.repeat(270)}`);
const ODD_ROW = Buffer.from('1,1,"two\nlines"\n');
fuzz('CSV rows, which the scanner must read as the general parser does', [BODY], async (bytes) => {
  const read = (...blocks) =>
    readCsv(blocks, { schema: { ...SCHEMA, targets: ['y'] } }).then(
      (table) => Object.values(cellsOf(table)).map((cells) => cells.slice(271)),
      (error) => (error instanceof SteepestError ? 'refused' : Promise.reject(error)),
    );
  assert.deepEqual(await read(LEAD, ODD_ROW, bytes), await read(LEAD, Buffer.concat([ODD_ROW, bytes])));
});

const MATRIX = npy([3, 2], [1, 2, 3, 4, 5, 6]);
fuzz(
  'NPY',
  [
    MATRIX,
    gzipSync(MATRIX),
    ...['fortran', 'half', 'big-endian-int64'].map((name) => fixture(`${name}.npy`)),
  ],
  async (bytes) => assertRegular(await readNpy(named(bytes))),
);
fuzz('NPY labels', [fixture('text-labels.npy'), fixture('large-labels.npy'), MATRIX], async (bytes) =>
  assertRegular(await readNpy(named(MATRIX), named(bytes))),
);
fuzz('NPZ', [fixture('keras.npz')], async (bytes) =>
  assertRegular(await readArray(await openNpy(new NpzArchive(bytes, 'mutant').open('x_train')))),
);
const IMAGES = idx([2, 2, 2], [1, 2, 3, 4, 5, 6, 7, 8]);
fuzz('IDX', [IMAGES, gzipSync(IMAGES), idx([2, 1], [1, 2], 14)], async (bytes) =>
  assertRegular(await readIdx(named(bytes))),
);
fuzz('IDX labels', [idx([2], [3, 7]), idx([2, 2], [1, 2, 3, 4], 12)], async (bytes) =>
  assertRegular(await readIdx(named(IMAGES), named(bytes))),
);
fuzz(
  'LIBSVM',
  ['1 qid:3 1:0.5 7:-2e3#why\n-1 2:1\r\n# note\n \n', fixture('multilabel.svm')],
  async (bytes) => {
    for (const width of [undefined, 3]) assertRegular(await readLibsvm(named(bytes), { width }));
  },
);
fuzz('images', ['turned-6.jpg', 'restarts.jpg', 'cmyk.jpg', 'turned.png'].map(fixture), async (bytes) =>
  assertRegular(await readImages([{ name: 'mutant', bytes: () => bytes }], { width: 2, height: 2 })),
);

fuzz(
  'sheets',
  [
    '<row r="1"><c r="A1" t="str"><v>a</v></c><c r="B1" t="b"><v>1</v></c></row><row r="3"><c r="B3" t="d"><v>2024-01-31</v></c></row>',
  ],
  async (bytes) => assertRegular(await readXlsx(xlsxOf(bytes.toString()))),
);

const DATES = [
  '2024-02-29T23:59:58.5+05:30',
  '31.01.2024',
  '1/31/24 5:00 PM',
  'Wed, January 31, 2024',
  '2024年1月31日',
  '20141013T000000',
  '29Nov2022',
  '2020-W53-7',
  'Q3 2021',
  '02-Jan-21 10.15.30.000 AM',
  'Tue, 29 Nov 2022 17:03:09 -0500 (EST)',
];
fuzz('dates', DATES, (bytes) => {
  for (const order of [undefined, 'day-first', 'month-first']) {
    const time = dateOf(bytes.toString(), order);
    // A missing cell is NaN, and any other number must be a time that `Date` can hold.
    assert.ok(
      time === undefined || Number.isNaN(time) || !Number.isNaN(new Date(time).getTime()),
      String(time),
    );
  }
});

fuzz('quantities', ['74 km/h', '$ (1,525.00)', 'R$ 675,-', `5'11"`, 'over 1e-3 kg', '65+'], (bytes) => {
  for (const decimal of ['.', ',']) {
    const quantity = quantityOf(boundOf(bytes.toString())?.limit ?? bytes.toString(), decimal);
    assert.ok(!quantity || (Number.isFinite(quantity.value) && typeof quantity.unit === 'string'));
  }
});

fuzz('times', ['1:02:03.5', '-1 day, 23:00:00', 'P1DT5M', '1h 30m', '2.03:00:00', '5.30 p.m.'], (bytes) => {
  assert.notEqual(Math.abs(durationOf(bytes.toString())), Infinity);
  const time = clockOf(bytes.toString());
  assert.ok(!(time < 0 || time > 26 * 3_600_000), String(time));
});

fuzz(
  'lists',
  ['a|b', `['a' 'b c']`, '{a,"b"}', '[[1,2],[3,null]]', 'tensor([1., 2e-3], dtype=x)'],
  (bytes) => {
    const text = bytes.toString();
    assert.ok(listOf(text).every((item) => item !== '' && typeof item !== 'object'));
    const vector = vectorOf(text);
    assert.ok(vector === undefined || Array.isArray(vector));
  },
);
