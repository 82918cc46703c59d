import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { train } from 'steepest';
import { report } from 'steepest/report';
import { launchChromium, openPage } from '../support/browser.js';
import { digitsModel, HOSTILE, hostileRows, QUICK, rowsOf } from '../support/reports.js';

const browser = await launchChromium();
after(() => browser.close());

async function open(html) {
  const opened = await openPage(browser, { files: { 'index.html': html } });
  await opened.page.waitForSelector('canvas[width]');
  return opened;
}

/** How many pixels of each chart have this colour. */
const inkOn = (page, colour) =>
  page.$$eval(
    'canvas',
    (canvases, [red, green, blue]) =>
      canvases.map((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return data.filter(
          (_, at) =>
            at % 4 === 0 && Math.hypot(data[at] - red, data[at + 1] - green, data[at + 2] - blue) < 8,
        ).length;
      }),
    colour,
  );

test('charts are drawn in light and in dark, with nothing fetched, and a phone needs no sideways scrolling', async () => {
  const digits = await digitsModel({ hidden: [16] });
  const numbers = await train(rowsOf(), { ...QUICK, target: 'amount' });
  for (const html of [report(digits.model, digits.test), report(numbers, rowsOf())]) {
    const { page, problems, missed } = await open(html);
    const isDrawn = async (colour) => (await inkOn(page, colour)).every((pixels) => pixels > 50);
    assert.ok(await isDrawn([0x2b, 0x66, 0xd9]));
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    assert.ok(await isDrawn([0x5b, 0x8f, 0xf5]));
    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(() => document.documentElement.scrollWidth === 360);
    assert.deepEqual([problems, missed], [[], []]);
    await page.close();
  }
});

test('names that are markup are shown as they are spelled', async () => {
  const rows = hostileRows();
  const { page, problems, missed } = await open(
    report(await train(rows, { ...QUICK, target: HOSTILE[2] }), rows, { title: HOSTILE[2] }),
  );
  assert.deepEqual((await page.locator('.matrix tbody th').allTextContents()).sort(), HOSTILE.toSorted());
  assert.equal(await page.title(), `${HOSTILE[2]} · steepest`);
  assert.deepEqual([await page.evaluate(() => window.hacked), problems, missed], [undefined, [], []]);
  await page.close();
});

test('with many classes, the table unfolds and sorts by keyboard, and the matrix names its marks', async () => {
  const rows = rowsOf(400).map(({ signal }, at) => ({ signal, code: `c${at % 40}`, kind: `<i>${at % 40}` }));
  const { page, problems } = await open(report(await train(rows, { ...QUICK, target: 'kind' }), rows));
  const names = page.locator('.sortable tbody tr:visible td:first-child');
  assert.equal(await names.count(), 12);
  await page.getByRole('button', { name: 'Show all 40' }).first().press('Enter');
  await page.getByRole('button', { name: 'class' }).press('Enter');
  assert.deepEqual(
    await names.allTextContents(),
    Array.from({ length: 40 }, (_, at) => `<i>${at}`),
  );
  await page.locator('.marks .right').first().hover();
  assert.equal(await page.locator('.readout').textContent(), '10 rows of <i>0 predicted rightly');
  assert.deepEqual(problems, []);
  await page.close();
});
