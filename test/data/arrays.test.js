import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import * as steepest from 'steepest';
import { readArray, readArrayChunks } from '../../dist/data/arrays/array.js';
import { openIdx } from '../../dist/data/arrays/idx.js';
import { findIdxSets, readIdxPart } from '../../dist/data/arrays/idx-set.js';
import { openNpy, readNpyLabels } from '../../dist/data/arrays/npy.js';
import { NpzArchive } from '../../dist/data/arrays/npz.js';
import { fromBytes } from '../../dist/data/byte-reader.js';
import {
  assertSurvivesDamage,
  DATA,
  fixture,
  idx,
  inPieces,
  labelsOf,
  needsData,
  npy,
  rowsOf,
} from '../support/files.js';

const expected = JSON.parse(fixture('expected.json'));
const readIdx = async (source) => readArray(await openIdx(source));
const readNpy = async (source) => readArray(await openNpy(source));

test('IDX files of every type read to their values', async () => {
  const samples = {
    8: [0, 255],
    9: [-128, 127],
    11: [-300, 2],
    12: [-70000, 3],
    13: [0.5, -2],
    14: [0.25, 1e9],
  };
  for (const [type, values] of Object.entries(samples)) {
    const table = await readIdx(inPieces(idx([2, 2], [...values, 1, 0], Number(type)), 3));
    assert.deepEqual(rowsOf(table), [values, [1, 0]]);
  }
});

test('IDX images stay bytes, keep their shape and are not copied', async () => {
  const bytes = idx([1, 2, 3], [1, 2, 3, 4, 5, 6]);
  const [x] = (await readIdx(fromBytes(bytes, 'images'))).columns;
  assert.deepEqual(x.image, { height: 2, width: 3, channels: 1 });
  assert.equal(x.values.values.buffer, bytes.buffer);
});

test('an IDX file that is cut, too long or vastly overstated is refused', async () => {
  const whole = idx([2, 2], [1, 2, 3, 4]);
  await assert.rejects(readIdx(inPieces(whole.subarray(0, -1))), /^DataError: sample: .*cut short/);
  await assert.rejects(readIdx(inPieces([...whole, 0])), /more data than its header/);
  await assert.rejects(readIdx(fromBytes(idx([1e6, 28, 28], [1]), 'f')), /cut short/);
  await assert.rejects(readIdx(inPieces(idx([4e9, 28, 28], [1]))), /^LimitError.*4000000000 x 28 x 28/);
  await assert.rejects(readIdx(inPieces(idx([0, 28, 28], []))), /empty/);
});

test('IDX sets are found in every spelling', () => {
  for (const paths of [
    [
      'train-images-idx3-ubyte',
      'train-labels-idx1-ubyte.gz',
      't10k-images-idx3-ubyte.gz',
      't10k-labels-idx1-ubyte',
    ],
    [
      'train-images.idx3-ubyte',
      'train-labels.idx1-ubyte',
      't10k-images.idx3-ubyte',
      't10k-labels.idx1-ubyte',
    ],
    [
      'train-images-idx3-ubyte.gz',
      'train-labels-idx2-int.gz',
      'test-images-idx3-ubyte.gz',
      'test-labels-idx2-int.gz',
    ].map((name) => `qmnist-${name}`),
    [
      'train/images-idx3-ubyte',
      'train/labels-idx1-ubyte',
      'test\\images-idx3-ubyte',
      'test/t10k-labels-idx1-ubyte',
    ],
  ]) {
    const [set, ...others] = findIdxSets(['README', '._train-images-idx3-ubyte', ...paths]);
    assert.deepEqual(
      [set.train.images, set.train.labels, set.test.images, set.test.labels, ...others],
      paths,
    );
  }
  const sets = findIdxSets([
    'emnist-digits-train-images-idx3-ubyte',
    'emnist-letters-train-images-idx3-ubyte',
  ]);
  assert.deepEqual(
    sets.map(({ prefix }) => prefix),
    ['emnist-digits-', 'emnist-letters-'],
  );
});

