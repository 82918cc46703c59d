import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { loadModel } from 'steepest/node';
import { assertRefused, finish, MAIN, output, start } from '../support/command.js';
import { folderWith } from '../support/files.js';

const posix = { skip: process.platform === 'win32' };
const LINEAR = 'train digits --preset plain --hidden none';
const ENDLESS = `${LINEAR} --epochs 1000000`;
const read = (cwd, name) => readFileSync(join(cwd, name), 'utf8');

/** Trains until an epoch is done, and then sends each of `signals`. */
async function interrupt(flags, cwd, ...signals) {
  const child = start(`${ENDLESS} ${flags}`, { cwd });
  const ended = finish(child);
  while (!/^epoch +\d/m.test(String((await once(child.stderr, 'data'))[0])));
  for (const signal of signals) child.kill(signal);
  return ended;
}

describe('an interrupted run', posix, () => {
  for (const signals of [['SIGINT'], ['SIGTERM'], ['SIGHUP'], ['SIGINT', 'SIGTERM', 'SIGHUP']]) {
    test(`saves beside an earlier model and report after ${signals}, and says where`, async () => {
      const cwd = folderWith({ 'm.safetensors': 'good', 'r.html': 'page' });
      const { status, stdout, stderr } = await interrupt(
        '--out m.safetensors --report r.html',
        cwd,
        ...signals,
      );
      assert.deepEqual(
        [status, read(cwd, 'm.safetensors'), read(cwd, 'r.html'), readdirSync(cwd).sort()],
        [130, 'good', 'page', ['m.interrupted.safetensors', 'm.safetensors', 'r.html', 'r.interrupted.html']],
      );
      assert.match(stdout, /Saved m\.interrupted\.safetensors\n.*report to r\.interrupted\.html/);
      assert.match(stderr, /note: .*m\.safetensors stays as it was.*m\.interrupted\.safetensors/);
      assert.equal((await loadModel(join(cwd, 'm.interrupted.safetensors'))).ending, 'aborted');
    });
  }

  test('does not replace what an earlier interrupted run saved', async () => {
    const cwd = folderWith({ m: 'good', 'm.interrupted': 'first' });
    const { stdout } = await interrupt('--out m --json', cwd, 'SIGINT');
    assert.deepEqual([JSON.parse(stdout).out, read(cwd, 'm.interrupted')], ['m.interrupted-2', 'first']);
    assert.equal((await loadModel(join(cwd, 'm.interrupted-2'))).outputs, 10);
  });

  test('leaves a checkpoint that only its own resumption replaces', async () => {
    const cwd = folderWith();
    await interrupt('--checkpoint state', cwd, 'SIGTERM');
    assert.deepEqual(readdirSync(cwd), ['state']);
    const state = readFileSync(join(cwd, 'state'));
    const epochs = (await loadModel(join(cwd, 'state'))).history.length;
    const refusal = new RegExp(`unfinished run, at epoch ${epochs} of 1000000\\. Add --resume state`);
    await output(`${LINEAR} --epochs 1 --checkpoint other`, { cwd });
    for (const more of ['', '--resume other'])
      await assertRefused(`${LINEAR} --epochs 2 --checkpoint state ${more}`, 2, refusal, { cwd });
    assert.deepEqual(readFileSync(join(cwd, 'state')), state);

    await output(`train digits --resume state --checkpoint ./state --epochs ${epochs + 1}`, { cwd });
    await output(`${LINEAR} --epochs 1 --checkpoint state`, { cwd });
    assert.equal((await loadModel(join(cwd, 'state'))).history.length, 1);
  });
});

describe('with a finished model', () => {
  const cwd = folderWith({ 'data.csv': `a,y\n${'0.5,p\n1.5,q\n'.repeat(100)}` });
  const model = join(cwd, 'model');
  before(() => output('train data.csv --target y --preset plain --hidden none --out model', { cwd }));

  test('a checkpoint does not replace it', async () => {
    const folder = folderWith();
    copyFileSync(model, join(folder, 'kept'));
    await assertRefused(`${LINEAR} --checkpoint kept`, 2, /not a checkpoint/, { cwd: folder });
    assert.deepEqual(readFileSync(join(folder, 'kept')), readFileSync(model));
  });

  for (const [signal, expected] of Object.entries({ SIGINT: 130, SIGTERM: 'SIGTERM', SIGHUP: 'SIGHUP' })) {
    test(`${signal} in the middle of a file leaves the earlier one, and nothing else`, posix, async () => {
      const folder = folderWith({ 'out.csv': 'earlier' });
      const child = start(['predict', model, '-', '--out', 'out.csv'], { cwd: folder });
      const ended = finish(child);
      child.stdin.write('a\n1\n');
      while (readdirSync(folder).length < 2) await setTimeout(5);
      child.kill(signal);
      assert.deepEqual(
        [(await ended).status ?? child.signalCode, readdirSync(folder), read(folder, 'out.csv')],
        [expected, ['out.csv'], 'earlier'],
      );
    });
  }

  for (const args of ['predict model data.csv', 'train --help']) {
    test(`"${args}" fails when the file on standard output takes only a part`, posix, () => {
      const command = `ulimit -f 1; exec "$0" "$1" ${args} > part`;
      const { status, stderr } = spawnSync('sh', ['-c', command, process.execPath, MAIN], { cwd });
      assert.match(String(stderr), /^error: cannot write to standard output: .*file too large.*\n$/);
      assert.deepEqual([status, statSync(join(cwd, 'part')).size > 0], [1, true]);
    });
  }

  for (const [name, args] of Object.entries({
    train: 'data.csv --target y --preset plain --epochs 1',
    evaluate: 'model data.csv',
  })) {
    test(`${name} writes its report though nobody reads its output`, async () => {
      const child = start(`${name} ${args} --report ${name}.html`, { cwd });
      child.stdout.destroy();
      child.stderr.destroy();
      assert.deepEqual(await once(child, 'exit'), [0, null]);
      assert.ok(existsSync(join(cwd, `${name}.html`)));
    });
  }
});
