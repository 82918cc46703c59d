import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readJson, readParquet, train } from 'steepest';
import { readChunks, readDataset, readTable } from 'steepest/node';
import { folderWith } from '../support/files.js';
import { bytesOf, cellsOf, collect, tableFixture } from '../support/tables.js';

const pathOf = (name) => fileURLToPath(new URL(`../fixtures/parquet/${name}`, import.meta.url));
const fixture = (name) => readFileSync(pathOf(`${name}.parquet`));
const SIZES = { size: [0.5, 1.5, 2.5, 3.5], y: ['a', 'a', 'b', 'b'] };

test("pandas' index is left out unless it has a name, and rows without it can be predicted", async () => {
  for (const name of ['index', 'index-fastparquet']) {
    const table = await readParquet(fixture(name));
    assert.deepEqual(cellsOf(table), SIZES);
    assert.match(table.notes[0], /the index that pandas stored/);
  }
  const model = await train(await readParquet(fixture('index')), { target: 'y', optimizer: 'lbfgs' });
  assert.equal(model.predict({ size: 3.5 }).prediction, 'b');
  const day = [1, 2, 3, 4].map((date) => Date.UTC(2024, 0, date));
  assert.deepEqual(cellsOf(await readParquet(fixture('index-named'))), { ...SIZES, day });
});

test('a model that was trained on an index, or on bytes as text, still gets them', async () => {
  const schemaWith = (input) => ({ schema: { names: [input], inputs: [input], targets: [], numbers: [] } });
  const indexed = await readParquet(fixture('index'), schemaWith('__index_level_0__'));
  assert.deepEqual(cellsOf(indexed).__index_level_0__, [3, 4, 9, 20]);
  assert.equal(cellsOf(await readParquet(fixture('images'), schemaWith('digest'))).digest[1], 'ab');
});

test('a time of day is clock text and a duration is seconds, whoever wrote them', async () => {
  const span = [172_803, null, 90];
  for (const writer of ['ms', 'us', 'ns', 'polars', 'duckdb']) {
    const cells = cellsOf(await readParquet(fixture(`times-${writer}`)));
    assert.deepEqual(cells, { clock: ['17:03:09.5', null, '00:00:10'], span }, writer);
  }
  assert.deepEqual(cellsOf(await readParquet(fixture('times-fastparquet'))), { span });
});

test('encoded images are images of one size; their paths and other bytes are left out', async () => {
  const { train: table } = await readDataset(pathOf('images.parquet'));
  const image = [[10, 10, 10, 10], [200, 200, 200, 200], null, [90, 90, 90, 90]];
  assert.deepEqual(cellsOf(table), { image, label: [0, 1, 0, 1] });
  assert.deepEqual(table.columns[0].image, { height: 2, width: 2, channels: 1 });
  assert.match(table.notes[0], /Left out "digest", whose bytes are neither PNG nor JPEG/);

  const small = await readDataset(pathOf('images.parquet'), { imageSize: { width: 1, height: 1 } });
  const images = [['image', small.train.columns[0].image]];
  const schema = { names: ['image', 'label'], inputs: ['image'], targets: ['label'], numbers: [], images };
  const chunks = await collect(readChunks(pathOf('images.parquet'), { schema }));
  assert.deepEqual(
    chunks.flatMap((chunk) => cellsOf(chunk).image),
    [[10], [200], null, [90]],
  );
});

test('a folder of parts is one table, with the columns that its subfolders name', async () => {
  const cells = { size: [1, 3, 2], year: [2023, 2024, 2024], city: ['São Paulo', null, 'a/b'] };
  assert.deepEqual(cellsOf((await readDataset(pathOf('partitioned'))).train), cells);
  const part = fixture('index');
  const folder = folderWith({
    'part-0.parquet': part,
    'part-1.snappy.parquet': fixture('index-fastparquet'),
    '.part-0.parquet.crc': '',
    _SUCCESS: '',
    '_temporary/part-2.parquet': '',
  });
  assert.deepEqual(cellsOf(await readTable(folder)).y, [...SIZES.y, ...SIZES.y]);
  assert.deepEqual(
    (await collect(readChunks(folder))).map(({ rowsBefore }) => rowsBefore),
    [0, 4],
  );
});

test('parts named train and test stay apart, and parts of different tables are refused', async () => {
  const part = fixture('index');
  const names = ['train-00000-of-00002', 'train-00001-of-00002', 'test-00000-of-00001', 'validation-0'];
  const notes = [];
  const folder = folderWith(Object.fromEntries(names.map((name) => [`data/${name}.parquet`, part])));
  const data = await readDataset(folder, { onNote: (note) => notes.push(note) });
  assert.deepEqual([data.train.rows, data.test.rows], [8, 4]);
  assert.match(notes[0], /Skipped .*validation-0/);
  const mixed = folderWith({ 'a.parquet': part, 'b.parquet': tableFixture('small.parquet') });
  await assert.rejects(readDataset(mixed), /b.parquet: .*only one has the column "count"/);
  const cut = folderWith({ 'a.parquet': part, 'b.parquet': part.subarray(0, 99) });
  await assert.rejects(readDataset(cut), /b.parquet: .*damaged/);
  await assert.rejects(
    readDataset(folderWith({ 'a.parquet': part, '_delta_log/0.json': '' })),
    /Delta table/,
  );
});

test("Parquet and JSON columns in another case take the model's spelling", async () => {
  const schema = { names: ['Size', 'Y'], inputs: ['Size'], targets: ['Y'], numbers: ['Size'] };
  for (const table of [
    await readParquet(fixture('index'), { schema }),
    await readJson(bytesOf('[{"SIZE": 1, "y": "a"}]'), { schema }),
  ])
    assert.deepEqual(Object.keys(cellsOf(table)), ['Size', 'Y']);
});
