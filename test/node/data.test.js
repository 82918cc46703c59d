import assert from 'node:assert/strict';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { encode } from 'fast-png';
import { readChunks, readDataset, readTable } from 'steepest/node';
import {
  assertSurvivesDamage,
  fixture,
  fixturePath,
  folderWith,
  idx,
  labelsOf,
  npy,
  rowsOf,
} from '../support/files.js';

const grey = (level, side = 2) =>
  encode({ width: side, height: side, channels: 1, data: new Uint8Array(side * side).fill(level) });
const read = (name, content, options) => readDataset(join(folderWith({ [name]: content }), name), options);

const IDX_SET = {
  'train-images-idx3-ubyte.gz': gzipSync(idx([2, 1, 2], [1, 2, 3, 4])),
  'train-labels.idx1-ubyte': idx([2], [3, 7]),
  't10k-images-idx3-ubyte': idx([1, 1, 2], [5, 6]),
  't10k-labels-idx1-ubyte.gz': gzipSync(idx([1], [7])),
};

test('the reader is chosen by content, gzipped or not', async () => {
  const samples = {
    csv: 'a,b\n1,2\n3,4\n',
    json: '[{"a":1,"b":2},{"a":3,"b":4}]',
    jsonl: '{"a":1,"b":2}\n{"a":3,"b":4}\n',
  };
  for (const content of Object.values(samples).flatMap((text) => [text, gzipSync(text)])) {
    assert.deepEqual((await read('data', content)).train.columns.map(labelsOf), [
      [1, 3],
      [2, 4],
    ]);
  }
  for (const bytes of [npy([2, 2], [0, 2, 3, 4]), idx([2, 2], [0, 2, 3, 4]), '1 1:2\n0 0:3 1:4\n']) {
    for (const content of [bytes, gzipSync(bytes)])
      assert.deepEqual(rowsOf((await read('data', content)).train), [
        [0, 2],
        [3, 4],
      ]);
  }
});

test('a file that no reader takes is named for what it is', async () => {
  await assert.rejects(read('book.xlsx', fixture('keras.npz')), /book.xlsx: .*spreadsheet/);
  await assert.rejects(
    read('book.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex')),
    /an XLS spreadsheet, or one with a password/,
  );
  await assert.rejects(readDataset('mnsit'), /named sets are digits, mnist, fashion-mnist/);
  await assert.rejects(read('a9a.bz2', 'BZh91AY&SY'), /bzip2/);
  await assert.rejects(read('cat.gif', 'GIF89a'), /neither PNG nor JPEG/);
  await assert.rejects(read('x.npy', 'a,b\n1,2\n3,4\n'), /not a NumPy file/);
  await assert.rejects(
    readDataset(join(folderWith(), 'absent.csv')),
    /^FileError: cannot read .*absent.csv: no such file/,
  );
  await assert.rejects(readDataset(folderWith({ 'train.csv': 'a\n' })), /name it, as in .*train.csv/);
});

test('an IDX folder has a test part, which later reads use', async () => {
  const folder = folderWith(IDX_SET);
  const { train, test } = await readDataset(folder);
  assert.deepEqual(
    [rowsOf(train), labelsOf(train.columns[1]), train.task],
    [
      [
        [1, 2],
        [3, 4],
      ],
      [3, 7],
      'classify',
    ],
  );
  assert.deepEqual([rowsOf(test), labelsOf(test.columns[1])], [[[5, 6]], [7]]);
  assert.deepEqual(rowsOf(await readTable(folder, {})), [[5, 6]]);
});

test('an IDX file finds its labels beside it, and picks one of several sets', async () => {
  const prefixed = ['a-', 'b-'].flatMap((prefix) =>
    Object.entries(IDX_SET).map(([name, bytes]) => [prefix + name, bytes]),
  );
  const folder = folderWith(Object.fromEntries(prefixed));
  await assert.rejects(readDataset(folder), /several IDX sets.*\n.*a-train-images.*\n.*b-train-images/);
  const file = join(folder, 'b-train-images-idx3-ubyte.gz');
  assert.equal((await readDataset(file)).test.rows, 1);
  assert.deepEqual(labelsOf((await readTable(file, {})).columns[1]), [3, 7]);
});

test('damage to a gzipped IDX file never passes for other pixels', { timeout: 20_000 }, () => {
  const name = 'train-images-idx3-ubyte.gz';
  return assertSurvivesDamage(
    IDX_SET[name],
    async (bytes) =>
      assert.deepEqual(rowsOf((await read(name, bytes)).train), [
        [1, 2],
        [3, 4],
      ]),
    80,
  );
});

test('a header that claims 4 billion rows is refused', async () => {
  for (const bytes of [idx([4e9, 28, 28], [1]), npy([4e9, 768], [1])]) {
    for (const content of [bytes, gzipSync(bytes)])
      await assert.rejects(read('data', content), /cut short or damaged/);
  }
});

