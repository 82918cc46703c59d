import assert from 'node:assert/strict';
import { after } from 'node:test';
import { launchChromium, serve } from './browser.js';
import { DATA } from './files.js';
import { startPlayground, status } from './playground.js';

/** In milliseconds. Only a failing test, or a crowded machine, waits so long. */
const PATIENCE = 90_000;

/** The public data sets, if there are any, in place of the publishers' hosts. */
export const mirror = await serve({ folder: DATA });
const server = await startPlayground(mirror.url);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  server.close();
  mirror.close();
});

/**
 * Opens the playground, and waits for the run that it starts with. When the test ends, the console must hold
 * no errors but those like `expected`, and every request must have been a plain GET to the page's own host.
 */
export async function openPlayground(context, { url = server.url, expected, ...options } = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE);
  const [problems, requests] = [[], []];
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.context().on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
  context.after(async () => {
    await page.close();
    assert.deepEqual(
      problems.filter((problem) => !expected?.test(problem)),
      [],
    );
    const isOwnFile = (line) => line.startsWith(`GET ${url}`) && !line.includes('?');
    assert.deepEqual(
      requests.filter((line) => !isOwnFile(line) && !line.startsWith('GET blob:')),
      [],
    );
  });
  await page.goto(url);
  await page.getByLabel('Slow down').uncheck();
  await status(page, /^Trained/);
  return page;
}

/** Waits for an element to hold exactly this text, or text like this pattern. */
export async function expectText(page, selector, expected) {
  const holds = (text) => (expected instanceof RegExp ? expected.test(text) : text === expected);
  const deadline = Date.now() + PATIENCE;
  for (let text = await page.textContent(selector); !holds(text); text = await page.textContent(selector)) {
    assert.ok(Date.now() < deadline, `${selector} holds ${JSON.stringify(text)}, not ${expected}`);
    await page.waitForTimeout(20);
  }
}

export const scoreOf = async (page) => Number.parseFloat(await page.textContent('#score'));

/** The path of the downloaded model. */
export async function downloadModel(
  page,
  start = () => page.getByRole('button', { name: 'Download model' }).click(),
) {
  const [download] = await Promise.all([page.waitForEvent('download'), start()]);
  assert.match(download.suggestedFilename(), /\.safetensors$/);
  return download.path();
}
