import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { load } from 'steepest';
import { exportJs } from 'steepest/export';
import { bundle, ISOLATED, launchChromium, openPage } from '../support/browser.js';
import { threadedData } from '../support/threaded.js';
import { assertAnswersAgree } from '../support/zoo.js';

const FIXTURES = new URL('../fixtures/format-1/', import.meta.url);
const { models } = JSON.parse(readFileSync(new URL('expected.json', FIXTURES)));
const stored = (name) => load(readFileSync(new URL(`${name}.safetensors`, FIXTURES)));
const hasCores = { skip: availableParallelism() < 2 && 'threads need two cores' };
const policy = (text) => ({ ...ISOLATED, 'content-security-policy': text });

const browser = await launchChromium();
after(() => browser.close());

const IMPORTS = `
  import { chooseBackend, load } from 'steepest';
  import { threadedData, trainThreaded, weightsOf } from './test/support/threaded.js';`;

/** Runs the body of an async function as the page's own script, so that the page's policy binds it. */
async function inPage(body, { imports = IMPORTS, ...options } = {}) {
  const source = `${imports}
    const started = new Promise((resolve) => { globalThis.start = resolve; });
    globalThis.result = started.then(async () => { ${body} });`;
  const { page, problems } = await openPage(browser, { source, ...options });
  let workers = 0;
  page.on('worker', () => workers++);
  try {
    const result = await page.evaluate(() => {
      globalThis.start();
      return globalThis.result;
    });
    return { result, workers, problems };
  } finally {
    await page.close();
  }
}

const trainAndReport = (options = '{ epochs: 20 }', rows = 2048) => `
  const data = threadedData(${rows});
  const model = await trainThreaded(${options}, data);
  const { backend, notes } = model;
  return { backend, notes, limitation: chooseBackend().limitation, accuracy: model.evaluate(data).accuracy };`;

function assertLimited({ result: { backend, notes, limitation, accuracy } }, expectedBackend, reason) {
  assert.equal(backend, expectedBackend);
  assert.match(limitation, reason);
  assert.ok(notes.includes(limitation), notes.join('\n'));
  assert.ok(accuracy > 0.99, `accuracy ${accuracy}`);
}

test(
  'an isolated page trains on threads, to the weights of one thread, and Node opens its model',
  hasCores,
  async () => {
    const { result, workers, problems } = await inPage(
      `const [model, alone] = [await trainThreaded({ epochs: 30 }), await trainThreaded({ epochs: 30, threads: 1 })];
    const same = String(weightsOf(model)) === String(weightsOf(alone));
    return { same, limitation: chooseBackend().limitation, bytes: [...model.toBytes()], answers: model.predict(threadedData(8).x) };`,
      {
        headers: policy(
          "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; img-src data:",
        ),
      },
    );
    assert.deepEqual([result.same, result.limitation, workers > 0, problems], [true, undefined, true, []]);
    const model = await load(Uint8Array.from(result.bytes));
    assertAnswersAgree(model, result.answers, model.predict(threadedData(8).x));
  },
);

test('a page without isolation trains on one thread, and says why', async () => {
  const run = await inPage(trainAndReport());
  assertLimited(run, 'wasm', /One thread, because the page is not cross-origin isolated/);
  assert.deepEqual([run.workers, run.problems], [0, []]);
});

for (const ban of ["worker-src 'none'", "require-trusted-types-for 'script'"]) {
  test(`a page with ${ban} trains on one thread, and says why`, hasCores, async () => {
    const run = await inPage(trainAndReport(), {
      headers: policy(`script-src 'self' 'wasm-unsafe-eval'; ${ban}`),
    });
    assertLimited(run, 'wasm', /One thread, because the page does not allow blob: workers/);
  });
}

test('a page that forbids WebAssembly and eval trains in plain JavaScript, and says why', async () => {
  const run = await inPage(trainAndReport('{ hidden: [8], batchSize: 16, lr: 0.01 }', 128), {
    headers: policy("script-src 'self'"),
  });
  assertLimited(run, 'reference', /Plain JavaScript, because WebAssembly/);
  assert.equal(run.workers, 0);
});