test('labels come from lines, NPY, IDX or an archive, and must match the rows', async () => {
  const folder = folderWith({
    x: npy([3, 1], [1, 2, 3]),
    lines: '0\n1\n0\n',
    npy: npy([3], [0, 1, 0]),
    idx: idx([3], [0, 1, 0]),
    short: '0\n1\n',
  });
  const labelled = (labels) => readDataset(join(folder, 'x'), { labels });
  for (const labels of [
    ...['lines', 'npy', 'idx'].map((name) => join(folder, name)),
    `${fixturePath('keras.npz')}:y_train`,
  ]) {
    assert.deepEqual(labelsOf((await labelled(labels)).train.columns[1]), [0, 1, 0]);
  }
  await assert.rejects(labelled(join(folder, 'short')), /short: there are 2 labels for the 3 rows/);
  await assert.rejects(
    read('t.csv', 'x,y\n1,2\n3,4\n5,6\n', { labels: join(folder, 'lines') }),
    /column "y": .*rename/,
  );
});

test('an NPZ archive in the layout of Keras is a whole set', async () => {
  const { train, test } = await readDataset(fixturePath('keras.npz'));
  assert.deepEqual([train.rows, train.columns[0].image.width, labelsOf(test.columns[1])], [3, 2, [1, 1]]);
});

test('class folders are read in a fixed order, and stray files are skipped', async () => {
  const folder = folderWith({
    '9/b.png': grey(90),
    '2/a.PNG': grey(20),
    '2/._a.png': 'resource fork',
    '11/deeper/c.png': grey(110, 7),
    '11/notes.txt': '',
    '.DS_Store': '',
    '.ipynb_checkpoints/d.png': grey(1),
    'loose.png': grey(5),
  });
  symlinkSync(folder, join(folder, '9/circle'), 'junction');
  const notes = [];
  const { train } = await readDataset(folder, { onNote: (note) => notes.push(note) });
  assert.deepEqual(
    train.files.map((file) => relative(folder, file)),
    [join('11/deeper/c.png'), join('2/a.PNG'), join('9/b.png')],
  );
  assert.deepEqual(
    [labelsOf(train.columns[1]), rowsOf(train)[0]],
    [
      [11, 2, 9],
      [110, 110, 110, 110],
    ],
  );
  assert.match(notes.join('\n'), /notes.txt\.\n.*have no class/);
  const chunks = [];
  for await (const chunk of readChunks(folder, {})) chunks.push(chunk.rows);
  assert.deepEqual(chunks, [4]);
});

test('train and test folders of images share one size; a class may be called train', async () => {
  const { train, test } = await readDataset(
    folderWith({ 'train/a/1.png': grey(1), 'train/b/1.png': grey(2), 'val/b/1.png': grey(3, 9) }),
  );
  assert.deepEqual([labelsOf(train.columns[1]), rowsOf(test)], [['a', 'b'], [[3, 3, 3, 3]]]);
  const vehicles = await readDataset(
    folderWith({ 'bus/1.png': grey(1), 'train/1.png': grey(2), 'train/old/2.png': grey(2) }),
  );
  assert.deepEqual(labelsOf(vehicles.train.columns[1]), ['bus', 'train', 'train']);
});

test('no file stays open, whether reading ends, fails or is left early', {
  skip: process.platform !== 'linux',
}, async () => {
  const folder = folderWith({
    good: npy([300_000, 2], new Float32Array(600_000)),
    bad: gzipSync(npy([9, 9], [1])),
  });
  const before = readdirSync('/proc/self/fd').length;
  await readDataset(join(folder, 'good'));
  await assert.rejects(readDataset(join(folder, 'bad')));
  for await (const chunk of readChunks(join(folder, 'good'), {})) if (chunk.rows > 0) break;
  assert.equal(readdirSync('/proc/self/fd').length, before);
});

test('images decoded on several threads keep their order, and a bad one its error', async () => {
  const data = new Uint8Array(500 * 500);
  const large = [10, 20, 30].map((level) =>
    encode({ width: 500, height: 500, channels: 1, data: data.fill(level) }),
  );
  const names = Array.from({ length: 200 }, (_, at) => `a/${1000 + at}.png`);
  const folder = folderWith(Object.fromEntries(names.map((name, at) => [name, large[at % 3]])));
  const options = { imageSize: { width: 1, height: 1 } };
  assert.deepEqual(
    rowsOf((await readDataset(folder, options)).train),
    names.map((_, at) => [10 + 10 * (at % 3)]),
  );
  for (const name of names.slice(60)) writeFileSync(join(folder, name), large[0].subarray(0, 50));
  await assert.rejects(readDataset(folder, options), /^DataError: .*1\d{3}.png: the image cannot be decoded/);
});

test('rows can be read with no layout', async () => {
  const path = join(folderWith({ 'a.csv': 'size,kind\n1,a\n2,b\n' }), 'a.csv');
  assert.deepEqual((await readTable(path)).columns.map(labelsOf), [
    [1, 2],
    ['a', 'b'],
  ]);
  assert.equal((await readChunks(path).next()).value.rows, 2);
});
