import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { readCsv } from 'steepest';
import { parseNumber } from '../../dist/data/cells/cells.js';
import { readCsvChunks } from '../../dist/data/csv/csv.js';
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
  'sep=~': `sep=~\r\n${SEMICOLONS.replaceAll(';', '~')}`,
  'a quoted sep= line': `"sep=,"\n${CLEAN}`,
  'row names, as R writes them':
    '"size"\t"count"\t"city"\n"1"\t1.5\t2000\t"Köln"\n"7"\t-0.25\tNA\t"Bonn, West"\n"3"\t1234.5\t7\t"Köln"\n',
  'row names and spaces':
    '"size" "count" "city"\n"1" 1.5 2000 "Köln"\n"2" -0.25 NA "Bonn, West"\n"3" 1234.5 7 "Köln"\n',
  'aligned columns':
    '   size count city\r\n    1.5  2000 Köln\r\n  -0.25    NA "Bonn, West"\r\n 1234.5     7 Köln  \r\n',
  'spaces and tabs': 'size  count\tcity\n1.5   2000\tKöln\n-0.25 NA\t"Bonn, West"\n1234.5  7\tKöln\n',
  'a second file that has a mark and quotes': CLEAN.replace(
    '\n1234',
    '\n\uFEFF"size","count","city"\r\n1234',
  ),
  'a second file in another order and case': CLEAN.replace('1234.5,7,Köln', 'CITY,SIZE,COUNT\nKöln,1234.5,7'),
  'a second file that has the title too': `Sales\n${CLEAN.replace('\n1234', '\nSales\nsize,count,city\n1234')}`,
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
  assert.deepEqual(cellsOf(await readCsv(Buffer.from(CLEAN, 'utf16le'), { encoding: 'utf-16le' })), CELLS);
  const late = Buffer.from(`a,b\n${manyRows((at) => `${at},abcdefgh`)}1,ö\n`, 'latin1');
  await assert.rejects(readCsv(late), /not UTF-8 text/);
});

test('a byte-order mark is honoured', async () => {
  const wide = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');
  for (const bytes of [wide, Buffer.from(wide).swap16(), gzipSync(wide)])
    assert.deepEqual(cellsOf(await readCsv(inPieces(bytes, 1))), CELLS);
});

test('gzip files joined end to end are one file', async () => {
  const joined = Buffer.concat([gzipSync(CLEAN.slice(0, 20)), gzipSync(CLEAN.slice(20)), Buffer.alloc(9)]);
  for (const size of [1, 7, 1000]) assert.deepEqual(cellsOf(await readCsv(inPieces(joined, size))), CELLS);
  await assert.rejects(readCsv(joined.subarray(0, -12)), /cut short or damaged/);
});

test('a header that comes again far into the file may put the columns in another order', async () => {
  const text = `a,b\n${manyRows((at) => `${at},left`, 20_000)}b,a\n${manyRows((at) => `right,${at}`, 20_000)}`;
  const { rows, columns } = await csv(text);
  assert.deepEqual(
    [rows, columns[0].values[39_999], columns[1].dictionary],
    [40_000, 19_999, ['left', 'right']],
  );
  await assert.rejects(csv('a,b\n1,2\n3,4a,b\n5,6\n'), /line 3: .*ends in the header of another file/);
});

test('a quote may be escaped by a backslash, as Spark does, wherever it first comes', async () => {
  for (const rows of [0, 20_000]) {
    const before = `n,text\n${manyRows((at) => `${at},plain`, rows)}`;
    const read = async (rest) => cellsOf(await csv(before + rest)).text.slice(rows);
    assert.deepEqual(await read('1,"say \\"hi\\", then"\n2,"5\\""\n3,""\n'), ['say "hi", then', '5"', null]);
    assert.deepEqual(await read('1,"C:\\"\n2,"a ""b"""\n'), ['C:\\', 'a "b"']);
  }
});

test('words that are parted by spaces stay one column', async () => {
  for (const text of [
    'weight\n72 kg\n80 kg\n',
    'the text\ngood film\nbad film\n',
    'my note\nroom 12\nsee you at 5\n',
  ])
    assert.equal((await csv(text)).columns.length, 1, text);
  const schema = { names: ['body weight', 'y'], inputs: ['body weight'], targets: ['y'], numbers: [] };
  assert.deepEqual(cellsOf(await csv('body weight\n72 kg\n', { schema })), { 'body weight': ['72 kg'] });
  assert.deepEqual(cellsOf(await csv('a b c\n1  3\n4 5 6\n', { delimiter: ' ' })).b, [null, 5]);
});

