import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { loadDigits } from 'steepest';
import { serve } from '../support/browser.js';
import { json, output } from '../support/command.js';
import { folderWith, idx, needsData } from '../support/files.js';
import { DIGITS, draw, drop, status, trainIn } from '../support/playground.js';
import { downloadModel, expectText, mirror, openPlayground, scoreOf } from '../support/playground-page.js';

const PLACES = [
  { left: 0.15, top: 0.15, side: 0.7 },
  { left: 0.02, top: 0.03, side: 0.18 },
  { left: 0.62, top: 0.58, side: 0.38 },
];

async function assertReadsDrawings(page) {
  for (const place of PLACES) {
    for (const [digit, strokes] of DIGITS.entries()) {
      await draw(page, strokes, place);
      await expectText(page, '#prediction', String(digit));
    }
  }
}

test('it opens by training on the digits, and the command scores the download as the page did', async (context) => {
  const page = await openPlayground(context);
  assert.equal(await page.evaluate(() => crossOriginIsolated), true);
  assert.equal(await page.textContent('#score-name'), 'Test accuracy');
  const { accuracy } = await json(['evaluate', await downloadModel(page), 'digits', '--json']);
  assert.ok(accuracy > 0.95);
  assert.equal(await page.textContent('#score'), `${(100 * accuracy).toFixed(2)}%`);
});

test('drawn digits are read, small and off-centre ones too', async (context) => {
  const page = await openPlayground(context);
  await assertReadsDrawings(page);
  const shares = (await page.locator('#bars .share').allTextContents()).map(Number.parseFloat);
  assert.equal(shares.length, 10);
  assert.ok(Math.abs(shares.reduce((sum, share) => sum + share) - 100) < 0.6);
});

test('MNIST comes through the server, trains, and reads drawn digits', needsData, async (context) => {
  const page = await openPlayground(context);
  await page.getByRole('button', { name: 'MNIST' }).click();
  await status(page, /^Ready/);
  await expectText(page, '#data-summary', /^60,000 images of 28 × 28, and 10,000/);
  await trainIn(page);
  assert.ok((await scoreOf(page)) > 97);
  await assertReadsDrawings(page);
});

test('the settings are the recipe of the model', async (context) => {
  const page = await openPlayground(context);
  await page.getByLabel('Units in hidden layer 1').fill('48');
  await page.getByRole('button', { name: 'Add a hidden layer' }).click();
  await page.getByLabel('Units in hidden layer 2').fill('24');
  const chosen = { Activation: 'tanh', Loss: 'mse', Optimizer: 'sgd', Schedule: 'exponential' };
  for (const [name, choice] of Object.entries(chosen))
    await page.getByRole('combobox', { name }).selectOption(choice);
  const typed = { Momentum: '0.9', 'Learning rate': '0.05', 'Decay factor': '0.8', Epochs: '6' };
  for (const [name, value] of Object.entries(typed)) await page.getByRole('spinbutton', { name }).fill(value);
  await trainIn(page);
  const { recipe, history } = await json(['inspect', await downloadModel(page), '--json']);
  const wanted = {
    hidden: [48, 24],
    activation: 'tanh',
    loss: 'mse',
    optimizer: 'sgd',
    schedule: 'exponential',
  };
  assert.deepEqual(recipe, { ...recipe, ...wanted, momentum: 0.9, lr: 0.05, decayRate: 0.8, epochs: 6 });
  assert.equal(await page.textContent('#epoch'), `${history.length} / 6`);

  // Settings that have lost their effect are dropped, where the library would refuse them.
  await page.getByRole('combobox', { name: 'Optimizer' }).selectOption('adam');
  await page.getByRole('combobox', { name: 'Schedule' }).selectOption('cosine');
  for (const at of [2, 1]) await page.getByRole('button', { name: `Remove hidden layer ${at}` }).click();
  await trainIn(page);
  assert.equal(await page.textContent('#parameters'), '650');
  assert.deepEqual(await page.locator('#weights figcaption').allTextContents(), [...'0123456789']);

  await page.getByRole('button', { name: 'Add a hidden layer' }).click();
  await page.getByRole('combobox', { name: 'Optimizer' }).selectOption('lbfgs');
  await trainIn(page);
  const solved = await json(['inspect', await downloadModel(page), '--json']);
  assert.deepEqual([solved.recipe.hidden, solved.recipe.optimizer], [[], 'lbfgs']);
  assert.equal(await page.getByLabel('Units in hidden layer').count(), 0);
});

test('in a long run the curves and weights move, the page answers, and Stop keeps the model', async (context) => {
  const page = await openPlayground(context);
  await page.getByLabel('Units in hidden layer 1').fill('2048');
  await page.getByRole('spinbutton', { name: 'Epochs' }).fill('1000000');
  await page.getByText('More settings').click();
  await page.getByRole('spinbutton', { name: 'Warm-up' }).fill('0');
  await page.getByRole('spinbutton', { name: 'Learning rate' }).fill('0.001');
  await page.getByRole('button', { name: 'Train', exact: true }).click();
  await expectText(page, '#epoch', /^\d+ \/ 1,000,000/);
  const pictures = () =>
    page.evaluate(() =>
      ['#weights canvas', '#loss-curve'].map((id) => document.querySelector(id).toDataURL()),
    );
  const before = await pictures();
  for (const digit of [0, 7]) {
    await draw(page, DIGITS[digit]);
    await expectText(page, '#prediction', String(digit));
  }
  const later = await pictures();
  assert.ok(later[0] !== before[0] && later[1] !== before[1]);
  assert.equal(await page.textContent('#status'), 'Training…');
  await page.getByRole('button', { name: 'Stop' }).click();
  await status(page, /^Stopped/);
  assert.equal((await json(['inspect', await downloadModel(page), '--json'])).ending, 'aborted');
});

