// The package as users get it, and the tools that `npm run test:tools` installs.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { folderWith } from './files.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TOOLS = join(ROOT, 'test/tools');

export const toolPath = (name) => join(TOOLS, 'node_modules/.bin', name);
export const importTool = (name) =>
  import(pathToFileURL(createRequire(join(TOOLS, 'package.json')).resolve(name)));

/** The standard output of a program that must succeed. */
export function run(program, args, cwd, env) {
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 240_000 };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  assert.equal(status, 0, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** The path of a fresh tarball. */
export function pack() {
  const folder = folderWith();
  const name = run('npm', ['pack', '--silent', '--pack-destination', folder], ROOT).trim().split('\n').at(-1);
  return join(folder, name);
}

/** A new project with `files`, in which `source` is installed. */
export function install(source, files) {
  const folder = folderWith({ 'package.json': '{ "private": true, "type": "module" }', ...files });
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source], folder);
  return folder;
}
