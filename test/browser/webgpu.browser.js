import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { bundle, ISOLATED, launchChromium, openPage } from '../support/browser.js';
import { recordsFor } from '../support/problems.js';

const SOFTWARE_ADAPTER = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
const BACKEND_TESTS = new URL('../backends/', import.meta.url);
const AS_IN_NODE = {
  alias: {
    'node:test': './test/support/in-page/test.js',
    'node:assert/strict': './test/support/in-page/assert.js',
  },
  // The package has no side effects, but a test file has nothing else.
  ignoreAnnotations: true,
  define: { 'process.env.STEEPEST_TEST_WEBGPU': '"1"' },
};
const RECIPE = { target: 'kind', preset: 'plain', hidden: [8], lr: 0.03, epochs: 5, validation: 0.2 };
const LIBRARY = "import * as steepest from 'steepest'; globalThis.steepest = steepest;";

let browser;
before(async () => {
  browser = await launchChromium(SOFTWARE_ADAPTER);
});
after(() => browser.close());

const sharedFiles = readdirSync(BACKEND_TESTS).filter((name) =>
  /\b(compiled|all)Backends\b/.test(readFileSync(new URL(name, BACKEND_TESTS), 'utf8')),
);

for (const name of sharedFiles) {
  test(`${name} passes in a page, on WebGPU too`, async (context) => {
    const source = `
      import './test/backends/${name}';
      import { compiledBackends } from './test/support/programs.js';
      globalThis.backends = Object.keys(compiledBackends);`;
    const files = { 'index.html': '<!doctype html>', 'tests.js': await bundle(source, AS_IN_NODE) };
    const { page } = await openPage(browser, { files, headers: ISOLATED });
    context.after(() => page.close());
    await page.evaluate(() => import('./tests.js').then(() => {}));
    assert.ok((await page.evaluate(() => globalThis.backends)).includes('webgpu'));
    const titles = await page.evaluate(() => globalThis.tests.map(({ title }) => title));
    assert.ok(titles.length > 0);
    for (const [at, title] of titles.entries()) {
      await context.test(title, () => page.evaluate((index) => globalThis.tests[index].run(), at));
    }
  });
}

test('a page trains on WebGPU only when it asks to, and gets the same model', async (context) => {
  const { page, problems } = await openPage(browser, { source: LIBRARY });
  context.after(() => page.close());
  const trained = (backend) =>
    page.evaluate(
      async ([rows, options]) => {
        const model = await globalThis.steepest.train(rows, options);
        return {
          backend: model.backend,
          notes: model.notes,
          answers: model.predict(rows).map((answer) => answer.prediction),
        };
      },
      [recordsFor('kind', 200), { ...RECIPE, backend }],
    );
  const [gpu, cpu] = [await trained('webgpu'), await trained()];
  assert.deepEqual([gpu.backend, cpu.backend], ['webgpu', 'wasm']);
  assert.deepEqual(gpu.answers, cpu.answers);
  assert.equal(new Set(gpu.answers).size, 3);
  assert.match(gpu.notes.join(), /software adapter/);
  assert.deepEqual(problems, []);
});

test('a browser without WebGPU gets a clear error', async (context) => {
  const { page } = await openPage(browser, { source: `delete Navigator.prototype.gpu; ${LIBRARY}` });
  context.after(() => page.close());
  await assert.rejects(
    page.evaluate(() => globalThis.steepest.openBackend('webgpu')),
    /DeviceError: WebGPU is not available here/,
  );
});
