import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crc32, gunzipSync } from 'node:zlib';
import { encode } from 'fast-png';
import { loadDigits } from 'steepest';
import { decodeImage } from '../../dist/data/images/decode.js';
import { readImages } from '../../dist/data/images/images.js';
import { resize } from '../../dist/data/images/resize.js';
import { assertSurvivesDamage, DATA, fixture, labelsOf, needsData, rowsOf } from '../support/files.js';
import { assertNear } from '../support/tables.js';

const file = (name) => ({ name, bytes: () => fixture(name) });
const flat = (width, height, ...colour) => {
  const data = Uint8Array.from(
    { length: width * height * colour.length },
    (_, at) => colour[at % colour.length],
  );
  return { name: 'flat.png', bytes: () => encode({ width, height, data, channels: colour.length }) };
};

test('every kind of PNG and JPEG looks as it does in Pillow: upright, and on white', async () => {
  for (const [name, { size, rgb }] of Object.entries(JSON.parse(fixture('expected.json')).images)) {
    const picture = await decodeImage(fixture(name), name);
    assert.deepEqual([picture.width, picture.height], size, name);
    const { pixels } = resize(picture, { ...picture, channels: 3 });
    const gap = Math.max(...rgb.map((value, at) => Math.abs(value - pixels[at])));
    assert.ok(gap <= 1, `${name} is off by ${gap}`);
  }
});

test('a photo that is shrunk as it is decoded has the means of the whole one', async () => {
  const whole = await decodeImage(fixture('photo.jpg'), 'photo.jpg');
  assert.deepEqual([whole.width, whole.height], [120, 200]);
  for (const [width, height] of [
    [5, 5],
    [15, 20],
    [30, 50],
  ]) {
    const size = { width, height, channels: 3 };
    assert.equal((await decodeImage(fixture('photo.jpg'), 'photo.jpg', size)).width, Math.max(15, 2 * width));
    const [row] = rowsOf(await readImages([file('photo.jpg')], 'folder', size));
    assertNear(row, resize(whole, size).pixels, 3);
  }
});

test('an image that is empty, cut short or of another kind is refused by name, and later ones still read', async () => {
  const [jpeg, png] = [fixture('photo.jpg'), fixture('l.png')];
  const tables = jpeg.indexOf('ffc4', 'hex');
  const refusals = [
    [Buffer.alloc(0), /^DataError: bad.jpg: the file is empty/],
    [Buffer.from('GIF89a'), /^DataError: bad.jpg: .*neither a PNG nor a JPEG/],
    [jpeg.subarray(0, -200), /^DataError: bad.jpg: .*cut short/],
    [png.subarray(0, -20), /^DataError: bad.jpg: .*cut short/],
    [Buffer.from(jpeg).fill(0xee, tables + 4, tables + 20), /^DataError: bad.jpg: .*damaged/],
  ];
  for (const [bytes, refusal] of refusals)
    await assert.rejects(
      readImages([file('photo.jpg'), { name: 'bad.jpg', bytes: () => bytes }], 'folder'),
      refusal,
    );
  assert.equal((await readImages([file('photo.jpg')], 'folder')).rows, 1);
});

test('a 16-bit PNG keeps its depth', async () => {
  const [row] = rowsOf(await readImages([file('grey16.png')], 'folder'));
  assert.deepEqual(
    row.map((value) => (value / 255).toFixed(5)),
    ['0.00000', '0.01526', '1.00000'],
  );
});

test('resizing takes the mean of the area covered', () => {
  const picture = { width: 3, height: 2, channels: 1, pixels: Uint8Array.of(0, 90, 180, 60, 150, 240) };
  assert.deepEqual([...resize(picture, { width: 2, height: 1, channels: 1 }).pixels], [60, 180]);
  assert.deepEqual([...resize(picture, { width: 1, height: 4, channels: 1 }).pixels], [90, 90, 150, 150]);
  const red = { width: 1, height: 1, channels: 3, pixels: Uint8Array.of(255, 0, 0) };
  assert.deepEqual([...resize(red, { width: 1, height: 1, channels: 1 }).pixels], [76]);
});

test('images get one size: their own if small, and colour only if one has it', async () => {
  const shapeOf = async (...files) => (await readImages(files, 'folder')).columns[0].image;
  assert.deepEqual(await shapeOf(flat(5, 4, 9, 9, 9), flat(5, 4, 9), flat(50, 9, 9)), {
    height: 4,
    width: 5,
    channels: 1,
  });
  assert.deepEqual(await shapeOf(flat(200, 50, 9), flat(200, 50, 1, 2, 3)), {
    height: 16,
    width: 64,
    channels: 3,
  });
  const table = await readImages([flat(90, 70, 7)], 'folder', { height: 1, width: 2, channels: 3 });
  assert.deepEqual(rowsOf(table), [[7, 7, 7, 7, 7, 7]]);
});

test('an image that claims a vast size is refused before it is decoded', async () => {
  const png = Buffer.from(fixture('l.png'));
  png.writeUInt32BE(60000, 16);
  png.writeUInt32BE(60000, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  await assert.rejects(decodeImage(png, 'vast.png'), /^LimitError: vast.png: .*60000 x 60000/);
  const jpeg = Buffer.from(fixture('turned-1.jpg'));
  jpeg.writeUInt32BE(0x20002000, jpeg.indexOf('ffc0', 'hex') + 5);
  await assert.rejects(decodeImage(jpeg, 'vast.jpg'), /^DataError: vast.jpg: .*fewer pixels than its header/);
});

test('any cut or changed byte ends in a picture or a typed error', { timeout: 20_000 }, async () => {
  for (const name of ['palette.png', 'turned-6.jpg', 'progressive-grey.jpg']) {
    await assertSurvivesDamage(fixture(name), (bytes) =>
      readImages([{ name, bytes: () => bytes }], 'folder'),
    );
  }
});

test('the embedded digits are 1,797, a fifth of each kept for testing', async () => {
  const { train, test } = await loadDigits();
  assert.deepEqual([train.rows, test.rows], [1442, 355]);
  assert.deepEqual(rowsOf(train)[0].slice(0, 8), [0, 0, 80, 207, 143, 16, 0, 0]);
  assert.equal(new Set(labelsOf(test.columns[1])).size, 10);
});

test('the embedded digits are those that scikit-learn publishes', needsData, async () => {
  const published = gunzipSync(readFileSync(join(DATA, 'as-published/sklearn-digits.csv.gz')));
  const { train, test } = await loadDigits();
  const lines = [train, test].flatMap((table) =>
    rowsOf(table).map((row, at) =>
      [...row.map((pixel) => Math.round((pixel * 16) / 255)), table.columns[1].values[at]].join(),
    ),
  );
  assert.deepEqual(lines.sort(), published.toString().trim().split('\n').sort());
});
