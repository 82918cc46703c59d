import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { trainThreaded, weightsOf } from '../support/threaded.js';

const hasCores = { skip: availableParallelism() < 2 && 'threads need two cores' };

/** Runs a module in a new process, which must end by itself. `workers` counts the threads that it starts. */
function run(source) {
  const preamble = `
    import { load } from 'steepest';
    import { threadedData, trainThreaded } from './test/support/threaded.js';
    let workers = 0;
    process.on('worker', () => workers++);`;
  const options = { cwd: new URL('../..', import.meta.url), encoding: 'utf8', timeout: 240_000 };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--input-type=module', '-e', preamble + source],
    options,
  );
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

test('the process exits by itself after training and predicting on two threads', hasCores, () => {
  const workers = run(`
    (await trainThreaded({ threads: 2 })).predict(threadedData(8192).x);
    process.on('exit', () => console.log(workers));`);
  assert.ok(workers >= 1);
});

test('the process exits by itself after a callback throws', hasCores, () => {
  const [message, workers] = run(`
    const onEpoch = ({ epoch }) => { if (epoch === 5) throw new Error('mine'); };
    const { message } = await trainThreaded({ threads: 2, onEpoch }).catch((error) => error);
    console.log(JSON.stringify([message, workers]));`);
  assert.deepEqual([message, workers >= 1], ['mine', true]);
});

test('two trainings at once give what each gives alone', async () => {
  const recipes = [{ seed: 1 }, { seed: 2, hidden: [200, 64], dropout: 0.1 }];
  const order = [];
  const together = await Promise.all(
    recipes.map((recipe, at) => trainThreaded({ ...recipe, onEpoch: () => order.push(at) })),
  );
  assert.notDeepEqual(order, order.toSorted());
  for (const [at, recipe] of recipes.entries())
    assert.deepEqual(weightsOf(together[at]), weightsOf(await trainThreaded({ ...recipe, threads: 1 })));
});

// Nothing here asks for a collection, since users do not either.
const DROPPED = {
  'small ones, trained': {
    setUp: 'const data = threadedData(64, 16);',
    make: '(await trainThreaded({ hidden: [16], epochs: 1 }, data)).predict(data.x)',
  },
  'trained on threads': {
    setUp: 'const data = threadedData(1024);',
    make: 'await trainThreaded({ epochs: 2 }, data)',
    threaded: true,
  },
  'large ones, loaded': {
    setUp:
      'const { x } = threadedData(256); const bytes = (await trainThreaded({ hidden: [1024], epochs: 1 })).toBytes();',
    make: '(await load(bytes)).predictFlat(x)',
  },
};

for (const [name, { setUp, make, threaded }] of Object.entries(DROPPED)) {
  test(`memory stays flat over a thousand models: ${name}`, threaded ? hasCores : {}, (t) => {
    const [peaks, workers] = run(`${setUp}
      const peaks = [0, 0, 0, 0];
      for (let made = 0; made < 1000; made++) {
        ${make};
        const quarter = Math.floor(made / 250);
        peaks[quarter] = Math.max(peaks[quarter], Math.round(process.memoryUsage.rss() / 2 ** 20));
      }
      console.log(JSON.stringify([peaks, workers]));`);
    t.diagnostic(`peak MiB in each quarter: ${peaks}; ${workers} threads started`);
    if (threaded) assert.ok(workers >= 1 && workers < 500, 'threads are used, and used again');
    assert.ok(
      peaks[3] < 1.5 * Math.max(peaks[0], peaks[1]) && Math.max(...peaks) < 500,
      `peaks of ${peaks} MiB`,
    );
  });
}
