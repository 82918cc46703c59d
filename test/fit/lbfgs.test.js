import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { load, strongestFeatures, toMatrix, train, UsageError } from 'steepest';
import { recordsFor } from '../support/problems.js';
import { toSparse } from '../support/programs.js';

const { data, optima } = JSON.parse(readFileSync(new URL('../fixtures/recipes.json', import.meta.url)));
const SOLVE = { optimizer: 'lbfgs', vectors: 'none' };

const sparse = (rows) => toSparse(toMatrix(rows));

const cases = {
  'three classes': [data.dense, data.classes, {}, optima.three],
  'three classes, sparse': [sparse(data.dense), data.classes, {}, optima.three],
  'two classes': [data.dense, data.tags.map(([tag]) => tag), {}, optima.two],
  'weighted rows': [
    data.dense,
    data.classes,
    { rowWeights: data.weights, weightDecay: 1 / 6 },
    optima.weighted,
  ],
  'wide rows': [data.wide, data.classes, { weightDecay: 1 / 1800 }, optima.wide],
  'wide sparse rows': [sparse(data.wide), data.classes, { weightDecay: 1 / 1800 }, optima.wide],
  'several labels': [data.dense, data.tags, { task: 'multilabel' }, optima.tags],
  regression: [data.dense, data.amounts, { weightDecay: 0.5 }, optima.amounts],
};

for (const [name, [x, y, options, optimum]] of Object.entries(cases)) {
  test(`L-BFGS finds scikit-learn's optimum: ${name}`, async () => {
    for (const backend of ['wasm', 'reference']) {
      const model = await train({ x, y }, { ...SOLVE, ...options, backend });
      const { values } = model.predictFlat(x);
      const gap = Math.max(...optimum.flat().map((expected, at) => Math.abs(values[at] - expected)));
      assert.ok(gap < 1e-3, `${backend} is ${gap} away`);
      assert.equal(model.ending, 'converged');
    }
  });
}

test('a resumed solve ends on the same weights, and a solve from a model on the same optimum', async () => {
  for (const x of [data.dense, sparse(data.wide)]) {
    const rows = { x, y: data.classes };
    const saved = [];
    const whole = await train(rows, { ...SOLVE, checkpoint: (bytes) => saved.push(bytes) });
    for (const resume of [saved[0], saved.at(-3)])
      assert.deepEqual((await train(rows, { resume })).weights, whole.weights);
    const again = await train(rows, { from: await load(whole.toBytes()), optimizer: 'lbfgs' });
    assert.ok(Math.abs(again.history[0].loss - whole.history.at(-1).loss) < 1e-4);
  }
});

test('too few steps earn a note, and options that L-BFGS has no use for are refused', async () => {
  const rows = { x: data.dense, y: data.classes };
  assert.match((await train(rows, { ...SOLVE, epochs: 2 })).notes.join(), /had not converged after 2 steps/);
  for (const idle of [{ lr: 0.1 }, { hidden: [4] }, { batchSize: 8 }])
    await assert.rejects(train(rows, { ...SOLVE, ...idle }), UsageError);
  const from = await train(rows, { preset: 'plain', hidden: [3], epochs: 1 });
  await assert.rejects(train(rows, { from, optimizer: 'lbfgs' }), /this is a network/);
});

test('the strongest features are those that decide each class', async () => {
  const rows = recordsFor('kind', 300);
  const strongest = strongestFeatures(await train(rows, { target: 'kind', optimizer: 'lbfgs' }), 1);
  assert.deepEqual(
    strongest.map(({ output, features: [{ name, weight }] }) => [output, name, Math.sign(weight)]),
    [
      ['cod', 'u', -1],
      ['fox', 'colour = red', 1],
      ['owl', 'u', 1],
    ],
  );
  assert.equal(
    strongestFeatures(await train(rows, { target: 'kind', preset: 'plain', epochs: 1 })),
    undefined,
  );
});
