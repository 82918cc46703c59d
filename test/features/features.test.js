import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { dateOf } from '../../dist/data/cells/dates.js';
import { labelsOf } from '../../dist/data/columns.js';
import { tableFromRecords } from '../../dist/data/records.js';
import { describeCell, describeCount } from '../../dist/features/cell-messages.js';
import {
  cleanLabel,
  describeFeatures,
  encodeTable,
  fitFeatures,
  inputNames,
  labelFinder,
  loneVector,
  recordEncoder,
} from '../../dist/features/index.js';
import { assertNear, csv, rowsOf, tableFixture } from '../support/tables.js';

const expected = JSON.parse(tableFixture('expected.json'));
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const column = (cells) => tableFromRecords(cells.map((x) => ({ x })));
const encode = (spec, table) => rowsOf(encodeTable(spec, table).matrix);
const kinds = (spec) => Object.fromEntries(describeFeatures(spec).map(({ name, kind }) => [name, kind]));

/** Fitted, then stored and loaded as a model file would. */
const fit = (table, options, rows) => JSON.parse(JSON.stringify(fitFeatures(table, rows, options)));

test('one cleaning rule joins labels that differ by spaces or Unicode form', () => {
  assert.deepEqual(['big cat ', ' big\u00a0 cat', 'Cafe\u0301', 3, null].map(cleanLabel), [
    'big cat',
    'big cat',
    'Café',
    '3',
    '',
  ]);
  const { codes, dictionary } = labelsOf(column(['big  cat', 'big cat', 'Big cat']).columns[0]);
  assert.deepEqual(
    [[...codes], dictionary],
    [
      [0, 0, 1],
      ['big cat', 'Big cat'],
    ],
  );
});

test('a label is found by its spelling first, then by its value', () => {
  const find = labelFinder(['1', '2.0', '2.00', 'true', 'a']);
  assert.deepEqual(
    ['1.0', 1, '2.00', 2, 'TRUE', true, ' a', 'A', null].map(find),
    [0, 0, 2, -1, 3, 3, 4, -1, -1],
  );
});

test('standard and robust scaling agree with scikit-learn', () => {
  const table = column(expected.numbers);
  assertNear(encode(fit(table), table).flat(), expected.standard);
  const clipped = expected.robust.map((z) => z / Math.sqrt(1 + (z / 3) ** 2));
  assertNear(encode(fit(table, { numbers: 'robust' }), table).flat(), clipped);
});

test('bins spread a number piecewise-linearly, and are not spent on a commonest value', () => {
  const spec = fit(column([0, 10, 30, 70]), { numbers: 'bins' });
  assert.deepEqual(encode(spec, column([-5, 5, 20, 99])), [
    [0, 0, 0],
    [0.5, 0, 0],
    [1, 0.5, 0],
    [1, 1, 1],
  ]);
  const skewed = fit(column(times(1000, (at) => Math.max(0, at - 899))), { numbers: 'both', bins: 5 });
  assert.deepEqual(skewed.features[0].edges, [0, 1, 26, 51, 76, 100]);
  assert.equal(skewed.width, 6);
});

test('only training rows are fitted, and the stored scaling and vocabulary apply unchanged', () => {
  const table = tableFromRecords([
    { x: 1, c: 'a' },
    { x: 1001, c: 'new' },
    { x: 3, c: 'b' },
  ]);
  const spec = fit(table, {}, Uint32Array.of(2, 0));
  assert.deepEqual(encode(spec, table), [
    [-1, 1, 0],
    [999, 0, 0],
    [1, 0, 1],
  ]);
});

test('columns are matched by name; the target is not needed, and a missing column is an error', async () => {
  const spec = fit(await csv('h,w,y\n1,10,a\n3,30,b\n'), { targets: ['y'] });
  assert.deepEqual(encode(spec, await csv('w,note,h\n30,hi,1\n')), [[-1, 1]]);
  const short = await csv('w,note\n30,hi\n', { source: 'f.csv' });
  assert.throws(
    () => encodeTable(spec, short),
    /f\.csv: there is no column "h".*The columns are "w", "note"/,
  );
  assert.throws(() => recordEncoder(spec)({ w: 1 }), /the record has no field "h"/);
});

test('a field that training records left out may be left out again', () => {
  const spec = fit(tableFromRecords([{ a: 1, b: { c: 2 } }, { a: 3 }, { a: 2, b: { c: 4 } }]));
  assert.deepEqual(inputNames(spec), ['a', 'b.c', 'b.c is empty']);
  assert.deepEqual(rowsOf(recordEncoder(spec)({ a: 2 })), [[0, 0, 1]]);
  assert.deepEqual(rowsOf(recordEncoder(spec)({ a: 2, b: { c: 4 } })), [[0, 1, 0]]);
  assert.deepEqual(encode(spec, tableFromRecords([{ a: 2 }])), [[0, 0, 1]]);
});