test('within an epoch the page paints and runs its timers, one of which can stop the training', async () => {
  const { result } = await inPage(
    `const stop = new AbortController();
    let frames = 0;
    const paint = () => (++frames < 3 ? requestAnimationFrame(paint) : setTimeout(() => stop.abort()));
    const options = { hidden: [1024, 1024], epochs: 1, signal: stop.signal, onStart: () => requestAnimationFrame(paint) };
    const { ending, history } = await trainThreaded(options, threadedData(50_000));
    return { ending, epochs: history.length };`,
    { headers: ISOLATED },
  );
  assert.deepEqual(result, { ending: 'aborted', epochs: 0 });
});

test("it trains in a page's own worker", async () => {
  const worker = await bundle(`${IMPORTS} (async () => { ${trainAndReport()} })().then(postMessage);`);
  const { result, problems } = await inPage(
    "return new Promise((resolve, onerror) => Object.assign(new Worker('worker.js'), { onerror, onmessage: ({ data }) => resolve(data) }));",
    { imports: '', headers: ISOLATED, files: { 'worker.js': worker } },
  );
  assert.deepEqual(
    [result.backend, result.limitation, result.accuracy > 0.99, problems],
    ['wasm', undefined, true, []],
  );
});

test('every stored model gives the answers that it gives in Node', async () => {
  const { result } = await inPage(
    `const answers = {};
    for (const [name, { rows }] of Object.entries((await (await fetch('expected.json')).json()).models))
      answers[name] = (await load(await fetch(name + '.safetensors'))).predict(rows);
    return answers;`,
    { folder: fileURLToPath(FIXTURES) },
  );
  for (const [name, { rows }] of Object.entries(models)) {
    const model = await stored(name);
    assertAnswersAgree(model, result[name], model.predict(rows));
  }
});

test('a thousand large models can be made and dropped', async () => {
  const { result } = await inPage(
    `const { x } = threadedData(256);
    const bytes = (await trainThreaded({ hidden: [512], epochs: 1 })).toBytes();
    const answers = new Set();
    for (let made = 0; made < 1000; made++) answers.add((await load(bytes)).predictFlat(x).values[0]);
    return answers.size;`,
    { headers: ISOLATED },
  );
  assert.equal(result, 1);
});

test('more models than Chromium has memories for can be alive, and training among them says why it is slow', async () => {
  const { result, problems } = await inPage(
    `const { x } = threadedData(4);
    const bytes = (await trainThreaded({ hidden: [8], epochs: 1 })).toBytes();
    const models = await Promise.all(Array.from({ length: 140 }, () => load(bytes)));
    const answers = models.map((model) => model.predictFlat(x).values[0]);
    const { notes } = await trainThreaded({ hidden: [8], epochs: 1 }, threadedData(64));
    return { spread: Math.max(...answers) - Math.min(...answers), notes, alive: models.length };`,
    { headers: ISOLATED },
  );
  assert.deepEqual([result.spread < 1e-6, result.alive, problems], [true, 140, []]);
  assert.match(result.notes.join(), /Plain JavaScript, because WebAssembly was refused memory/);
});

test('an exported module runs on a page that allows nothing but its own scripts', async () => {
  const model = await stored('text');
  const { rows } = models.text;
  const files = {
    'model.js': exportJs(model).code,
    'main.js': `import { predict } from './model.js'; globalThis.answers = predict(${JSON.stringify(rows)});`,
    'index.html': '<!doctype html><meta charset="utf-8"><script type="module" src="main.js"></script>',
  };
  const { page } = await openPage(browser, {
    files,
    headers: policy("default-src 'none'; script-src 'self'"),
  });
  const answers = await page.evaluate(() => globalThis.answers);
  await page.close();
  assertAnswersAgree(model, answers, model.predict(rows));
});
