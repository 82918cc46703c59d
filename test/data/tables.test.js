import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { DataError, readCsv, readJson, readParquet } from 'steepest';
import { readJsonChunks } from '../../dist/data/json.js';
import { readParquetChunks } from '../../dist/data/parquet/parquet.js';
import { tableFromRecords } from '../../dist/data/records.js';
import { encodeTable, fitFeatures, schemaOf } from '../../dist/features/index.js';
import { bytesOf, cellsOf, collect, inPieces, tableFixture } from '../support/tables.js';

test('records of every kind of value become columns', () => {
  const table = tableFromRecords([
    {
      n: 1,
      big: 2n,
      huge: 2n ** 64n,
      s: '007',
      yes: true,
      at: new Date(5),
      v: Float32Array.of(1, 2),
      user: { age: 3 },
    },
    { n: null, big: 3n, huge: 1n, s: '', yes: null, at: null, v: [3, 4], user: {}, tags: ['a'] },
  ]);
  assert.deepEqual(cellsOf(table), {
    n: [1, null],
    big: [2, 3],
    huge: ['18446744073709551616', '1'],
    s: ['007', null],
    yes: ['true', null],
    at: [5, null],
    v: [
      [1, 2],
      [3, 4],
    ],
    'user.age': [3, null],
    tags: [null, '["a"]'],
  });
  assert.deepEqual(
    table.columns.filter((column) => column.optional).map(({ name }) => name),
    ['user.age', 'tags'],
  );
});

test('bytes in records stay bytes', () => {
  const [{ values }] = tableFromRecords([{ x: Uint8Array.of(1, 2) }, { x: Uint8Array.of(3, 4) }]).columns;
  assert.deepEqual(values.values, Uint8Array.of(1, 2, 3, 4));
});

test('a row that is no record, or that contains itself, is refused; a skipped field is not looked at', () => {
  assert.throws(() => tableFromRecords([{ a: 1 }, [1]]), /row 2: \[1\] is not a record/);
  const loop = { a: 1 };
  loop.self = loop;
  assert.throws(() => tableFromRecords([loop]), { name: 'LimitError' });
  assert.deepEqual(cellsOf(tableFromRecords([loop], { skip: ['self'] })), { a: [1], self: [null] });
});

const RECORDS = [
  { a: 1.5, b: '北京', v: [1, 2] },
  { a: null, b: 'x', v: [3, 4] },
];
const LINES = RECORDS.map((record) => JSON.stringify(record)).join('\n');

test('JSON reads as an array, inside an object, or a record a line', async () => {
  const forms = [
    JSON.stringify(RECORDS),
    JSON.stringify(RECORDS, null, 2),
    `${JSON.stringify({ count: 2, data: RECORDS })}\n`,
    LINES,
    `\uFEFF\n${LINES.replace('\n', '\r\n\r\n')}\r\n`,
  ];
  for (const bytes of [...forms.map(bytesOf), gzipSync(LINES)]) {
    for (const size of [1, 1000]) {
      assert.deepEqual(cellsOf(await readJson(inPieces(bytes, size))), cellsOf(tableFromRecords(RECORDS)));
    }
  }
});

test('bad JSON is an error with its line and remedy', async () => {
  const read = (text) => readJson(bytesOf(text), { source: 'f' });
  await assert.rejects(read(`${LINES}\n\n{"a": NaN}\n`), /f, line 4: .*write a missing number as null/);
  await assert.rejects(read('[\n{"a": 1},\n{"a" 2}\n]'), /f, line 3: this is not valid JSON/);
  await assert.rejects(read('{"a": {"0": 1, "1": 2}}'), /orient="records"/);
});