test('an unseen category and an empty cell have a defined encoding and a note', () => {
  const spec = fit(
    tableFromRecords([
      { c: 'a', x: 1 },
      { c: 'b', x: 3 },
    ]),
  );
  const { matrix, counts } = encodeTable(spec, tableFromRecords([{ c: 'z', x: null }]));
  assert.deepEqual(rowsOf(matrix), [[0, 0, 0]]);
  assert.deepEqual(counts().map(describeCount), [
    'Column "c": 1 of 1 cells are new or were rare in training, such as "z".',
    'Column "x": 1 of 1 cells are empty.',
  ]);
  const recordNotes = [];
  recordEncoder(spec)({ c: 'z', x: '' }, (...warning) => recordNotes.push(describeCell(...warning)));
  assert.deepEqual(recordNotes, [
    'Column "c": "z" is new or was rare in training.',
    'Column "x": the cell is empty.',
  ]);
});

test('NA is a category among text and missing among numbers; an empty boolean stays missing', async () => {
  const table = await csv('region,n,paid\nEU,1,true\nNA,NA,\nAS,3,false\n');
  const spec = fit(table);
  assert.deepEqual(inputNames(spec), [
    'region = AS',
    'region = EU',
    'region = NA',
    'n',
    'n is empty',
    'paid',
  ]);
  assert.deepEqual(encode(spec, table), [
    [0, 1, 0, -1, 0, 1],
    [0, 0, 1, 0, 1, 0],
    [1, 0, 0, 1, 0, -1],
  ]);
});

test('one 12o among numbers is an error that names the cell', async () => {
  for (const count of [3, 40, 40_000]) {
    const lines = times(count, (at) => `${at === count - 1 ? '12o' : at * 1.5},${at % 2}`);
    const table = await csv(`size,other\n${lines.join('\n')}`, { source: 'f.csv' });
    assert.throws(
      () => fit(table),
      new RegExp(`f.csv, row ${count}, column "size": "12o" is not a finite number`),
    );
    assert.equal(kinds(fit(table, { ignore: ['size'] })).size, 'left out');
    assert.equal(kinds(fit(table, { columns: { size: 'category' }, redact: false })).size, 'category');
  }
  assert.throws(
    () => fit(column([1, Number.POSITIVE_INFINITY])),
    /row 2, column "x": Infinity is not a finite/,
  );
  assert.throws(
    () => recordEncoder(fit(column([1, 2])))({ x: '12o' }),
    /column "x": "12o" is not a finite number/,
  );
});

test('row numbers and keys are left out with a way to keep them; unique measurements stay', () => {
  const table = tableFromRecords(
    times(60, (at) => ({
      n: at + 1,
      shuffled: (at * 7) % 60,
      customerId: 1000 + at * 37,
      ticket: `T-${at}`,
      grams: 3000 + at * 3,
      length: at * 0.37,
      doors: ['2', '4', '5+'][at % 3],
    })),
  );
  const spec = fit(table, {}, Uint32Array.from(times(50, (at) => at + 5)));
  assert.deepEqual(
    spec.leftOut.map(({ name }) => name),
    ['n', 'shuffled', 'customerId', 'ticket'],
  );
  assert.match(spec.leftOut[0].reason, /to keep it, set its kind to "number"/);
  assert.deepEqual(
    spec.features.map(({ kind }) => kind),
    ['number', 'number', 'category'],
  );
  assert.equal(kinds(fit(table, { columns: { n: 'number' } })).n, 'number');
  assert.equal(kinds(fit(column(times(20, (at) => at)))).x, 'number');
});

test('999 copies of 0.1 are constant; 1e-12 and 3e-12 are scaled; so are 1e300 and 3e300', () => {
  const table = tableFromRecords(
    times(999, (at) => ({ same: 0.1, tiny: at % 2 ? 3e-12 : 1e-12, huge: at % 2 ? 3e300 : 1e300 })),
  );
  const spec = fit(table);
  assert.deepEqual(spec.leftOut, [{ name: 'same', reason: 'every row has the same value' }]);
  assertNear(encode(spec, table).slice(0, 2).flat(), [-1, -1, 1, 1], 0.002);
  assert.throws(() => fit(column([1, Number.MAX_VALUE])), /row 2, column "x": .* is too large to scale/);
  assert.throws(() => fit(column([0.1, 0.1])), /no column to learn from\. "x" was left out: every row/);
});

test('many categories stay sparse, and rare ones share an input with new ones', () => {
  const spec = fit(column(times(3500, (at) => (at < 2500 ? `shop${at % 500}` : `rare${at}`))));
  assert.deepEqual([spec.width, spec.sparse], [501, true]);
  assert.deepEqual(
    [...encodeTable(spec, column(['rare2500', 'new', 'shop0'])).matrix.indices],
    [500, 500, 0],
  );
});

