// Which kernels the installed package runs on, in each runtime and in bundled servers.

import assert from 'node:assert/strict';
import { cpSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { folderWith } from '../support/files.js';
import { importTool, install, pack, ROOT, run, toolPath } from '../support/installed.js';
import { needsNative } from '../support/native.js';

const project = install(
  pack(),
  Object.fromEntries(
    ['threaded.js', 'two-threads.js'].map((name) => [name, readFileSync(join(ROOT, 'test/support', name))]),
  ),
);
const env = { DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1', NO_COLOR: '1' };
const WORKS = { usedEveryThread: true, sameOnOneThread: true, learned: true };
const NOT_FOUND = /because the optional package koffi was not found/;

const assertNative = (output) => assert.deepEqual(JSON.parse(output), { backend: 'native', ...WORKS });

function assertWasm(output, reason) {
  const { limitation, ...facts } = JSON.parse(output);
  assert.deepEqual(facts, { backend: 'wasm', ...WORKS });
  assert.match(limitation, reason);
}

for (const [name, [program, ...flags]] of Object.entries({
  Node: [process.execPath],
  Bun: [toolPath('bun')],
  Deno: [toolPath('deno'), 'run', '--allow-ffi', '--allow-read', '--allow-env'],
})) {
  test(`${name} runs native kernels on two threads`, needsNative, () =>
    assertNative(run(program, [...flags, 'two-threads.js'], project, env)),
  );
}

for (const flags of ['', '--allow-read --allow-env', '--allow-ffi --allow-read', '--allow-ffi --allow-env']) {
  test(`Deno with ${flags || 'no permission'} falls back, and asks for nothing`, needsNative, () => {
    // Deno asks only at a terminal, which `script` gives it. A question would be part of the output.
    const line = `'${toolPath('deno')}' run ${flags} two-threads.js`;
    assertWasm(
      run('script', ['--quiet', '--return', '--command', line, '/dev/null'], project, env),
      /because Deno was not given/,
    );
  });
}

test('installed with --omit=optional, it falls back', needsNative, () => {
  const folder = folderWith();
  for (const name of ['package.json', 'threaded.js', 'two-threads.js'])
    cpSync(join(project, name), join(folder, name));
  run('npm', ['install', '--omit=optional', '--prefer-offline', '--no-audit', '--no-fund'], folder);
  for (const program of [process.execPath, toolPath('bun')])
    assertWasm(run(program, ['two-threads.js'], folder, env), NOT_FOUND);
});

/** Each bundles for Node, with no setting that is about steepest, and gives its warnings. */
const BUNDLERS = {
  async esbuild(path, filename, format) {
    const entryPoints = [join(project, 'two-threads.js')];
    const options = { entryPoints, outfile: join(path, filename), bundle: true, platform: 'node', format };
    return (await build({ ...options, logLevel: 'silent' })).warnings;
  },
  async webpack(path, filename, format) {
    const { default: webpack } = await importTool('webpack');
    const isModule = format === 'esm';
    const stats = await promisify(webpack)({
      mode: 'production',
      target: 'node20',
      context: project,
      entry: './two-threads.js',
      output: { path, filename, module: isModule },
      experiments: { outputModule: isModule },
    });
    const { errors, warnings } = stats.toJson();
    return [...errors, ...warnings].map(({ moduleName, message }) => `${moduleName}: ${message}`);
  },
};

for (const [name, bundleTo] of Object.entries(BUNDLERS)) {
  for (const [format, filename] of Object.entries({ esm: 'server.mjs', cjs: 'server.cjs' })) {
    test(
      `a server that ${name} bundles as ${format} is native beside koffi, and falls back without it`,
      needsNative,
      async () => {
        const [folder, away] = [join(project, `${name}-${format}`), folderWith()];
        assert.deepEqual(await bundleTo(folder, filename, format), []);
        const serve = (from) => run(process.execPath, [join(from, filename)], ROOT);
        assertNative(serve(folder));

        // As on another machine, where the project that it was built in does not exist.
        cpSync(folder, away, { recursive: true });
        renameSync(project, `${project}-hidden`);
        try {
          assertWasm(serve(away), NOT_FOUND);
          for (const path of ['node_modules/koffi', 'node_modules/@koromix'])
            cpSync(join(`${project}-hidden`, path), join(away, path), { recursive: true });
          assertNative(serve(away));
        } finally {
          renameSync(`${project}-hidden`, project);
        }
      },
    );
  }
}