test('chunks of JSON Lines encode as the whole file does, though a field changes type or stops', async () => {
  const record = (at) =>
    at < 4096 ? { size: at % 7, code: at % 3, note: 'ab'[at % 2] } : { size: 'NA', code: 'x' };
  const bytes = bytesOf(Array.from({ length: 9000 }, (_, at) => JSON.stringify(record(at))).join('\n'));
  const whole = await readJson(bytes);
  const spec = fitFeatures(whole);
  const chunks = await collect(readJsonChunks(bytes, { schema: schemaOf(spec) }));
  assert.deepEqual(
    chunks.map(({ rowsBefore }) => rowsBefore),
    Array.from({ length: 18 }, (_, at) => 512 * at),
  );
  const encoded = chunks.flatMap((chunk) => Array.from(encodeTable(spec, chunk).matrix.values));
  assert.deepEqual(Float32Array.from(encoded), encodeTable(spec, whole).matrix.values);
});

const PARQUET = {
  count: [1, null, -(2 ** 40), 4, 5],
  key: ['4611686018427387905', '4611686018427387906', '3', '4', null],
  size: [0.5, 1.5, null, -2, 8],
  price: [1.25, 2.5, 0.75, 4, 5],
  city: ['Köln', '北京', null, 'NA', 'Köln'],
  paid: ['true', null, 'false', 'true', 'false'],
  at: [...[1, 2, 3, 4].map((day) => Date.UTC(2024, 0, day, 12, 30)), null],
  day: [1, 2, 3, 4, 5].map((day) => Date.UTC(2024, 1, day)),
  embedding: [[1, 2], [3, 4], null, [7, 8], [9, 10]],
  tags: ['["a","b"]', '[]', '["c"]', null, '["a"]'],
  'user.age': [30, null, null, 41, 52],
};
for (const codec of ['snappy', 'zstd', 'gzip']) {
  test(`Parquet with 64-bit integers, nulls, timestamps and lists loads, in ${codec}`, async () => {
    const bytes = tableFixture(`${codec}.parquet`);
    const whole = await readParquet(bytes);
    assert.deepEqual(cellsOf(whole), PARQUET);
    const spec = fitFeatures(whole);
    const chunks = await collect(readParquetChunks(bytes));
    assert.deepEqual(
      chunks.map(({ rows }) => rows),
      [3, 2],
    );
    const values = chunks.flatMap((chunk) => Array.from(encodeTable(spec, chunk).matrix.values));
    assert.deepEqual(Float32Array.from(values), encodeTable(spec, whole).matrix.values);
  });
}

const TEXT =
  'size,day,city,v\n1.5,2024-01-31,"Bonn, ""West""","[1,2]"\n-2e3,2024-02-01,Köln,"[3,4]"\n7,,NA,"[5,6]"\n';
const SAMPLES = {
  CSV: [readCsv, bytesOf(TEXT)],
  'gzipped CSV': [readCsv, gzipSync(TEXT)],
  JSON: [readJson, bytesOf(JSON.stringify(RECORDS))],
  'JSON Lines': [readJson, bytesOf(LINES)],
  Parquet: [readParquet, tableFixture('small.parquet')],
};
for (const [format, [read, sample]] of Object.entries(SAMPLES)) {
  test(`${format}: any cut or changed byte ends in finite inputs or a typed error`, async () => {
    const position = fc.nat(sample.length - 1);
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...bytesOf('",;\n\r\t .e9[{')));
    const cut = position.map((at) => sample.subarray(0, at));
    const changed = fc.tuple(position, byte).map(([at, value]) => Uint8Array.from(sample).with(at, value));
    await fc.assert(
      fc.asyncProperty(fc.oneof(cut, changed, changed), async (bytes) => {
        let matrix;
        try {
          const table = await read(bytes);
          matrix = encodeTable(fitFeatures(table, undefined, { numbers: 'both' }), table).matrix;
        } catch (error) {
          if (error instanceof DataError) return;
          throw error;
        }
        assert.ok(matrix.values.every(Number.isFinite));
      }),
      { seed: 3, numRuns: 500 },
    );
  });
}
