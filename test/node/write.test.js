import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  promises,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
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

test('a file keeps its mode whatever the umask, and a new one follows the umask', posix, async (t) => {
  const folder = folderWith({ shared: 'earlier' });
  chmodSync(join(folder, 'shared'), 0o664);
  const umask = process.umask(0o027);
  t.after(() => process.umask(umask));
  for (const name of ['shared', 'new']) await writeAtomically(join(folder, name), 'later');
  assert.deepEqual(
    ['shared', 'new'].map((name) => statSync(join(folder, name)).mode & 0o777),
    [0o664, 0o640],
  );
});

test("root leaves a user's file theirs", { skip: process.getuid?.() !== 0 }, async () => {
  const path = join(folderWith({ model: 'earlier' }), 'model');
  chownSync(path, 1234, 5678);
  await writeAtomically(path, 'later');
  assert.deepEqual([statSync(path).uid, statSync(path).gid], [1234, 5678]);
});

test('dangling links are followed to the file that they name, and a loop is refused', posix, async () => {
  const at = join.bind(null, folderWith());
  mkdirSync(at('store'));
  symlinkSync('store/latest', at('link'));
  symlinkSync('v2', at('store/latest'));
  symlinkSync('loop', at('loop'));
  await writeAtomically(at('link'), 'later');
  assert.deepEqual(
    [readFileSync(at('store/v2'), 'utf8'), lstatSync(at('link')).isSymbolicLink()],
    ['later', true],
  );
  await assert.rejects(writeAtomically(at('loop'), 'later'), /^FileError: cannot write .*loop: too many/);
});

/** Makes the first `count` renames fail, as Windows does while another program has the file open. */
function refuseRenames(t, count) {
  const { rename } = promises;
  let left = count;
  const { mock } = t.mock.method(promises, 'rename', (...paths) =>
    left-- > 0 ? Promise.reject(Object.assign(new Error('in use'), { code: 'EPERM' })) : rename(...paths),
  );
  syncBuiltinESMExports();
  t.after(() => {
    mock.restore();
    syncBuiltinESMExports();
  });
}

test('a rename that is refused for a moment is tried again', async (t) => {
  const folder = folderWith({ model: 'earlier' });
  refuseRenames(t, 2);
  await writeAtomically(join(folder, 'model'), 'later');
  assert.deepEqual([readdirSync(folder), readFileSync(join(folder, 'model'), 'utf8')], [['model'], 'later']);
});

test('a rename that never works loses neither file, and the error says where the new one is', async (t) => {
  const path = join(folderWith({ model: 'earlier' }), 'model');
  refuseRenames(t, Infinity);
  const { name, message } = await writeAtomically(path, 'later').catch((error) => error);
  const [, kept] = /is whole, at (.*);/.exec(message);
  assert.deepEqual(
    [name, readFileSync(path, 'utf8'), readFileSync(kept, 'utf8')],
    ['FileError', 'earlier', 'later'],
  );
});

test("saving leaves the host process's signals alone", async () => {
  const handlers = () => ['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.listenerCount(name));
  const before = handlers();
  async function* content() {
    yield JSON.stringify(handlers());
  }
  const path = join(folderWith(), 'file');
  await writeAtomically(path, content());
  assert.deepEqual(JSON.parse(readFileSync(path, 'utf8')), before);
});
