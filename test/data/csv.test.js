import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parseNumber } from '../../dist/data/cells.js';
import { readCsv, readCsvChunks } from '../../dist/data/csv.js';
import { encodeTable, fitFeatures, schemaOf } from '../../dist/features/index.js';
import { bytesOf, cellsOf, collect, csv, inPieces } from '../support/tables.js';

const CLEAN = 'size,count,city\n1.5,2000,Köln\n-0.25,,"Bonn, West"\n1234.5,7,Köln\n';
const CELLS = { size: [1.5, -0.25, 1234.5], count: [2000, null, 7], city: ['Köln', 'Bonn, West', 'Köln'] };
const SEMICOLONS = 'size;count;city\n1,5;2000;Köln\n-0,25;;Bonn, West\n1234,5;7;Köln\n';

/** Enough rows to pass the sample from which the dialect is judged. */
const manyRows = (row, count = 12_000) => Array.from({ length: count }, (_, at) => `${row(at)}\n`).join('');

const SAVED = {
  clean: CLEAN,
  'a byte-order mark': `\uFEFF${CLEAN}`,
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'mixed line ends': CLEAN.replace('\n', '\r\n'),
  'no final line end': CLEAN.trimEnd(),
  'semicolons and decimal commas': SEMICOLONS,
  'dots for thousands': SEMICOLONS.replace('2000', '2.000').replace('1234,5', '1.234,5'),
  'a sep= line': `sep=;\n${SEMICOLONS}`,
  tabs: 'size\tcount\tcity\n1.5\t2000\tKöln\n-0.25\t\tBonn, West\n1234.5\t7\tKöln\n',
  'spaces after commas': 'size, count, city\n1.5, 2000, Köln\n-0.25, , "Bonn, West"\n1234.5, 7, Köln\n',
  'commas for thousands': CLEAN.replace('2000', '"2,000"').replace('1234.5', '"$1,234.50"'),
  'blank rows': `\n${CLEAN.replace('\n-', '\n\n,,\n  \n-')}\n\n`,
  'a title': `Sales in 2024\n\n${CLEAN}`,
  'a padded title': `Sales in 2024,,\n,,\n${CLEAN}`,
  comments: `# exported on Monday, by hand\n# v2\n${CLEAN}`,
  'a delimiter after each row': CLEAN.replaceAll('\n', ',\n').replace(',\n', '\n'),
  'a repeated header': CLEAN.replace('\n1234', '\nsize,count,city\n1234'),
};
for (const [name, text] of Object.entries(SAVED)) {
  test(`a file with ${name} reads as the clean one`, async () => {
    assert.deepEqual(cellsOf(await csv(text)), CELLS);
    assert.deepEqual(cellsOf(await readCsv(inPieces(bytesOf(text), 1))), CELLS);
  });
}

test('gzip is undone, and a cut gzip file is refused', async () => {
  const zipped = gzipSync(CLEAN);
  assert.deepEqual(cellsOf(await readCsv(inPieces(zipped, 1))), CELLS);
  await assert.rejects(
    readCsv(zipped.subarray(0, -9), { source: 'a.gz' }),
    /a\.gz: the gzip data is cut short or damaged/,
  );
});

test('another encoding is refused with the remedy, and read when named', async () => {
  const latin = Buffer.from(CLEAN, 'latin1');
  await assert.rejects(readCsv(latin), /not UTF-8 text; save it as UTF-8, or set `encoding`/);
  assert.deepEqual(cellsOf(await readCsv(latin, { encoding: 'windows-1252' })), CELLS);
  const wide = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');
  assert.deepEqual(cellsOf(await readCsv(wide, { encoding: 'utf-16le' })), CELLS);
});

