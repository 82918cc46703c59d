import assert from 'node:assert/strict';
import { existsSync, watch } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { loadModel } from 'steepest/node';
import { Random } from '../../dist/core/random.js';
import { assertRefused, finish, output, start } from '../support/command.js';
import { folderWith } from '../support/files.js';

const KILLS = 20;
const RUN =
  'train digits --hidden 128,64 --optimizer adamw --schedule cosine --dropout 0.2 --validation 0.1 --epochs 400 --patience 390';

/** Resolves once the checkpoint has been replaced `count` times. */
function saves(folder, count) {
  return new Promise((resolve) => {
    let left = count;
    const watcher = watch(folder, { persistent: false }, (_, name) => {
      if (name === 'state' && --left === 0) resolve(watcher.close());
    });
  });
}

test('killed at twenty random moments and resumed, a run ends with the weights of an unbroken one', async (t) => {
  const cwd = folderWith();
  await output(`${RUN} --out unbroken`, { cwd });
  const unbroken = await loadModel(join(cwd, 'unbroken'));

  const random = new Random(0, 'kills');
  const resumed = () =>
    `${RUN} --checkpoint state --out broken ${existsSync(join(cwd, 'state')) ? '--resume state' : ''}`;
  const reached = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const child = start(resumed(), { cwd });
    const ended = finish(child);
    // Most kills fall in a later epoch or its save, and every fourth in the start-up.
    const atStart = kill % 4 === 0;
    if (!atStart) await Promise.race([saves(cwd, 1 + random.below(8)), ended]);
    await setTimeout(random.uniform() * (atStart ? 200 : 10));
    child.kill('SIGKILL');
    const { status, stderr } = await ended;
    assert.equal(status, null, stderr);
    if (existsSync(join(cwd, 'state'))) reached.push((await loadModel(join(cwd, 'state'))).history.length);
  }
  t.diagnostic(`killed after epochs ${reached}`);
  assert.ok(new Set(reached).size >= 5, 'the kills were not spread over the run');

  await output(resumed(), { cwd });
  const broken = await loadModel(join(cwd, 'broken'));
  const bytes = ({ weights }) =>
    Object.entries(weights).map(([name, { values }]) => [name, Buffer.from(values.buffer)]);
  const course = ({ history, bestEpoch, ending }) => [
    history.map(({ seconds: _, ...epoch }) => epoch),
    bestEpoch,
    ending,
  ];
  assert.deepEqual(bytes(broken), bytes(unbroken));
  assert.deepEqual(course(broken), course(unbroken));
});

test('the command refuses to resume on other data', async () => {
  const table = (last) =>
    `size,kind\n${[1, 2, 3, 4, 5, last].map((size) => `${size / 4},${size > 3}\n`).join('')}`;
  const cwd = folderWith({ 'a.csv': table(6), 'b.csv': table(7) });
  await output('train a.csv --target kind --epochs 2 --checkpoint state', { cwd });
  await assertRefused('train b.csv --resume state --epochs 4', 1, /made on other data/, { cwd });
});
