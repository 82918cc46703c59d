// What every model promises, whatever its task and backend.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { chooseBackend, DataError, load, train } from 'steepest';
import { tableFromRecords } from '../../dist/data/records.js';
import { recordsFor } from '../support/problems.js';
import { spyOnSecondThread } from '../support/worker-spy.js';

const near = (a, b, within) => Math.abs(a - b) < within;
const TASKS = [
  {
    target: 'kind',
    task: 'classify',
    good: (metrics) => metrics.accuracy > 0.9,
    right: (prediction, row) => prediction === row.kind,
  },
  {
    target: 'high',
    task: 'classify',
    good: (metrics) => metrics.rocAuc > 0.98,
    right: (prediction, row) => prediction === row.high,
  },
  {
    target: 'price',
    task: 'regress',
    good: (metrics) => metrics.r2 > 0.95,
    right: (prediction, row) => near(prediction, row.price, 500),
  },
  {
    target: ['price', 'drift'],
    task: 'regress',
    good: (metrics) => metrics.targets.every(({ r2 }) => r2 > 0.95),
    right: (prediction, row) =>
      near(prediction.price, row.price, 500) && near(prediction.drift, row.drift, 0.0004),
  },
  {
    target: ['high', 'red'],
    task: 'multilabel',
    good: (metrics) => metrics.microF1 > 0.9,
    right: (prediction, row) => `${prediction}` === `${['high', 'red'].filter((name) => row[name])}`,
  },
  {
    target: 'tags',
    task: 'multilabel',
    good: (metrics) => metrics.microF1 > 0.9,
    right: (prediction, row) => `${prediction}` === `${row.tags}`,
  },
];
const RECIPE = {
  preset: 'plain',
  hidden: [9],
  activation: 'tanh',
  dropout: 0.05,
  lr: 0.05,
  schedule: 'cosine',
  epochs: 12,
  validation: 0.1,
};

for (const backend of new Set([chooseBackend().name, 'wasm', 'reference'])) {
  for (const { target, task, good, right } of TASKS) {
    describe(`${task} ${target} on ${backend}`, async () => {
      const [rows, fresh] = [recordsFor(target, 200, 1), recordsFor(target, 50, 2)];
      const options = { ...RECIPE, target, backend };
      const untouched = structuredClone(rows);
      const model = await train(rows, { ...options, test: fresh });

      test('chooses the task, and beats the baseline on new rows', () => {
        assert.equal(model.task, task);
        assert.ok(good(model.test), JSON.stringify(model.test));
        assert.ok(model.test.loss < model.test.baseline.loss / 2);
        assert.deepEqual(model.evaluate(fresh), model.test);
        assert.deepEqual(rows, untouched);
      });

      test("predicts in the target's own type and units", () => {
        const hits = model.predict(fresh).filter(({ prediction }, at) => right(prediction, fresh[at]));
        assert.ok(hits.length >= 44, `${hits.length} of 50`);
      });

      test('gives one row, a list, a table and the flat form the same numbers', () => {
        const predictions = model.predict(fresh);
        assert.deepEqual(
          fresh.map((row) => model.predict(row)),
          predictions,
        );
        assert.deepEqual(model.predict(tableFromRecords(fresh)), predictions);
        const numbers = predictions.flatMap(({ prediction, probabilities = prediction }) =>
          typeof probabilities === 'number' ? probabilities : Object.values(probabilities),
        );
        assert.deepEqual([...model.predictFlat(fresh).values], numbers);
        assert.deepEqual(model.predict([]), []);
      });

      test('is the same after saving and loading', async () => {
        const loaded = await load(model.toBytes(), { backend });
        assert.deepEqual(loaded.predict(fresh), model.predict(fresh));
        assert.deepEqual(loaded.evaluate(fresh), model.test);
        assert.deepEqual([loaded.recipe, loaded.history], [model.recipe, model.history]);
        assert.deepEqual(loaded.toBytes(), model.toBytes());
      });

      test('depends on the seed, and not on the test rows or the form of the data', async () => {
        assert.deepEqual((await train(tableFromRecords(rows), options)).weights, model.weights);
        assert.notDeepEqual((await train(rows, { ...options, seed: 1 })).weights, model.weights);
      });

      test('resumes to identical weights', async () => {
        const checkpoints = [];
        await train(rows, { ...options, checkpoint: (bytes) => checkpoints.push(bytes) });
        assert.deepEqual((await train(rows, { resume: checkpoints[4], backend })).weights, model.weights);
      });

      test('names the row and column of a cell that is no number', () => {
        assert.throws(
          () => model.predict([fresh[0], { ...fresh[1], v: '12o' }]),
          (error) => error instanceof DataError && /^row 2, column "v": "12o"/.test(error.message),
        );
      });
    });
  }
}

/** A worker takes work only when it gets a core in time, so a busy machine may need several runs. */
const MOST_RUNS = 50;

for (const { target, task } of TASKS) {
  test(`${task} ${target} gives the same model on two threads as on one`, async (t) => {
    const secondThreadHasComputed = spyOnSecondThread(t);
    const rows = recordsFor(target, 1000, 1);
    // A smaller step would not be shared out.
    const options = { ...RECIPE, target, hidden: [192, 192], batchSize: 256, lr: 0.003 };
    const outcome = async (threads) => {
      const model = await train(rows, { ...options, threads });
      return { weights: model.weights, predictions: model.predict(rows) };
    };
    const expected = await outcome(1);
    assert.equal(secondThreadHasComputed(), false);
    for (let run = 0; run < MOST_RUNS && !secondThreadHasComputed(); run++) {
      assert.deepEqual(await outcome(2), expected);
    }
    assert.equal(secondThreadHasComputed(), true);
  });
}