test('with no header, columns are named by position', async () => {
  const table = await csv(CLEAN.slice(CLEAN.indexOf('\n') + 1));
  assert.deepEqual(cellsOf(table), { 1: CELLS.size, 2: CELLS.count, 3: CELLS.city });
  assert.equal(table.headerless, true);
  assert.deepEqual(cellsOf(await csv('1,5;2,5\n3,5;4,5\n')), { 1: [1.5, 3.5], 2: [2.5, 4.5] });
  assert.equal((await csv('ham,see you\nspam,win now\nham,ok\n')).rows, 3);
});

test('headers of numbers, blanks and repeats are found and made distinct', async () => {
  const names = async (text, options) => (await csv(text, options)).columns.map(({ name }) => name);
  assert.deepEqual(await names('0,1,2\n0.5,0.1,3\n'), ['0', '1', '2']);
  assert.deepEqual(await names(`land,2019,2020\n${'a,1,2\nb,3,4\n'.repeat(10)}`), ['land', '2019', '2020']);
  assert.deepEqual(await names(',x,x\n0,1,2\n'), ['1', 'x', 'x (2)']);
  assert.deepEqual(await names('5,9\n1,2\n', { header: true }), ['5', '9']);
  assert.deepEqual(await names('a,b\nc,d\n', { header: false }), ['1', '2']);
});

test('a row of totals is skipped with a note, but a category named Total stays', async () => {
  const table = await csv('shop,sold\na,1\nb,2\nTotal,3\n');
  assert.deepEqual(cellsOf(table), { shop: ['a', 'b'], sold: [1, 2] });
  assert.deepEqual(table.notes, ['Skipped the last row, "Total".']);
  assert.equal((await csv('sex,n\nTotal,3\nmale,2\nTotal,3\n')).rows, 3);
});

test('an ambiguous decimal mark is an error that names the option', async () => {
  const text = 'a;b\n1,234;x\n2,500;y\n';
  await assert.rejects(csv(text), /"1,234" could have a decimal mark or a thousands mark; set `decimal`/);
  assert.deepEqual(cellsOf(await csv(text, { decimal: ',' })).a, [1.234, 2.5]);
  assert.deepEqual(cellsOf(await csv(text, { decimal: '.' })).a, [1234, 2500]);
});

test('a decimal comma first seen late in a file is still found', async () => {
  const { b } = cellsOf(await csv(`a;b\n${manyRows((at) => `${at};${at}`, 30_000)}1;2,5\n`));
  assert.deepEqual(b.slice(-2), [29_999, 2.5]);
});

test('numbers are read as spreadsheets show them, and nothing else is', () => {
  const shown = {
    '1e-3': 0.001,
    '+.5': 0.5,
    '(3)': -3,
    '−2': -2,
    '45%': 0.45,
    '-$1,200': -1200,
    "1'000": 1000,
  };
  for (const [text, value] of Object.entries(shown)) assert.equal(parseNumber(text), value, text);
  for (const text of ['', '0x10', '1,23', '1.2.3', '12o', '1 2', 'Infinity', '-']) {
    assert.equal(parseNumber(text), Number.NaN, text);
  }
});

test('spellings survive where a column turns out to be text', async () => {
  const table = cellsOf(await csv('zip,grade,region,long\n007,1.0,NA,12345678901234567891\n12,x,NA,1\n'));
  assert.deepEqual(table, {
    zip: ['007', '12'],
    grade: ['1.0', 'x'],
    region: ['NA', 'NA'],
    long: ['12345678901234567891', '1'],
  });
  const late = cellsOf(await csv(`a,b,c\n${manyRows((at) => `NA,${at % 3}.0,${at}`, 30_000)}EU,x,007\n`));
  assert.deepEqual([late.a[0], late.b[29_999], ...late.c.slice(-2)], ['NA', '2.0', '29999', '007']);
});

test('a quoted comma and line break across a chunk boundary make one cell', async () => {
  const text = `n,text\r\n${manyRows((at) => `${at},"a, ""b""\n${at}"\r`)}`;
  const expected = Array.from({ length: 12_000 }, (_, at) => `a, "b"\n${at}`);
  for (const size of [997, 65_536]) {
    assert.deepEqual(cellsOf(await readCsv(inPieces(bytesOf(text), size))).text, expected);
  }
});

