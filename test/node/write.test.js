import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { train } from 'steepest';
import { loadModel, saveModel, writeAtomically } from 'steepest/node';
import { MAIN } from '../support/command.js';
import { folderWith } from '../support/files.js';

const posix = { skip: process.platform === 'win32' };

test('a saved model loads, and a damaged one is refused by name', async () => {
  const path = join(folderWith(), 'model.safetensors');
  const model = await train({ x: [[0], [1]], y: ['a', 'b'] }, { preset: 'plain', hidden: [], epochs: 1 });
  await saveModel(model, path);
  assert.deepEqual((await loadModel(path)).predict([1]), model.predict([1]));
  writeFileSync(path, model.toBytes().subarray(0, -1));
  await assert.rejects(loadModel(path), /^ModelFileError: .*model.safetensors: /);
});

test('a crash while writing leaves the earlier file whole', () => {
  const path = join(folderWith({ model: 'earlier' }), 'model');
  const script = `
    import { writeAtomically } from ${JSON.stringify(new URL('../../dist/node/write.js', import.meta.url))};
    await writeAtomically(process.argv[1], (async function* () { yield 'half'; process.kill(process.pid, 'SIGKILL'); })());`;
  assert.notEqual(spawnSync(process.execPath, ['--input-type=module', '-e', script, path]).status, 0);
  assert.equal(readFileSync(path, 'utf8'), 'earlier');
  assert.ok(
    readdirSync(join(path, '..')).some((name) => name.endsWith('.tmp')),
    'the write never began',
  );
});

test('a disk that takes no more leaves the earlier file whole, and no draft', posix, () => {
  const cwd = folderWith({ model: 'earlier' });
  const command =
    'trap "" XFSZ; ulimit -f 1; exec "$0" "$1" train digits --hidden none --epochs 1 --out model';
  const { status, stderr } = spawnSync('sh', ['-c', command, process.execPath, MAIN], {
    cwd,
    encoding: 'utf8',
  });
  assert.match(stderr, /error: cannot write model: file too large/);
  assert.deepEqual(
    [status, readFileSync(join(cwd, 'model'), 'utf8'), readdirSync(cwd)],
    [1, 'earlier', ['model']],
  );
});

test('a link stays a link, and a private file stays private', posix, async () => {
  const folder = folderWith({ model: 'earlier' });
  const [file, link] = [join(folder, 'model'), join(folder, 'link')];
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  await writeAtomically(link, 'later');
  assert.deepEqual(
    [readFileSync(file, 'utf8'), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink()],
    ['later', 0o600, true],
  );
});
