import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Runs `source` in the Python that `PYTHON` names, and reads what it prints as JSON. */
export function python(source, cwd) {
  const program = process.env.PYTHON ?? 'python3';
  const options = { cwd, input: source, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { status, stdout, stderr, error } = spawnSync(program, ['-'], options);
  assert.equal(status, 0, stderr || error);
  return JSON.parse(stdout);
}

/** The first block of code in `language` under a heading of a docs page. */
export function snippet(page, heading, language) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  return text.split(`# ${heading}\n`)[1].split(`\`\`\`${language}\n`)[1].split('```')[0];
}
