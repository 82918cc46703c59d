import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dense, load, sequential, softmaxCrossEntropy, tanh, train } from 'steepest';
import { blobs, QUICK, recordsFor } from '../support/problems.js';

const rows = recordsFor('kind', 90);
const OPTIONS = {
  target: 'kind',
  preset: 'plain',
  hidden: [7],
  dropout: 0.2,
  lr: 0.02,
  decayRate: 0.8,
  batchSize: 16,
  epochs: 6,
};
const timeless = ({ history }) => history.map(({ seconds: _, ...record }) => record);

async function withCheckpoints(data, options) {
  const checkpoints = [];
  return {
    model: await train(data, { ...options, checkpoint: (bytes) => checkpoints.push(bytes) }),
    checkpoints,
  };
}

test('three epochs, a stop and three more give the weights of six', async () => {
  const whole = await train(rows, OPTIONS);
  const stop = new AbortController();
  const stopped = await withCheckpoints(rows, {
    ...OPTIONS,
    signal: stop.signal,
    onEpoch: ({ epoch }) => epoch === 3 && stop.abort(),
  });
  const short = await withCheckpoints(rows, { ...OPTIONS, epochs: 3 });
  for (const { checkpoints } of [stopped, short]) {
    assert.equal(checkpoints.length, 3);
    const resumed = await train(rows, { ...OPTIONS, resume: checkpoints[2] });
    assert.deepEqual([resumed.weights, timeless(resumed)], [whole.weights, timeless(whole)]);
  }
});

test('the best weights and the patience carry over from every checkpoint', async () => {
  const noisy = rows.map((row, at) => (at % 3 ? row : { ...row, kind: rows[89 - at].kind }));
  const { model, checkpoints } = await withCheckpoints(noisy, {
    ...OPTIONS,
    lr: 0.2,
    decayRate: 1,
    epochs: 50,
    validation: 0.3,
    patience: 4,
  });
  assert.equal(model.ending, 'early');
  for (const resume of checkpoints) {
    const resumed = await train(noisy, { resume });
    assert.deepEqual(
      [resumed.weights, resumed.ending, timeless(resumed)],
      [model.weights, 'early', timeless(model)],
    );
  }
  assert.deepEqual((await load(checkpoints.at(-1))).weights, model.weights);
});

test('resuming on other data, or with another recipe, is refused', async () => {
  const {
    model,
    checkpoints: [resume],
  } = await withCheckpoints(rows, { ...OPTIONS, epochs: 1 });
  const others = [
    rows.slice(1),
    rows.toReversed(),
    rows.with(5, { ...rows[5], u: 0 }),
    rows.with(5, { ...rows[5], kind: rows[5].kind === 'owl' ? 'cod' : 'owl' }),
  ];
  for (const other of others) await assert.rejects(train(other, { resume }), /made on other data/);
  await assert.rejects(train(rows, { resume, classWeights: 'balanced' }), /made on other data/);
  await assert.rejects(train(rows, { resume, lr: 0.5 }), /made with `lr` 0.02, not 0.5/);
  await assert.rejects(train(rows, { resume, target: 'colour' }), /task is classify, for "kind"/);
  await assert.rejects(train(rows, { resume: model.toBytes() }), /not a checkpoint/);
  await assert.rejects(train(rows, { resume: resume.subarray(0, -1) }), { name: 'ModelFileError' });
});

test("resuming needs the user's own code again", async () => {
  const own = { network: sequential(dense(4), tanh, dense(3)), loss: softmaxCrossEntropy };
  const {
    model,
    checkpoints: [resume],
  } = await withCheckpoints(rows, { ...own, target: 'kind', preset: 'plain', epochs: 2 });
  assert.deepEqual((await train(rows, { ...own, resume })).weights, model.weights);
  await assert.rejects(train(rows, { resume, loss: own.loss }), /`network` of your own; give it again/);
  await assert.rejects(train(rows, { ...own, resume, network: dense(3) }), /does not fit at tensor/);
});

const scalingOf = ({
  features: {
    features: [{ center, scale }],
  },
}) => ({ center, scale });

test('a loaded model goes on learning from new rows, a custom network without its code', async () => {
  for (const shape of [{ hidden: [6] }, { network: sequential(dense(6), tanh, dense(3)) }]) {
    const first = await train(blobs(['a', 'b', 'c']), { preset: 'plain', lr: 0.01, epochs: 5, ...shape });
    const from = await load(first.toBytes());
    const fresh = blobs(['a', 'b', 'c'], 10, 1);
    const next = await train(fresh, { from, lr: 0.05, epochs: 20 });
    assert.ok(Math.abs(next.history[0].loss - first.evaluate(fresh).loss) < 1e-5);
    assert.ok(next.evaluate(fresh).loss < first.evaluate(fresh).loss / 5);
    assert.deepEqual(
      [scalingOf(next), Object.keys(next.weights)],
      [scalingOf(first), Object.keys(first.weights)],
    );
    assert.deepEqual(from.weights, first.weights);
  }
});

test('new rows may lack classes, but may not add one', async () => {
  const from = await train(rows, { ...QUICK, target: 'kind' });
  const owls = rows.filter(({ kind }) => kind === 'owl');
  assert.deepEqual((await train(owls, { from, epochs: 1 })).classes, ['cod', 'fox', 'owl']);
  await assert.rejects(
    train([owls[0], { ...owls[1], kind: 'eel' }], { from }),
    /row 2, column "kind": "eel" is not one of the 3 classes/,
  );
});

test('further learning that only harms the held-out rows keeps the weights it began with', async () => {
  const from = await train(rows, { ...QUICK, target: 'kind' });
  const uphill = {
    schedule: () => 100,
    update: ({ weight, gradient, learningRate }) => ({ weight: weight.add(gradient.mul(learningRate)) }),
  };
  const next = await train(rows, { from, optimizer: uphill, validation: 0.3, epochs: 2 });
  assert.deepEqual([next.bestEpoch, next.weights], [0, from.weights]);
});
