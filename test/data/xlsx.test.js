import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { unzipSync, zipSync } from 'fflate';
import { readXlsx } from 'steepest';
import { readChunks, readDataset } from 'steepest/node';
import { numbersOf } from '../../dist/data/columns.js';
import { xlsxOf } from '../support/crafted.js';
import { assertSurvivesDamage, folderWith } from '../support/files.js';
import { cellsOf, collect } from '../support/tables.js';

const [SHOP, MAC] = ['shop', 'mac'].map((name) =>
  readFileSync(new URL(`../fixtures/workbooks/${name}.xlsx`, import.meta.url)),
);
const SALES = {
  city: ['Köln', '北京', 'NA'],
  sold: [1.5, null, -2],
  paid: ['true', 'false', null],
  at: [Date.UTC(2024, 0, 31, 17, 3, 9), Date.UTC(1999, 11, 31), null],
  opens: ['09:30:00', '17:03:09.5', null],
  took: ['36:10:00', '00:01:30', null],
  code: ['007', '012', '007'],
};

test("a workbook's first visible table is read, without its title, its empty rows and its totals", async () => {
  const { train } = await readDataset(join(folderWith({ shop: SHOP }), 'shop'));
  assert.deepEqual(cellsOf(train), SALES);
  assert.equal(train.columns[3].origin, 'dates');
  assert.deepEqual(train.notes, [
    'Read the sheet "Sales"; set `sheet` to read another of "About", "Sales", "R&D".',
    'Skipped 1 line above the table, starting "Sales in 2024".',
    'Skipped 1 row of empty cells.',
    'Skipped the last row, "Total".',
  ]);
});

test('a sheet is chosen by name, in any case, and a wrong name gets the choices', async () => {
  assert.deepEqual(cellsOf(await readXlsx(SHOP, { sheet: 'r&d' })), { SIZE: [1, 2], y: ['a', 'b'] });
  assert.equal((await readXlsx(SHOP, { sheet: 'Lists' })).rows, 3);
  await assert.rejects(readXlsx(SHOP, { sheet: 'Chart', source: 'a.xlsx' }), {
    message: 'a.xlsx: there is no sheet "Chart"; set `sheet` to one of "Lists", "About", "Sales", "R&D".',
  });
});

test('days may count from 1904, and a formula with no result gets a note', async () => {
  const parts = unzipSync(MAC);
  const workbook = Buffer.from(parts['xl/workbook.xml']).toString();
  const spelled = zipSync({
    ...parts,
    'xl/workbook.xml': Buffer.from(workbook.replace('1904="1"', '1904="true"')),
  });
  for (const bytes of [MAC, spelled]) {
    const table = await readXlsx(bytes);
    assert.deepEqual(cellsOf(table), { ...SALES, twice: [null, null, null] });
    assert.match(table.notes[0], /Some formulas have no stored result/);
  }
});

test("for a model, an empty row is a record, and names take the model's case", async () => {
  const schema = { names: ['Sold', 'y'], inputs: ['Sold'], targets: ['y'], numbers: ['Sold'] };
  const chunks = await collect(readChunks(join(folderWith({ 'a.xlsx': MAC }), 'a.xlsx'), { schema }));
  assert.deepEqual(
    chunks.flatMap((chunk) => cellsOf(chunk).Sold),
    [1.5, null, null, -2],
  );
});

test('a sheet with no header has its columns named by position', async () => {
  const rows = [2, 3].map(
    (row) => `<row r="${row}"><c r="C${row}"><v>${row}.5</v></c><c r="D${row}"><v>7</v></c></row>`,
  );
  const table = await readXlsx(xlsxOf(rows.join('')));
  assert.deepEqual([cellsOf(table), table.headerless], [{ 1: [2.5, 3.5], 2: [7, 7] }, true]);
});

test('numbers that are stored as text may have a decimal comma', async () => {
  const cells = ['t="str"><v>size', 't="str"><v>1.234,5', '><v>2.125', 't="str"><v>1,164'];
  const table = await readXlsx(
    xlsxOf(cells.map((cell, at) => `<row><c r="A${at + 1}" ${cell}</v></c></row>`).join('')),
  );
  assert.deepEqual([...numbersOf(table, table.columns[0])], [1234.5, 2.125, 1.164]);
});

test('what is empty, damaged or no workbook is refused', async () => {
  await assert.rejects(readXlsx(xlsxOf('')), /there are no rows/);
  await assert.rejects(readXlsx(zipSync({ 'content.xml': Buffer.of(1) })), /not in the XLSX format/);
  await assert.rejects(readXlsx('shop.xlsx'), { name: 'UsageError' });
  await assertSurvivesDamage(SHOP, async (bytes) => assert.deepEqual(cellsOf(await readXlsx(bytes)), SALES));
});
