import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

/** Runs `source` in the Python that `PYTHON` names, and reads what it prints as JSON. */
export function python(source, cwd) {
  const program = process.env.PYTHON ?? 'python3';
  const options = { cwd, input: source, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, stdout, stderr, error } = spawnSync(program, ['-'], options);
  assert.equal(status, 0, stderr || error);
  return JSON.parse(stdout);
}