test('dates are read in their usual spellings, by the time of day that they state', () => {
  const noon = Date.UTC(2024, 0, 31, 12);
  const spellings = [
    '2024-01-31T12:00:00Z',
    '2024-01-31 12:00:00.000+01:30',
    '2024/1/31 12:00',
    '31.01.2024 12:00',
    '1/31/24 12:00 PM',
    '31-Jan-2024 12:00',
    'January 31st, 2024, 12:00',
    'Wed, 31 Jan 2024 12:00:00 GMT',
    '2024年1月31日 12:00',
  ];
  for (const text of spellings) assert.equal(dateOf(text), noon, text);
  for (const text of ['Room 12', '2023-02-29', '1.2.10', '01/02/2024', '2024-01-31 25:00'])
    assert.equal(dateOf(text), undefined, text);
});

test('dates become a trend and cycles, not one category a day', () => {
  const days = times(400, (at) => new Date(Date.UTC(2023, 0, 1 + at)));
  const spec = fit(column(days.map((day) => day.toISOString().slice(0, 10))));
  assert.deepEqual(inputNames(spec), [
    'x',
    'x: sine of week',
    'x: cosine of week',
    'x: sine of year',
    'x: cosine of year',
  ]);
  assert.deepEqual(encode(fit(column(days)), column(days)), encode(spec, column(days)));
  const rows = encode(spec, column(days));
  assertNear([rows[0][0], rows[399][0]], [-Math.sqrt(3), Math.sqrt(3)], 0.01);
  assertNear(rows[7].slice(1, 3), rows[0].slice(1, 3));
  assertNear(rows[365].slice(3), rows[0].slice(3), 0.01);
});

test('the order of day and month is learned and stored, or asked for', () => {
  const spec = fit(column(['01/02/2024', '25/02/2024']));
  assert.deepEqual(encode(spec, column(['03/04/2024'])), encode(spec, column(['2024-04-03'])));
  assert.throws(() => encode(spec, column(['02/25/2024'])), /row 1, column "x": "02\/25\/2024" is not a/);
  const doubtful = column(['01/02/2024', '03/04/2024']);
  assert.throws(
    () => fit(doubtful),
    /"01\/02\/2024" could have the day or the month first; .*"date-day-first"/,
  );
  const { fill } = fit(doubtful, { columns: { x: 'date-month-first' } }).features[0];
  assert.equal(fill, (Date.UTC(2024, 0, 2) + Date.UTC(2024, 2, 4)) / 2);
});

test('text agrees with scikit-learn, for words and for pieces of words', () => {
  const table = column(expected.texts);
  const spec = fit(table, { redact: false });
  assert.equal(spec.sparse, true);
  const { words, pairs, pieces, pieceWeight } = spec.features[0];
  encode(spec, table).forEach((row, at) => {
    const wordValues = [...words, ...pairs].map((term) => expected.words[at][term] ?? 0);
    assertNear(row, [
      ...wordValues,
      ...pieces.map((piece) => pieceWeight * (expected.pieces[at][piece] ?? 0)),
    ]);
  });
});

test('text in any script shares terms with text like it', () => {
  const cases = [
    [['我的银行卡丢了', '今天天气很好', '我想申请贷款', '请问怎么转账'], '银行卡在哪里'],
    [['บัตรของฉันหายไป', 'วันนี้อากาศดีมาก', 'ขอสินเชื่อได้ไหม', 'โอนเงินอย่างไร'], 'บัตรหาย'],
    [
      ['Моя карта потеряна', 'Сегодня хорошая погода', 'Хочу взять кредит', 'Как перевести деньги'],
      'ПОТЕРЯЛ КАРТУ',
    ],
  ];
  for (const [texts, query] of cases) {
    const spec = fit(column(texts));
    const [asked] = encode(spec, column([query]));
    const likeness = encode(spec, column(texts)).map((row) =>
      row.reduce((sum, value, at) => sum + value * asked[at], 0),
    );
    assert.ok(likeness[0] > 2 * Math.max(...likeness.slice(1)), `${query}: ${likeness}`);
  }
  assert.equal(fit(column(expected.texts), { vocabulary: 10 }).width <= 10, true);
});