test('a rate that overflows is explained, and the next run works', async (context) => {
  const page = await openPlayground(context);
  await page.getByRole('combobox', { name: 'Optimizer' }).selectOption('sgd');
  await page.getByRole('spinbutton', { name: 'Learning rate' }).fill('1e30');
  await page.getByRole('button', { name: 'Train', exact: true }).click();
  await status(page, /^Training failed/);
  assert.match(await page.getByRole('alert').textContent(), /rate/);
  assert.ok(await page.getByRole('button', { name: 'Download model' }).isDisabled());
  await page.getByRole('button', { name: 'Reset' }).click();
  await trainIn(page);
  assert.ok((await scoreOf(page)) > 95);
  assert.equal(await page.textContent('#problem'), '');
});

test('dropped IDX files train, gzipped or not', async (context) => {
  const page = await openPlayground(context);
  const files = {};
  for (const [part, { rows, columns }] of Object.entries(await loadDigits())) {
    files[`${part}-images-idx3-ubyte.gz`] = gzipSync(idx([rows, 8, 8], columns[0].values.values));
    files[`${part}-labels-idx1-ubyte`] = idx(
      [rows],
      columns[1].values.map((digit) => 9 - digit),
    );
  }
  await drop(page, files);
  await status(page, /^Ready/);
  await trainIn(page);
  assert.ok((await scoreOf(page)) > 95);
  await draw(page, DIGITS[2]);
  await expectText(page, '#prediction', '7');
});

test('the keyboard alone sets, trains, draws and downloads', async (context) => {
  const page = await openPlayground(context);
  const press = async (key, times = 1) => {
    for (let count = 0; count < times; count++) await page.keyboard.press(key);
  };
  const tabTo = async (locator, key = 'Tab') => {
    for (let count = 0; !(await locator.evaluate((found) => found.matches(':focus-visible'))); count++) {
      assert.ok(count < 40, `Tab never reaches ${locator}`);
      await press(key);
    }
  };
  await tabTo(page.getByRole('spinbutton', { name: 'Epochs' }), 'Shift+Tab');
  await page.keyboard.type('31\n');
  await expectText(page, '#epoch', /\/ 31$/);
  await status(page, /^Trained/);

  await tabTo(page.getByRole('application'));
  await press('Space');
  await press('ArrowRight', 6);
  for (let step = 0; step < 4; step++) {
    await press('ArrowDown', 3);
    await press('ArrowLeft');
  }
  await press('Space');
  await expectText(page, '#prediction', '7');
  await press('Delete');
  await expectText(page, '#prediction', '–');

  await tabTo(page.getByLabel('Drop a CSV'), 'Shift+Tab');
  await Promise.all([page.waitForEvent('filechooser'), press('Space')]);
  await tabTo(page.getByRole('button', { name: 'Download model' }), 'Shift+Tab');
  const model = await downloadModel(page, () => press('Enter'));
  assert.equal((await json(['inspect', model, '--json'])).recipe.epochs, 31);
});

test('a phone shows the whole width, and draws by touch', async (context) => {
  const page = await openPlayground(context, { viewport: { width: 340, height: 700 }, hasTouch: true });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  await page.getByRole('button', { name: 'Clear' }).tap();
  const { x, y, width, height } = await page.getByRole('application').boundingBox();
  const devtools = await page.context().newCDPSession(page);
  for (const [at, [across, down]] of DIGITS[3][0].entries()) {
    const touchPoints = [{ x: x + width * (0.1 + across / 125), y: y + height * (0.1 + down / 125) }];
    await devtools.send('Input.dispatchTouchEvent', { type: at ? 'touchMove' : 'touchStart', touchPoints });
  }
  await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await expectText(page, '#prediction', '3');
});

async function hostedSite(context, ...flags) {
  const folder = join(folderWith(), 'site');
  await output(['playground', '--site', folder, '--mirror', mirror.url, ...flags], {
    env: { STEEPEST_CACHE: folderWith() },
  });
  const host = await serve({ folder, base: '/some/path/' });
  context.after(host.close);
  return host;
}

test('the static site works under a path, on a host that sends no headers', async (context) => {
  const { url, missed } = await hostedSite(context);
  const page = await openPlayground(context, { url });
  assert.ok((await scoreOf(page)) > 95);
  assert.deepEqual(await page.locator('#sets button').allTextContents(), ['Digits']);
  assert.match(await page.textContent('#notes'), /One thread/);
  assert.equal(await page.evaluate(() => getComputedStyle(document.querySelector('main')).display), 'grid');
  assert.deepEqual(missed, []);
});

test('the static site holds the sets that it was built with', needsData, async (context) => {
  const page = await openPlayground(context, { url: (await hostedSite(context, '--include', 'mnist')).url });
  await page.getByRole('button', { name: 'MNIST' }).click();
  await expectText(page, '#data-summary', /^60,000 images/);
});