test('an unclosed quote or a ragged row is an error with its line', async () => {
  const start = `a,b\n1,"two\nlines"\n`;
  for (const rows of [0, 20_000]) {
    const before = start + manyRows((at) => `${at},plain`, rows);
    const line = rows + 4;
    const error = (problem) => ({
      name: 'DataError',
      message: new RegExp(`^f.csv, line ${line}: ${problem}`),
    });
    const read = (rest) => csv(before + rest, { source: 'f.csv' });
    await assert.rejects(read('2,"open\n3,x\n'), error('a quote opens here'));
    await assert.rejects(read('2,"open\n3,"x"\n'), error('a quote opens here'));
    await assert.rejects(read('2,x,y\n3,x\n'), error('this row has 3 cells where the header has 2'));
    await assert.rejects(read('2\n3,x\n'), error('this row has 1 cell where'));
  }
});

test('a header that lacks a name is an error, not a title', async () => {
  await assert.rejects(
    csv('a,b\nr1,1,2\nr2,3,4\nr3,5,6\n'),
    /line 2: this row has 3 cells where the header has 2/,
  );
});

test('tab-separated text may hold bare quotes', async () => {
  const { text } = cellsOf(await csv('text\tlabel\n"Wow" he said\tpos\na 5" disk\tneg\n'));
  assert.deepEqual(text, ['"Wow" he said', 'a 5" disk']);
});

test('empty, binary and oversized input is refused', async () => {
  await assert.rejects(csv(' \n'), /there are no rows/);
  await assert.rejects(csv('PK\x03\x04\0\0'), /not a text table/);
  await assert.rejects(csv(`${'a,'.repeat(100_001)}a\n`), { name: 'LimitError' });
  function* endless() {
    yield bytesOf('a,b\n1,"');
    for (const block = bytesOf('x'.repeat(65_536)); ; ) yield block;
  }
  await assert.rejects(readCsv(endless()), { name: 'LimitError', message: /look for an unclosed quote/ });
});

test('numbers read in place equal those that JavaScript reads, to the last bit', async () => {
  const doubles = fc.sample(fc.tuple(fc.integer(), fc.nat(), fc.integer({ min: -24, max: 12 })), {
    seed: 1,
    numRuns: 15_000,
  });
  const spellings = [
    (x) => String(x),
    (x) => x.toExponential(18),
    (x) => x.toFixed(4),
    (x) => x.toPrecision(21),
  ];
  const rows = doubles.map(([a, b, power]) =>
    spellings.map((spell) => spell((a / (b + 1.37)) * 10 ** power)),
  );
  const kept = rows.filter((row) => row.every((text) => /[.e]/.test(text)));
  const table = await csv(`a,b,c,d\n${kept.map((row) => row.join()).join('\n')}`);
  table.columns.forEach(({ values }, column) => {
    assert.deepEqual(
      values,
      Float64Array.from(kept, (row) => Number(row[column])),
    );
  });
});

