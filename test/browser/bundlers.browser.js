// Each bundler builds a project that has installed the packed package, with no setting that is about steepest.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { ISOLATED, launchChromium, openPage } from '../support/browser.js';
import { importTool, install, pack, ROOT } from '../support/installed.js';
import { tableFixture } from '../support/tables.js';

const BASE = '/a/b/';
const PAGE = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="./main.js"></script>';

const project = install(pack(), {
  'index.html': PAGE,
  'threaded.js': readFileSync(join(ROOT, 'test/support/threaded.js')),
  'main.js': `
    import { load, loadDigits, readCsv, readImages, readParquet, readXlsx } from 'steepest';
    import { exportJs, exportOnnx } from 'steepest/export';
    import { threadedData, trainThreaded } from './threaded.js';
    globalThis.run = async () => {
      const model = await load((await trainThreaded({ epochs: 30 })).toBytes());
      const bytesOf = async (address) => new Uint8Array(await (await fetch(address)).arrayBuffer());
      const exported = await import(/* webpackIgnore: true */ /* @vite-ignore */ URL.createObjectURL(new Blob([exportJs(model).code], { type: 'text/javascript' })));
      return {
        backend: model.backend,
        learned: model.evaluate(threadedData()).accuracy > 0.99,
        exported: [exported.predict(threadedData(3).x).map(({ prediction }) => prediction), exportOnnx(model).length > 1000],
        // These load their code on demand.
        sheet: (await readXlsx(await bytesOf('shop.xlsx'))).rows,
        members: (await readCsv(await bytesOf('joined'))).rows,
        photo: (await readImages([{ name: 'photo', bytes: () => bytesOf('photo.jpg') }])).columns[0].image.channels,
        read: [(await readCsv(await bytesOf('rows.csv'))).rows, (await readParquet(await bytesOf('rows.parquet'))).rows > 0, (await loadDigits()).train.rows > 1000],
      };
    };`,
  'predict.js':
    "import { load } from 'steepest'; globalThis.run = async (file, row) => (await load(file)).predict(row);",
  'train.js': "import { load, train } from 'steepest'; Object.assign(globalThis, { load, train });",
});
const browser = await launchChromium();
after(() => browser.close());

/** Text that survives minifying, from the loader, the table of encodings and the detection of extensions. */
const NATIVE_MARKS = ['koffi', 'mprotect', 'vfmadd231ps', 'xgetbv'];
const nativeMarksIn = (folder) => {
  const scripts = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.js'));
  const text = scripts.map((name) => readFileSync(join(folder, name), 'utf8')).join();
  return NATIVE_MARKS.filter((mark) => text.includes(mark));
};

test("Node's own bundle has every mark of native code", () =>
  assert.deepEqual(nativeMarksIn(join(project, 'node_modules/steepest/dist/library')), NATIVE_MARKS));

/** Each writes a minified build of main.js to `folder`, and gives any files that its page needs besides. */
const BUNDLERS = {
  async Vite(folder) {
    const warnings = [];
    const { build, createLogger } = await importTool('vite');
    const customLogger = { ...createLogger('silent'), warn: (text) => warnings.push(text) };
    await build({ root: project, base: BASE, customLogger, logLevel: 'warn', build: { outDir: folder } });
    assert.deepEqual(warnings, []);
  },
  async webpack(folder) {
    const { default: webpack } = await importTool('webpack');
    const config = {
      mode: 'production',
      context: project,
      entry: './main.js',
      output: { path: folder },
      performance: false,
    };
    const { errors, warnings } = (await promisify(webpack)(config)).toJson();
    assert.deepEqual([...errors, ...warnings], []);
    return { 'index.html': PAGE.replace('type="module"', 'defer') };
  },
  async esbuild(outdir) {
    const entryPoints = [join(project, 'main.js')];
    const { warnings } = await build({
      entryPoints,
      outdir,
      bundle: true,
      minify: true,
      splitting: true,
      format: 'esm',
    });
    assert.deepEqual(warnings, []);
    return { 'index.html': PAGE };
  },
};

for (const [name, bundleTo] of Object.entries(BUNDLERS)) {
  test(`a minified ${name} build works under ${BASE}`, async () => {
    const folder = join(project, name);
    const files = {
      ...(await bundleTo(folder)),
      'rows.csv': 'a,b\n1,"x"\n2,y\n',
      'shop.xlsx': readFileSync(join(ROOT, 'test/fixtures/workbooks/shop.xlsx')),
      joined: Buffer.concat(['a,b\n1,2\n', '3,4\n'].map((text) => gzipSync(text))),
      'photo.jpg': readFileSync(join(ROOT, 'test/fixtures/files/photo.jpg')),
      'rows.parquet': tableFixture('zstd.parquet'),
    };
    assert.deepEqual(nativeMarksIn(folder), []);
    const { page, problems, missed } = await openPage(browser, {
      folder,
      files,
      base: BASE,
      headers: ISOLATED,
    });
    let workers = 0;
    page.on('worker', () => workers++);
    const result = await page.evaluate(() => globalThis.run()).finally(() => page.close());
    assert.deepEqual(result, {
      backend: 'wasm',
      learned: true,
      exported: [[0, 1, 2], true],
      sheet: 3,
      members: 2,
      photo: 3,
      read: [2, true, true],
    });
    assert.deepEqual([problems, missed, workers > 0], [[], [], availableParallelism() > 1]);
  });
}

for (const [entry, limit] of [
  ['predict.js', 63_000],
  ['train.js', 130_000],
]) {
  test(`a bundle of ${entry} is under ${limit / 1000} KB gzipped, all in one file, and has no eval`, async (t) => {
    const { outputFiles } = await build({
      entryPoints: [join(project, entry)],
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    const { length } = gzipSync(outputFiles[0].contents, { level: 9 });
    t.diagnostic(`${length} bytes`);
    assert.ok(length < limit, `${length} bytes`);
    assert.doesNotMatch(outputFiles[0].text, /\b(?:eval|Function)\(/);
  });
}
