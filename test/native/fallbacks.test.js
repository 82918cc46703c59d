// Where native kernels cannot run, WebAssembly takes over and says why.

import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { inChild } from '../support/child.js';
import { assertRefused, steepest } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { needsNative } from '../support/native.js';
import { needs, sharedLibrary } from '../support/toolchain.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function observe({ library = 'steepest', ...options } = {}) {
  const source = `
    import { chooseBackend, SteepestError, train } from '${library}';
    const x = Array.from({ length: 60 }, (_, row) => [row % 2, row % 7]);
    const model = await train({ x, y: x.map(([bit]) => (bit ? 'odd' : 'even')) }, { optimizer: 'lbfgs' });
    const { name, limitation } = chooseBackend();
    let refusal;
    try { chooseBackend('native'); } catch (error) { refusal = error instanceof SteepestError && error.message; }
    console.log(JSON.stringify({
      backends: [name, model.backend],
      predictions: model.predict([[1, 3], [0, 3]]).map(({ prediction }) => prediction),
      limitation,
      isNoted: model.notes.includes(limitation),
      refusal,
      whenAskedFor: chooseBackend('wasm').limitation,
    }));`;
  return inChild(source, options);
}

function assertFallsBack(options, reason) {
  const { limitation, refusal, ...facts } = observe(options);
  assert.deepEqual(facts, { backends: ['wasm', 'wasm'], predictions: ['odd', 'even'], isNoted: true });
  assert.match(limitation, new RegExp(`^Native kernels cannot run, because ${reason.source}`));
  assert.match(refusal, new RegExp(`^Native kernels cannot run, because ${reason.source}`));
}

test('native kernels are the default, with no limitation', needsNative, () =>
  assert.deepEqual(observe(), {
    backends: ['native', 'native'],
    predictions: ['odd', 'even'],
    isNoted: false,
  }),
);

test('with --no-addons', needsNative, () =>
  assertFallsBack({ flags: ['--no-addons'] }, /this process may not load addons/),
);

test('on another processor', () => {
  const pretence = "data:text/javascript,Object.defineProperty(process, 'arch', { value: 'arm64' })";
  assertFallsBack({ flags: ['--import', pretence] }, /they need an x64 processor, and this one is arm64/);
});

/** The library's bundle, in a project that has only `packages`. */
function libraryWith(...packages) {
  const project = folderWith({ 'package.json': '{ "type": "module" }' });
  for (const path of ['dist/library', ...packages.map((name) => `node_modules/${name}`)])
    cpSync(pathOf(`../../${path}`), join(project, path), { recursive: true });
  return pathToFileURL(join(project, 'dist/library/index.js')).href;
}

test('without koffi', needsNative, () =>
  assertFallsBack({ library: libraryWith() }, /the optional package koffi was not found/),
);

test('with koffi, but not its addon for this system', needsNative, () =>
  assertFallsBack({ library: libraryWith('koffi') }, /koffi failed \(/),
);

test('where the system refuses executable memory', { skip: needsNative.skip || needs('gcc').skip }, () =>
  assertFallsBack(
    { env: { LD_PRELOAD: sharedLibrary(pathOf('refuse-execution.c')) } },
    /the system does not let this process run generated code/,
  ),
);

test('the command says why it fell back, and refuses --backend native', needsNative, async () => {
  const rows = Array.from({ length: 60 }, (_, row) => `${row % 2},${row % 7},${row % 2 ? 'odd' : 'even'}`);
  const cwd = folderWith({ 'rows.csv': ['a,b,parity', ...rows].join('\n') });
  const line = 'train rows.csv --target parity --optimizer lbfgs';
  const restricted = { cwd, env: { NODE_OPTIONS: '--no-addons' } };
  const [usual, slower] = [
    await steepest(`${line} --out a.safetensors --backend native`, { cwd }),
    await steepest(`${line} --out b.safetensors`, restricted),
  ];
  assert.deepEqual([usual.status, slower.status], [0, 0], usual.stderr + slower.stderr);
  assert.doesNotMatch(usual.stdout + usual.stderr, /WebAssembly/);
  assert.match(
    slower.stderr.replace(/\s+/g, ' '),
    /Native kernels cannot run, because this process may not load addons/,
  );
  await assertRefused(
    `${line} --out c.safetensors --backend native`,
    1,
    /Native kernels cannot run/,
    restricted,
  );
});
