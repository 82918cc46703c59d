import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { folderWith } from '../support/files.js';

const SCRIPT = fileURLToPath(new URL('../../scripts/run-tests.js', import.meta.url));

test('the test scripts find their files with no shell, and fail when one fails or none is found', () => {
  const cwd = folderWith({
    'test/a/one.test.js': '',
    'test/b/two.test.js': '',
    'test/b/three.browser.js': 'process.exit(1)',
  });
  // This variable would make the inner runner report to the outer one.
  const { NODE_TEST_CONTEXT, ...env } = process.env;
  const run = (kind) =>
    spawnSync(process.execPath, [SCRIPT, kind, '--test-reporter=tap'], { cwd, env, encoding: 'utf8' });
  const { status, stdout } = run('test');
  assert.deepEqual([status, /^# pass (\d+)/m.exec(stdout)[1]], [0, '2']);
  assert.equal(run('browser').status, 1);
  assert.match(run('python').stderr, /There is no file test\/\*\/\*\.python\.js/);
  const { scripts } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)));
  assert.doesNotMatch(Object.values(scripts).join(), /\*/);
});