test('a lone vector column is not copied, and its scaling is plain numbers', () => {
  const lone = (values, extra) => {
    const table = { rows: 2, columns: [{ kind: 'vectors', name: 'x', values, ...extra }] };
    const spec = fit(table);
    assert.equal(encodeTable(spec, table).matrix, values);
    const { center, scale } = loneVector(spec);
    return { center, scale };
  };
  const dense = (values) => ({ rows: 2, columns: 2, values });
  assert.deepEqual(lone(dense(Float32Array.of(1, 7, 5, 7))), { center: [3, 7], scale: [0.5, 1] });
  const image = { height: 1, width: 2, channels: 1 };
  assert.deepEqual(lone(dense(Uint8Array.of(0, 1, 2, 16)), { image }), { center: 0, scale: 1 / 255 });
  assert.deepEqual(lone(dense(Uint8Array.of(0, 1, 2, 16))), { center: 0, scale: 1 / 16 });
  const sparse = {
    ...dense(Float32Array.of(-4, 0.5)),
    offsets: Uint32Array.of(0, 1, 2),
    indices: Uint32Array.of(0, 1),
  };
  assert.deepEqual(lone(sparse), { center: 0, scale: [0.25, 1] });
  assert.throws(() => lone(dense(Float32Array.of(1, 2, 3, Number.NaN))), /row 2, column "x": value 2 is NaN/);
});

test('a vector beside other fields is scaled in place, also from JSON text in a CSV', async () => {
  const records = [
    { v: [1, 10], c: 'a' },
    { v: [3, 30], c: 'b' },
    { v: null, c: 'a' },
  ];
  for (const table of [tableFromRecords(records), await csv('v,c\n"[1, 10]",a\n"[3, 30]",b\n,a\n')]) {
    assert.deepEqual(encode(fit(table), table), [
      [-1, -1, 1, 0],
      [1, 1, 0, 1],
      [0, 0, 1, 0],
    ]);
  }
  const spec = fit(tableFromRecords(records));
  assert.throws(
    () => recordEncoder(spec)({ v: [1], c: 'a' }),
    /this array of 1 is not an array of 2 finite numbers/,
  );
  assert.throws(
    () => encode(spec, tableFromRecords([{ v: [1], c: 'a' }])),
    /has 1 values, but the model was trained on 2/,
  );
  assert.throws(() => fit(column([[1, 2], [3]])), /row 2, column "x": \[3\] does not fit/);
  assert.throws(
    () =>
      fit(
        column([
          [1, 2],
          [3, Number.NaN],
        ]),
      ),
    /row 2, column "x"/,
  );
});

test('a wrong option lists the choices', () => {
  const table = column([1, 2]);
  assert.throws(() => fit(table, { columns: { x: 'numbr' } }), {
    name: 'UsageError',
    message: /choose from number, category/,
  });
  assert.throws(() => fit(table, { numbers: 'minmax' }), /choose from standard, robust, bins, both/);
  assert.throws(() => fit(table, { ignore: ['y'] }), /there is no column "y"/);
});

test('names and categories that mean something to JavaScript stay text', () => {
  const records = JSON.parse(
    '[{"__proto__":"constructor","toString":1},{"__proto__":"<script>","toString":3}]',
  );
  const spec = fit(tableFromRecords(records));
  assert.deepEqual(inputNames(spec), ['__proto__ = <script>', '__proto__ = constructor', 'toString']);
  assert.deepEqual(rowsOf(recordEncoder(spec)(records[0])), [[0, 1, -1]]);
});

test('a record encodes exactly as its row of a table does', () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { freq: 6 });
  const record = fc.record(
    {
      number: maybe(fc.double({ noNaN: true, min: -1e307, max: 1e307 })),
      mixed: fc.constantFrom(1, '2.5', 'NA', 4n),
      category: maybe(fc.constantFrom('a', 'a ', 'NA', '007', 7)),
      boolean: maybe(fc.boolean()),
      date: maybe(fc.date({ min: new Date(0), max: new Date(2e12), noInvalidDate: true })),
      text: maybe(fc.lorem({ maxCount: 6 })),
      vector: maybe(fc.array(fc.double({ min: -9, max: 9, noNaN: true }), { minLength: 3, maxLength: 3 })),
    },
    { noNullPrototype: true },
  );
  const records = fc.array(record, { minLength: 12, maxLength: 30 });
  const scheme = fc.constantFrom('standard', 'robust', 'bins', 'both');
  fc.assert(
    fc.property(
      records,
      records,
      scheme,
      fc.constantFrom('text', 'ignore'),
      (training, others, numbers, text) => {
        const spec = fit(tableFromRecords(training), { numbers, columns: { text, category: 'category' } });
        const rows = encode(spec, tableFromRecords(others));
        const encodeRecord = recordEncoder(spec);
        assert.deepEqual(
          others.map((each) => rowsOf(encodeRecord(each))[0]),
          rows,
        );
        assert.ok(rows.flat().every(Number.isFinite));
        assert.equal(inputNames(spec).length, spec.width);
      },
    ),
    { seed: 4, numRuns: 150 },
  );
});