test('for a model, a row of empty cells is a record; in training it is skipped', async () => {
  const schemaWith = (...inputs) => ({ names: [...inputs, 'y'], inputs, targets: ['y'], numbers: ['a'] });
  const records = async (text, schema) => {
    const chunks = await collect(readCsvChunks(bytesOf(text), { schema }));
    const cells = chunks.flatMap((chunk) => cellsOf(chunk).a);
    assert.deepEqual(cellsOf(await csv(text, { schema })).a, cells);
    return cells;
  };
  const two = schemaWith('a', 'b');
  assert.deepEqual(await records('a,b\n,\n1,x\n\n"",""\n2,y\n,\n\n', two), [null, 1, null, 2, null]);
  assert.deepEqual(await records('a\tb\r\n1\tx\r\n\t\r\n2\ty', two), [1, null, 2]);
  assert.deepEqual(await records(',\n1,x\n', two), [null, 1]);
  assert.deepEqual(await records('a\n1\n""\n\n2\n\n', schemaWith('a')), [1, null, null, 2, null]);
  const long = await records(`a,b\n${manyRows((at) => (at % 999 ? `${at},x` : ','), 40_000)}`, two);
  assert.deepEqual([long.length, long[39_960], long[39_961]], [40_000, null, 39_961]);

  const padded = 'b,a,y\nx,1,p\n,,\ny,2,q\n,,\nTotal,3,\n,,\n';
  const training = await csv(padded);
  assert.deepEqual([cellsOf(training).a, training.notes[0]], [[1, 2], 'Skipped 3 rows of empty cells.']);
  assert.deepEqual(cellsOf(await csv(padded, { schema: two })).a, [1, null, 2]);
});

test("a header in another case takes the model's spelling, unless that is ambiguous", async () => {
  const names = async (text, inputs) => {
    const schema = { names: [...inputs, 'y'], inputs, targets: ['y'], numbers: inputs };
    return Object.keys(cellsOf(await csv(text, { schema })));
  };
  assert.deepEqual(await names('Title\nSIZE,ÄGE,Y,NOTE\n1,2,3,4\n', ['size', 'Äge']), [
    'size',
    'Äge',
    'y',
    'NOTE',
  ]);
  assert.deepEqual(await names('AB,c\n1,2\n', ['ab', 'Ab', 'c']), ['AB', 'c']);
  assert.deepEqual(await names('AB,Ab,c\n1,2,3\n', ['ab', 'c']), ['AB', 'Ab', 'c']);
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

test('a row of units is skipped with a note, but a record with words among its numbers stays', async () => {
  const read = (second) => csv(`shop,mass,speed\n${second}\n${manyRows((at) => `s${at % 2},${at},1.5`, 9)}`);
  for (const units of [',kg,1/s', 'name,kg,m/s', ',[kg],']) {
    const table = await read(units);
    assert.deepEqual([table.rows, table.columns[1].kind], [9, 'numbers'], units);
    assert.match(table.notes[0], /^Skipped the row below the header as units/);
  }
  for (const record of ['s0,pending,pending', ',pending,', ',<1,>9', ',kg,2.5', ',NA,NA'])
    assert.equal((await read(record)).rows, 10, record);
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
    await assert.rejects(read('\n\r\n2\n'), { message: new RegExp(`line ${line + 2}: this row has 1 cell`) });
  }
});

test('a header that lacks a name is no title: it is an error, unless enough rows show that they have names', async () => {
  await assert.rejects(
    csv('a,b\nr1,1,2\nr2,3,4\nr3,5,6\n'),
    /line 2: this row has 3 cells where the header has 2; .*add the name that the header lacks/,
  );
  const { columns, notes } = await csv(`a,b\n${manyRows((at) => `r${at},${at},2`, 20_000)}`);
  assert.deepEqual([columns.map(({ name }) => name), columns[0].values[19_999]], [['a', 'b'], 19_999]);
  assert.match(notes[0], /as a row name/);
});

test('tab-separated text may hold bare quotes', async () => {
  const { text } = cellsOf(await csv('text\tlabel\n"Wow" he said\tpos\na 5" disk\tneg\n'));
  assert.deepEqual(text, ['"Wow" he said', 'a 5" disk']);
});

test('quote marks and inch marks in TSV swallow no rows, wherever they first come', async () => {
  for (const rows of [0, 200, 20_000]) {
    const before = `text\ty\n${manyRows(() => 'plain text\ta', rows)}`;
    const read = async (rest, options) => cellsOf(await csv(before + rest, options)).text.slice(rows);
    const paired = '"Great\ta\nfine\tb\na disk of 5"\tc\n';
    assert.deepEqual(await read(paired), ['"Great', 'fine', 'a disk of 5"']);
    assert.deepEqual(await read(paired, { quotes: true }), ['Great\ta\nfine\tb\na disk of 5']);
    assert.equal((await read(`"Great\ta\n${manyRows(() => 'more text\tb')}`)).length, 12_001);
    assert.deepEqual(await read('"two\nlines"\ta\n"a ""b"""\tb\n'), ['two\nlines', 'a "b"']);
  }
});

test('in CSV, a quoted cell that seems to swallow rows gets a note, and quotes can be turned off', async () => {
  const text = 'text,y\n"Great,a\na disk of 5",b\n';
  assert.match((await csv(text)).notes[0], /line 2 spans lines that look like rows; turn `quotes` off/);
  assert.deepEqual(cellsOf(await csv(text, { quotes: false })).text, ['"Great', 'a disk of 5"']);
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
    { weight: 20, arbitrary: fc.constantFrom('x', '', '12', '-3.50', '007', 'é 北', '🦊') },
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
