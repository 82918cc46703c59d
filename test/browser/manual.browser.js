import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { bundle, launchChromium, openPage } from '../support/browser.js';
import { output } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { ROOT, snippet } from '../support/manual.js';
import { SAMPLES } from '../support/samples.js';

const browser = await launchChromium();
after(() => browser.close());

const folder = folderWith(SAMPLES);
await output('train penguins.csv --target species --ignore sex --out penguins.safetensors', { cwd: folder });
await output('export penguins.safetensors --out penguins.js', { cwd: folder });

test("the manual's form predicts, also with an empty field", async () => {
  const html = snippet('docs/how-to/shipping.md', 'As one module, with no build step', 'html');
  const files = { 'index.html': html, 'favicon.ico': '' };
  const { page, problems } = await openPage(browser, { folder, files });
  await page.click('button');
  assert.match(await page.textContent('output'), /^Adelie, \d+%$/);
  await page.fill('[name=island]', 'Biscoe');
  await page.fill('[name=mass]', '');
  await page.click('button');
  assert.match(await page.textContent('output'), /^Gentoo, \d+%$/);
  assert.deepEqual(problems, []);
});

test("the manual's bundled code predicts", async () => {
  const code = snippet('docs/how-to/shipping.md', 'With a bundler', 'ts');
  const contents = `${code}\ndocument.title = model.predict({ island: 'Biscoe', mass: 5100 }).prediction;`;
  const source = await bundle('', { stdin: { contents, loader: 'ts', resolveDir: ROOT } });
  const { page, problems } = await openPage(browser, { folder, source });
  await page.waitForFunction(() => document.title);
  assert.deepEqual([await page.title(), problems], ['Gentoo', []]);
});
