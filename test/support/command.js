import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/command/steepest.js', import.meta.url));

/** Starts the command. `args` is a list, or a text that is split at its spaces. */
export function start(args, { cwd, env } = {}) {
  const list = Array.isArray(args) ? args : args.split(' ').filter(Boolean);
  return spawn(process.execPath, [MAIN, ...list], { cwd, env: { ...process.env, ...env } });
}

export async function finish(child) {
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

export function steepest(args, { input, ...options } = {}) {
  const child = start(args, options);
  child.stdin.on('error', () => {}).end(input);
  return finish(child);
}

/** The standard output of a command that must succeed. */
export async function output(args, options) {
  const { status, stdout, stderr } = await steepest(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const json = async (args, options) => JSON.parse(await output(args, options));

/** Checks that a command fails with `status`, a message like `pattern`, no stack trace and no result. */
export async function assertRefused(args, status, pattern, options) {
  const result = await steepest(args, options);
  assert.match(result.stderr, pattern);
  assert.doesNotMatch(result.stderr, /\n\s+at /);
  assert.deepEqual([result.status, result.stdout], [status, '']);
}