test('any cells, written as CSV, read back the same by the quick way and the general one', async () => {
  const cell = fc.oneof(
    { weight: 20, arbitrary: fc.constantFrom('x', '', '12', '-3.50', '007', 'é 北') },
    fc.string({ unit: fc.constantFrom(...'a1,;"\n \t'), maxLength: 6 }),
  );
  const quoted = (text, always) => (always || /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lead = `a,b,c\n${`${'w'.repeat(4000)},x,x\n`.repeat(40)}`;
  const cases = [
    fc.array(fc.tuple(cell, cell, cell), { maxLength: 30 }),
    fc.boolean(),
    fc.constantFrom('\n', '\r\n'),
  ];
  await fc.assert(
    fc.asyncProperty(...cases, async (rows, always, newline) => {
      const lines = rows.map((row) => row.map((text) => quoted(text, always)).join() + newline);
      const { a, b, c } = cellsOf(await readCsv([lead, ...lines].map(bytesOf)));
      const expected = rows
        .map((row) => row.map((text) => text.trim() || null))
        .filter((row) => row.some(Boolean));
      assert.deepEqual(a.map((_, at) => [a[at], b[at], c[at]]).slice(40), expected);
    }),
    { seed: 2, numRuns: 150 },
  );
});

test('chunks have the kinds of the schema, whatever they hold, and encode as the whole file does', async () => {
  const text = `size,code,label\n${manyRows((at) => `${at / 8},${at < 29_000 ? ['1.0', '1.00', '007'][at % 3] : 'x'},${at % 2}.0`, 30_000)}`;
  const whole = await csv(text);
  const spec = fitFeatures(whole, undefined, { targets: ['label'], columns: { code: 'category' } });
  const chunks = await collect(readCsvChunks(bytesOf(text), { schema: schemaOf(spec) }));
  assert.ok(chunks.length > 2);
  for (const { columns } of chunks)
    assert.deepEqual(
      columns.map(({ kind }) => kind),
      ['numbers', 'strings', 'strings'],
    );
  assert.deepEqual(cellsOf(chunks[0]).label.slice(0, 2), ['0.0', '1.0']);
  const encoded = chunks.flatMap((chunk) => Array.from(encodeTable(spec, chunk).matrix.values));
  assert.deepEqual(Float32Array.from(encoded), encodeTable(spec, whole).matrix.values);
  const broken = readCsvChunks(bytesOf(`${text}12o,x,1\n`), { schema: schemaOf(spec), source: 'f.csv' });
  await assert.rejects(collect(broken), /f\.csv, row 30001, column "size": "12o" is not a finite number/);
});

test('a file with no header is matched to a model by position, with or without its target', async () => {
  const schemaFor = async (text, target) =>
    schemaOf(fitFeatures(await csv(text), undefined, { targets: [target] }));
  const unnamed = { schema: await schemaFor('a,1.5,x\nb,2.5,y\na,3.5,x\n', '1') };
  assert.deepEqual(cellsOf(await csv('9.5,y\n', unnamed)), { 2: [9.5], 3: ['y'] });
  assert.deepEqual(cellsOf(await csv('b,9.5,y\n', unnamed)), { 1: ['b'], 2: [9.5], 3: ['y'] });
  await assert.rejects(csv('9.5,y,1,2\n', unnamed), /rows have 4 cells where training had 3/);
  const named = { schema: await schemaFor('y,h,w\na,1.5,2\nb,2.5,3\n', 'y') };
  assert.deepEqual(cellsOf(await csv('4,5\n', named)), { h: [4], w: [5] });
  assert.deepEqual(cellsOf(await csv('New rows\nw,h\n4,5\n', named)), { w: [4], h: [5] });
  assert.deepEqual(Object.keys(cellsOf(await csv('height,width\n4,5\n', named))), ['height', 'width']);
});

const data = process.env.STEEPEST_TEST_DATA;
test('csv-spectrum', { skip: !data && 'STEEPEST_TEST_DATA is not set' }, async () => {
  const folder = `${data}/formats/csv-spectrum`;
  const files = readdirSync(`${folder}/csvs`);
  assert.ok(files.length > 10);
  for (const file of files) {
    const [table] = await collect(readCsvChunks(readFileSync(`${folder}/csvs/${file}`)));
    const expected = JSON.parse(readFileSync(`${folder}/json/${file.replace('.csv', '.json')}`, 'utf8'));
    const columns = Object.keys(expected[0]).map((name) => [name, expected.map((row) => row[name] || null)]);
    assert.deepEqual(cellsOf(table), Object.fromEntries(columns), file);
  }
});

test('a text, a path or a blob in place of bytes is refused with the remedy', async () => {
  for (const given of [CLEAN, 'rows.csv', new Blob([CLEAN]), undefined])
    await assert.rejects(readCsv(given), { name: 'UsageError', message: /takes bytes.*readDataset/ });
});
