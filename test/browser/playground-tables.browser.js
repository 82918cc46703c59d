import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { serve } from '../support/browser.js';
import { json, output } from '../support/command.js';
import { folderWith, idx } from '../support/files.js';
import { drop, status, trainIn } from '../support/playground.js';
import { downloadModel, expectText, openPlayground, scoreOf } from '../support/playground-page.js';

const csv = (rows) =>
  rows.map((cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(',')).join('\r\n');

/** Parcels of over 50 go by road; lighter ones by air, unless they are glass. */
const PARCELS = csv([
  ['weight', 'contents', 'price', 'route'],
  ...Array.from({ length: 600 }, (_, row) => {
    const [weight, contents] = [(row * 37) % 101, ['glass', 'paper', 'cloth'][row % 3]];
    return [
      weight,
      contents,
      10.5 + 2 * weight,
      weight > 50 ? 'road' : contents === 'glass' ? 'hand' : 'air',
    ];
  }),
]);

async function dropped(page, files) {
  await drop(page, files);
  await expectText(page, '#data-summary strong', Object.keys(files)[0]);
  await status(page, /^Ready/);
}

test('a dropped CSV trains, and a typed row gets the prediction that the command gives', async (context) => {
  const page = await openPlayground(context);
  await dropped(page, { 'parcels.csv': `\ufeff${PARCELS}` });
  await page.getByText('From 3 of 3 columns').click();
  await page.getByRole('checkbox', { name: 'price' }).uncheck();
  await trainIn(page);
  assert.ok((await scoreOf(page)) > 90);
  const form = page.locator('#row');
  assert.deepEqual(await form.locator('.field > span').allTextContents(), ['weight', 'contents']);
  for (const [weight, contents, route] of [
    ['80', 'glass', 'road'],
    ['20', 'paper', 'air'],
    ['20', 'glass', 'hand'],
  ]) {
    await form.getByLabel('weight').fill(weight);
    await form.getByLabel('contents').selectOption(contents);
    await expectText(page, '#prediction', route);
  }
  await form.getByLabel('weight').fill('heavy');
  await expectText(page, '#prediction-notes', /"weight".*"heavy"/);
  await form.getByLabel('weight').fill('');
  await expectText(page, '#prediction-notes', /the cell is empty/);

  await form.getByLabel('weight').fill('50.4');
  const cwd = folderWith({ 'row.csv': 'weight,contents\n50.4,glass\n' });
  const { probabilities } = JSON.parse(
    await output(['predict', await downloadModel(page), 'row.csv', '--json'], { cwd }),
  );
  const bars = Object.entries(probabilities).map(([label, share]) => `${label}${(100 * share).toFixed(1)}%`);
  await expectText(page, '#bars', bars.join(''));
});

test('another target makes a regression, scored on a second file', async (context) => {
  const page = await openPlayground(context);
  await dropped(page, {
    'parcels.csv': PARCELS,
    'parcels-test.csv': PARCELS.split('\r\n').slice(0, 51).join('\n'),
  });
  await expectText(page, '#data-summary', /600 rows, 4 columns, and 50 to test on/);
  await page.getByRole('combobox', { name: 'Predict' }).selectOption('price');
  await trainIn(page);
  assert.equal(await page.textContent('#score-name'), 'Test RMSE');
  assert.ok((await scoreOf(page)) < 6);
  await page.locator('#row').getByLabel('weight').fill('70');
  await page.locator('#row').getByLabel('route').selectOption('road');
  await expectText(page, '#prediction', /^1[45]\d(\.\d)?$/);
});

test('JSON Lines with lists of labels, and Parquet, are read too', async (context) => {
  const page = await openPlayground(context);
  const lines = Array.from({ length: 300 }, (_, row) => {
    const number = 1 + (row % 6);
    return JSON.stringify({
      name: `n${number}`,
      tags: [number % 2 ? 'odd' : 'even', ...(number > 3 ? ['big'] : [])],
    });
  });
  await dropped(page, { 'numbers.jsonl': lines.join('\n') });
  await trainIn(page);
  await page.locator('#row').getByLabel('name').selectOption('n5');
  await expectText(page, '#prediction', 'big, odd');
  await dropped(page, {
    'zstd.parquet': readFileSync(new URL('../fixtures/tables/zstd.parquet', import.meta.url)),
  });
  await expectText(page, '#data-summary', /\d+ rows, \d+ columns/);
});

test('a workbook opens at its first table, and another sheet can be chosen', async (context) => {
  const page = await openPlayground(context);
  await dropped(page, {
    'shop.xlsx': readFileSync(new URL('../fixtures/workbooks/shop.xlsx', import.meta.url)),
  });
  await expectText(page, '#data-summary', /3 rows, 7 columns/);
  const sheet = page.getByRole('combobox', { name: 'Sheet' });
  assert.equal(await sheet.inputValue(), 'Sales');
  await sheet.selectOption('R&D');
  await expectText(page, '#data-summary', /2 rows, 2 columns/);
  assert.equal(await sheet.inputValue(), 'R&D');
  await dropped(page, { 'parcels.csv': PARCELS });
  assert.equal(await sheet.isVisible(), false);
});

test('a bad file gets a message that names it, and costs neither the data nor the model', async (context) => {
  const page = await openPlayground(context);
  const labels = { 'train-labels-idx1-ubyte': idx([2], [0, 1]) };
  const images = idx([2, 2, 2], [1, 2, 3, 4, 5, 6, 7, 8]);
  const cases = [
    [{ 'ragged.csv': 'a,b\n1,2\n3,4,5\n6,7\n' }, /^ragged\.csv, line 3/],
    [{ 'empty.csv': '' }, /^empty\.csv: /],
    [{ 'heading.csv': 'size,kind\n' }, /^heading\.csv: .*no rows/],
    [{ 'list.txt': 'name\none\ntwo\n' }, /^list\.txt: there is one column/],
    [{ 'binary.csv': Buffer.of(0x89, 0xff, 0xfe, 0, 1) }, /^binary\.csv: this is not UTF-8/],
    [{ 'book.xlsx': 'PK' }, /^book\.xlsx: the archive is damaged/],
    [{ 'book.ods': 'PK' }, /^book\.ods: .*Save it as CSV/],
    [{ 'a.csv': PARCELS, 'b.csv': PARCELS }, /^Give one table/],
    [{ 'train-images-idx3-ubyte': images }, /its labels are missing/],
    [
      { 'train-images-idx3-ubyte': images.subarray(0, 19), ...labels },
      /^train-images-idx3-ubyte: .*(short|claims)/,
    ],
  ];
  for (const [files, message] of cases) {
    await drop(page, files);
    await expectText(page, '[role=alert]', message);
  }
  assert.ok(await page.getByRole('alert').isVisible());
  assert.ok((await json(['evaluate', await downloadModel(page), 'digits', '--json'])).accuracy > 0.95);
  await trainIn(page);
  assert.ok((await scoreOf(page)) > 95);
});

test('a failed download is explained', async (context) => {
  const page = await openPlayground(context, { expected: /status of 502/ });
  // The mirror holds no such set.
  await page.getByRole('button', { name: 'Fashion' }).click();
  await expectText(page, '[role=alert]', /^cannot download fashion-mnist/);
  assert.equal(await page.locator('[aria-pressed=true]').textContent(), 'Digits');
});

test('hostile names stay text', async (context) => {
  const page = await openPlayground(context, { viewport: { width: 390, height: 800 } });
  const columns = [
    '<img src=x onerror=alert(1)>',
    '__proto__',
    `</label><b>${'wide'.repeat(60)}`,
    '"><i>target',
  ];
  const classes = ['<script>alert(2)</script>', '__proto__', '<svg onload=alert(3)>'];
  const rows = Array.from({ length: 90 }, (_, row) => [classes[row % 3], row % 7, row % 5, classes[row % 3]]);
  const name = '<marquee>file.csv';
  await dropped(page, { [name]: csv([columns, ...rows]) });
  await trainIn(page);
  assert.deepEqual(await page.locator('#target option').allTextContents(), columns);
  assert.deepEqual(await page.locator('#row .field > span').allTextContents(), columns.slice(0, 3));
  for (const label of classes) {
    await page.locator('#row select').first().selectOption(label);
    await expectText(page, '#prediction', label);
  }
  assert.deepEqual(await page.locator('#bars .name').allTextContents(), classes.toSorted());
  assert.doesNotMatch(await page.textContent('#bars'), /NaN/);
  await drop(page, { '<marquee>.png': '' });
  await expectText(page, '[role=alert]', /^<marquee>\.png/);
  assert.equal(await page.locator('body :is(script, svg, marquee, i, label b), main img').count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test('neither the page nor its worker can send anything to another host', async (context) => {
  const other = await serve({});
  context.after(other.close);
  const page = await openPlayground(context, { expected: /Content Security Policy/ });
  const send = (url) =>
    fetch(url, { mode: 'no-cors' }).then(
      () => 'sent',
      () => 'refused',
    );
  const worker = page.workers().find((found) => found.url().endsWith('/worker.js'));
  for (const sender of [page, worker])
    assert.equal(await sender.evaluate(send, `${other.url}rows`), 'refused');
  assert.deepEqual(other.missed, []);
});
