import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

/** Runs a module in a new process, in the folder `test`. It must succeed quietly, and gives the JSON that it prints. */
export function inChild(source, { flags = [], env } = {}) {
  const { status, signal, stdout, stderr } = spawnSync(
    process.execPath,
    [...flags, '--input-type=module', '-e', source],
    {
      cwd: new URL('..', import.meta.url),
      env: { ...process.env, ...env },
      encoding: 'utf8',
      timeout: 120_000,
    },
  );
  assert.deepEqual({ status, signal, stderr }, { status: 0, signal: null, stderr: '' });
  return JSON.parse(stdout);
}