test('EMNIST images are turned upright, and QMNIST labels give their class', async () => {
  const images = fromBytes(idx([1, 2, 3], [1, 2, 3, 4, 5, 6]), 'data/emnist-letters-train-images-idx3-ubyte');
  const table = await readIdxPart(images, inPieces(idx([1, 8], [26, 4, 2578, 69, 37, 279260, 0, 0], 12)));
  assert.deepEqual(rowsOf(table), [[1, 4, 2, 5, 3, 6]]);
  assert.deepEqual(table.columns.slice(1).map(labelsOf), [[26]]);
  await assert.rejects(readIdxPart(images, inPieces(idx([3], [1, 2, 3]))), /3 labels for the 1 rows/);
});

test('NPY in Fortran order, big-endian, float16 and int64 gives the rows that NumPy does', async () => {
  for (const [name, rows] of Object.entries(expected.arrays)) {
    assert.deepEqual(rowsOf(await readNpy(inPieces(fixture(name)))), rows, name);
  }
});

test('a large NPY file reads alike whole, in chunks and from Fortran order', async () => {
  const [rows, columns] = [17001, 9];
  const values = Array.from({ length: rows * columns }, (_, at) => at);
  const bytes = npy([rows, columns], values);
  const whole = rowsOf(await readNpy(inPieces(bytes, 10007)));
  assert.deepEqual(whole.flat(), values);
  const chunks = [];
  for await (const table of readArrayChunks(await openNpy(inPieces(bytes, 10007))))
    chunks.push(rowsOf(table));
  assert.ok(chunks.length > 1);
  assert.deepEqual(chunks.flat(), whole);
  const fortran = npy(
    [rows, columns],
    values.map((at) => (at % rows) * columns + Math.floor(at / rows)),
  );
  fortran.write('True ', fortran.indexOf('False'));
  assert.deepEqual(rowsOf(await readNpy(inPieces(fortran, 10007))), whole);
});

test('NPY labels may be text, large whole numbers or several columns; pickles are refused', async () => {
  const read = async (bytes, rows = 3) => (await readNpyLabels(inPieces(bytes), { rows })).map(labelsOf);
  assert.deepEqual(await read(fixture('text-labels.npy')), [['cat', '大熊猫', '🦊']]);
  assert.deepEqual(await read(fixture('large-labels.npy')), [[2 ** 40 + 1, -3, 2 ** 24 + 1]]);
  assert.deepEqual(await read(npy([2, 2], [1, 2, 3, 4]), 2), [
    [1, 3],
    [2, 4],
  ]);
  await assert.rejects(read(fixture('pickled.npy')), /pickled Python objects/);
  await assert.rejects(readNpy(inPieces(fixture('text-labels.npy'))), /only as labels/);
});

test('an NPZ archive gives its parts by their customary names', async () => {
  const archive = new NpzArchive(fixture('keras.npz'), 'keras.npz');
  assert.deepEqual(archive.find('test'), { x: 'x_test', y: 'y_test' });
  assert.deepEqual(rowsOf(await readNpy(archive.open('x_test'))), [
    [0, 1, 2, 3],
    [4, 5, 6, 7],
  ]);
  assert.throws(() => archive.open('x'), /keras.npz:x_train, keras.npz:y_train/);
});

test('an NPZ array whose checksum is wrong is refused, stored or deflated', async () => {
  for (const level of [0, 6]) {
    const zip = Buffer.from(zipSync({ 'x.npy': npy([2, 1], [1, 2]) }, { level }));
    const read = () => readNpy(new NpzArchive(zip, 'a.npz').open('x'));
    assert.deepEqual(rowsOf(await read()), [[1], [2]]);
    zip[zip.lastIndexOf('PK\x01\x02') + (level ? 16 : -1)] ^= 1;
    await assert.rejects(read(), /^DataError: a.npz: .*the checksum of x.npy is wrong/);
  }
});

