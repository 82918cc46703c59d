import assert from 'node:assert/strict';
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { loadModel } from 'steepest/node';
import { folderWith } from '../support/files.js';
import { install, pack, ROOT, run, toolPath } from '../support/installed.js';
import { linksOf, PAGES, readPage } from '../support/manual.js';
import { needsNative } from '../support/native.js';
import { threadedData } from '../support/threaded.js';
import { assertAnswersAgree } from '../support/zoo.js';

const FIXTURES = join(ROOT, 'test/fixtures/format-1');
const { models } = JSON.parse(readFileSync(join(FIXTURES, 'expected.json')));

// What a user's own program does, through several entry points.
const FILES = {
  'threaded.js': readFileSync(join(ROOT, 'test/support/threaded.js')),
  'stored.safetensors': readFileSync(join(FIXTURES, 'classify-auto.safetensors')),
  'shop.xlsx': readFileSync(join(ROOT, 'test/fixtures/workbooks/shop.xlsx')),
  'photo.jpg': readFileSync(join(ROOT, 'test/fixtures/files/photo.jpg')),
  'bare.js': `
    import { threadedData, trainThreaded } from './threaded.js';
    const model = await trainThreaded({ epochs: 20 });
    console.log(\`\${model.backend} \${model.evaluate(threadedData()).accuracy > 0.99}\`);`,
  'main.js': `
    import { DataError, Model } from 'steepest';
    import { exportJs, exportOnnx } from 'steepest/export';
    import { loadModel, readDataset, saveModel } from 'steepest/node';
    import { threadedData, trainThreaded, weightsOf } from './threaded.js';
    const [model, alone] = [await trainThreaded({ epochs: 20 }), await trainThreaded({ epochs: 20, threads: 1 })];
    await saveModel(model, 'threaded.safetensors');
    const stored = await loadModel('stored.safetensors');
    console.log(JSON.stringify({
      facts: {
        backend: model.backend,
        limits: model.notes.filter((note) => /One thread|Plain JavaScript/.test(note)),
        learned: model.evaluate(threadedData()).accuracy > 0.99,
        sameOnOneThread: String(weightsOf(model)) === String(weightsOf(alone)),
        sharedClasses: stored instanceof Model && (await readDataset('main.js').catch((error) => error)) instanceof DataError,
        exported: exportOnnx(stored).length > 1000 && exportJs(stored).code.includes('export const predict'),
      },
      own: model.predict(threadedData(8).x),
      stored: stored.predict(${JSON.stringify(models['classify-auto'].rows)}),
    }));`,
};

/** Keeps the runtimes from calling home. */
const env = { DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };

/** Runs the library and the command in a project. `runtime` is the start of a command line. */
async function assertMainJob(project, [program, ...flags], command) {
  const { facts, own, stored } = JSON.parse(run(program, [...flags, 'main.js'], project, env));
  const expected = { learned: true, sameOnOneThread: true, sharedClasses: true, exported: true };
  assert.deepEqual(facts, { backend: needsNative.skip ? facts.backend : 'native', limits: [], ...expected });
  const [theirs, ours] = await Promise.all(
    ['threaded', 'stored'].map((name) => loadModel(join(project, `${name}.safetensors`))),
  );
  assertAnswersAgree(theirs, own, theirs.predict(threadedData(8).x));
  assertAnswersAgree(ours, stored, ours.predict(models['classify-auto'].rows));

  const [launcher, ...start] = command ?? [
    program,
    ...flags,
    'node_modules/steepest/dist/command/steepest.js',
  ];
  const steepest = (line) => run(launcher, [...start, ...line.split(' ')], project, env);
  const { test } = JSON.parse(steepest('train digits --out digits.safetensors --json'));
  assert.ok(test.accuracy > 0.9, `accuracy ${test.accuracy}`);
  assert.equal(JSON.parse(steepest('evaluate digits.safetensors digits --json')).accuracy, test.accuracy);
  assert.match(steepest('export digits.safetensors --out digits.js'), /digits\.d\.ts/);
  steepest('playground --site site');
  assert.ok(existsSync(join(project, 'site/index.html')));
  rmSync(join(project, 'site'), { recursive: true });
  assert.match(steepest('show shop.xlsx'), /Köln/);
  assert.match(steepest('predict digits.safetensors photo.jpg'), /photo\.jpg/);
  assert.match(steepest('--version'), /^\d+\.\d+\.\d+/);
}

