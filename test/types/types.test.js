import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("`target` is checked against the row type, and the prediction's type follows from it", () => {
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --target es2023 --module nodenext'.split(
    ' ',
  );
  const tsc = pathOf('../../node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...flags, pathOf('train.ts')], {
    encoding: 'utf8',
  });
  assert.deepEqual({ status, stdout }, { status: 0, stdout: '' });
});