test('any cut or changed byte ends in a value or a typed error', { timeout: 20_000 }, async () => {
  const sized = (bytes) => fromBytes(bytes, 'damaged');
  await assertSurvivesDamage(idx([2, 2, 2], [1, 2, 3, 4, 5, 6, 7, 8], 11), (bytes) => readIdx(sized(bytes)));
  await assertSurvivesDamage(idx([2, 2, 2], [1, 2, 3, 4, 5, 6, 7, 8]), (bytes) => readIdx(inPieces(bytes)));
  await assertSurvivesDamage(fixture('fortran.npy'), (bytes) => readNpy(sized(bytes)), 400);
  await assertSurvivesDamage(
    fixture('text-labels.npy'),
    (bytes) => readNpyLabels(sized(bytes), { rows: 3 }),
    400,
  );
  await assertSurvivesDamage(
    fixture('keras.npz'),
    (bytes) => readNpy(new NpzArchive(bytes, 'damaged').open('x_test')),
    400,
  );
});

test('the files of npyjs read to their recorded last values', needsData, async () => {
  const folder = join(DATA, 'formats/npy/npyjs');
  const records = JSON.parse(readFileSync(join(folder, 'records.json')));
  for (const name of readdirSync(folder).filter((name) => name.endsWith('.npy'))) {
    const reading = readNpy(fromBytes(readFileSync(join(folder, name)), name));
    if (/complex|unicode/.test(name)) await assert.rejects(reading, /holds (complex numbers|text)/);
    else
      assert.deepEqual(
        rowsOf(await reading)
          .flat()
          .slice(-5),
        records[`./data/${name.slice(0, -4)}`].map(Number),
        name,
      );
  }
});

test('the files of npyio read to their values', needsData, async () => {
  const folder = join(DATA, 'formats/npy/npyio');
  const read = async (name) => rowsOf(await readNpy(fromBytes(readFileSync(join(folder, name)), name)));
  const counting = (rows, columns) =>
    Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, at) => row * columns + at));
  const shapes = {
    scalar: [[42]],
    '1x1': [[42]],
    '6x1': counting(6, 1),
    '2x3': counting(2, 3),
    '2x3x4': counting(2, 12),
  };
  for (const name of readdirSync(folder).filter((name) => /^data.*npy$/.test(name))) {
    const rows = name.endsWith('2x3_forder.npy')
      ? [
          [0, 2, 4],
          [1, 3, 5],
        ]
      : shapes[name.split('_')[2]];
    assert.deepEqual(await read(name), rows, name);
  }
  assert.deepEqual((await read('nans_inf.npy')).flat(), [Number.NaN, -Infinity, 0, Infinity]);
  for (const order of ['corder', 'forder']) {
    const archive = new NpzArchive(readFileSync(join(folder, `data_float64_${order}.npz`)), order);
    assert.deepEqual(rowsOf(await readNpy(archive.open('arr1'))), counting(6, 1));
  }
});

test('the public readers take bytes, gzipped or not, with no help from Node', async () => {
  const images = { name: 'images', bytes: gzipSync(idx([2, 1, 2], [1, 2, 3, 4])) };
  const tables = [
    await steepest.readIdx(images, { name: 'labels', bytes: idx([2], [5, 6]) }),
    await steepest.readNpy(
      { name: 'x', bytes: npy([2, 2], [1, 2, 3, 4]) },
      { name: 'y', bytes: npy([2], [5, 6]) },
    ),
    await steepest.readLibsvm({ name: 'rows', bytes: gzipSync('5 0:1 1:2\n6 0:3 1:4') }),
  ];
  await assert.rejects(
    steepest.readIdx({ ...images, bytes: images.bytes.subarray(0, -9) }),
    /^DataError: images: the gzip/,
  );
  for (const table of tables)
    assert.deepEqual(
      [...rowsOf(table), labelsOf(table.columns[1])],
      [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
    );
  assert.equal(
    (await steepest.readImages([{ name: 'l.png', bytes: () => fixture('l.png') }])).columns[0].image.width,
    5,
  );
});