const tarball = pack();
const project = install(tarball, FILES);
const BIN = ['node_modules/.bin/steepest'];

test('installed from a tarball, the library and the command do the main job', () =>
  assertMainJob(project, [process.execPath], BIN));

test('installed from a git URL, they do too', () => {
  const repository = folderWith();
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], repository);
  for (const file of run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT).split(
    '\0',
  ))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  git('init');
  git('add', '.');
  git('commit', '--message', 'Copy the working tree');
  return assertMainJob(install(`git+${pathToFileURL(repository)}`, FILES), [process.execPath], BIN);
});

test('Bun does the main job', () => assertMainJob(project, [toolPath('bun')]));

test('Deno does the main job', () =>
  assertMainJob(project, [
    toolPath('deno'),
    'run',
    '--allow-read',
    '--allow-write',
    '--allow-sys',
    '--allow-env',
    '--allow-ffi',
  ]));

test('where a sandbox permits nothing, the library still trains', () => {
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  assert.equal(run(toolPath('deno'), ['run', 'bare.js'], project, env), 'wasm true\n');
  assert.equal(
    run(process.execPath, [permission, `--allow-fs-read=${project}`, 'bare.js'], project),
    'wasm true\n',
  );
});

test('publint and Are the Types Wrong find nothing', () => {
  run(toolPath('publint'), ['run', '--strict', tarball], ROOT);
  run(toolPath('attw'), [tarball, '--profile', 'esm-only', '--no-definitely-typed'], ROOT);
});

test("the types compile in a user's project, with nothing else installed", () => {
  const use = folderWith({
    'use.ts': ['', '/node', '/export', '/report', '/display']
      .map((entry, at) => `export * as entry${at} from 'steepest${entry}';`)
      .join('\n'),
  });
  cpSync(join(use, 'use.ts'), join(project, 'use.ts'));
  const flags = '--ignoreConfig --noEmit --strict --target es2023 --module nodenext use.ts'.split(' ');
  run(join(ROOT, 'node_modules/.bin/tsc'), flags, project);
});

test("the manual's links work in the installed package", () => {
  const pages = [...PAGES, readPage('CHANGELOG.md')];
  const paths = [...pages.map(({ path }) => path), ...pages.flatMap(linksOf).map(({ to }) => to)];
  assert.deepEqual(
    paths.filter((path) => !existsSync(join(project, 'node_modules/steepest', path))),
    [],
  );
});

test('it is under 20 MB with no install script, and the optional koffi adds under 6 MB and the only one', (t) => {
  const folder = join(project, 'node_modules');
  const bytesOf = (names) =>
    names
      .map((name) => lstatSync(join(folder, name)))
      .reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
  const names = readdirSync(folder, { recursive: true });
  const optional = bytesOf(names.filter((name) => /^(koffi|@koromix)\//.test(name)));
  const required = bytesOf(names) - optional;
  const sizes = [required, optional, lstatSync(tarball).size].map((bytes) => (bytes / 1e6).toFixed(1));
  t.diagnostic(`${sizes[0]} MB installed, and ${sizes[1]} MB for koffi; the tarball is ${sizes[2]} MB`);
  assert.ok(required < 20e6 && optional > 0 && optional < 6e6);
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json')));
  assert.ok(packages['node_modules/steepest'] && packages['node_modules/koffi'].optional);
  assert.deepEqual(
    Object.keys(packages).filter((name) => packages[name].hasInstallScript),
    ['node_modules/koffi'],
  );
});
