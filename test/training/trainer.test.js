import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  adam,
  batches,
  constantInit,
  DivergenceError,
  dense,
  meanSquaredError,
  Predictor,
  relu,
  sequential,
  sgd,
  softmax,
  softmaxCrossEntropy,
  Trainer,
  toMatrix,
} from 'steepest';
import { allBackends, assertNear, randomLabels, randomMatrix } from '../support/programs.js';

const zeros = { weight: constantInit(0) };
const addBias = (x, scope) =>
  x.add(scope.parameter('bias', { rows: 1, columns: x.columns }, constantInit(0)));

for (const [name, backend] of Object.entries(allBackends)) {
  describe(name, () => {
    const trainer = (options) =>
      new Trainer({ loss: softmaxCrossEntropy, optimizer: sgd({ learningRate: 1 }), backend, ...options });

    test("an epoch's loss is the mean over rows, not over batches", async () => {
      const y = [1, 1, 1, 1, Math.sqrt(6)];
      const optimizer = sgd({ learningRate: 0 });
      const run = trainer({
        data: { x: y.map(() => [1]), y },
        network: dense(1, zeros),
        loss: meanSquaredError,
        optimizer,
      });
      assertNear([(await run.runEpoch({ batchSize: 4, epoch: 1, shuffle: false })).loss], [2], 1e-6);
    });

    test('logits of 1000 give a loss of 1000 and a gradient of P - Y', async () => {
      const run = trainer({ data: { x: [[1000, 0]], y: [1] }, classes: 2, network: addBias });
      const { loss, accuracy } = await run.runEpoch({ batchSize: 8, epoch: 1 });
      assert.deepEqual([loss, accuracy, ...run.parameters[0].node.values], [1000, 0, -1, 1]);
    });

    test('rows near -1000 and near 1000 in one batch each get their own softmax', () => {
      const x = toMatrix([
        [-1000, -999],
        [1000, 1000],
      ]);
      const { output } = trainer({ data: { x, y: [0, 1] }, classes: 2, network: addBias });
      assertNear(
        new Predictor(softmax(output), { backend }).predict(x),
        [0.26894142, 0.73105858, 0.5, 0.5],
        1e-6,
      );
    });

    test('weights act at a batch size of 1', async () => {
      const run = trainer({ data: { x: [[0, 0]], y: [1], weights: [1.9] }, classes: 2, network: addBias });
      await run.runEpoch({ batchSize: 1, epoch: 1 });
      assertNear(run.parameters[0].node.values, [-0.95, 0.95], 1e-6);
    });

    test('one gradient and then 2,000 steps of none leave no subnormal in the state', async () => {
      for (const optimizer of [adam({ beta2: 0.95 }), sgd({ momentum: 0.9 })]) {
        const data = { x: [[1], [0]], y: [1, 0] };
        const run = trainer({
          data,
          network: dense(1, { ...zeros, bias: false }),
          loss: meanSquaredError,
          optimizer,
        });
        for (let step = 0; step <= 2000; step++) {
          run.step({ data: run.data, start: step === 0 ? 0 : 1, rows: 1 });
          if (step % 50 !== 0) continue;
          await run.takeMetrics();
          const values = [...run.state().tensors.values()].map(([value]) => Math.abs(value));
          assert.ok(
            values.every((value) => value >= 2 ** -126 || (step > 0 && value === 0)),
            `${values} at ${step}`,
          );
        }
      }
    });

    test('a rate that overflows is named, and the weights stay finite', async () => {
      const data = { x: randomMatrix(1, 40, 3), y: randomMatrix(2, 40, 1) };
      const network = sequential(dense(8), relu, dense(1));
      const run = trainer({ data, network, loss: meanSquaredError, optimizer: sgd({ learningRate: 1e20 }) });
      await assert.rejects(
        run.runEpoch({ batchSize: 4, epoch: 7 }),
        (error) => error instanceof DivergenceError && /epoch 7.*100000000000000000000/.test(error.message),
      );
      assert.ok(run.parameters.every(({ node }) => node.values.every(Number.isFinite)));
    });

    test('bad data is refused before any step', () => {
      const refuses = (data, message) =>
        assert.throws(() => trainer({ data, classes: 3, network: dense(3) }), message);
      refuses({ x: [[1], [Number.NaN]], y: [0, 1] }, /row 2, column 1: x holds NaN/);
      refuses({ x: [[1], [Number.POSITIVE_INFINITY]], y: [0, 1] }, /x holds Infinity/);
      refuses({ x: [[1], [2, 3]], y: [0, 1] }, /row 2: .* has 2 values/);
      refuses({ x: [[1], [2]], y: [0, 3] }, /row 2: label 3/);
      refuses({ x: [[1], [2]], y: [-1, 0] }, /row 1: label -1/);
      refuses({ x: [[1], [2]], y: [0] }, /x has 2 rows, but y has 1/);
      refuses({ x: [[1], [2]], y: [0, 1], weights: [1, -1] }, /row 2: a weight/);
      refuses({ x: [], y: [] }, /x is empty/);
    });

    test('a batch that names rows outside of the data is refused', () => {
      const run = trainer({ data: { x: [[1], [2]], y: [0, 1] }, classes: 2, network: dense(2) });
      assert.throws(() => run.step({ data: run.data, start: 1, rows: 2 }), /2 rows/);
      assert.throws(() => run.step({ data: run.data, start: 0, rows: 0 }), /2 rows/);
      assert.throws(
        () => run.step({ data: run.data, order: Uint32Array.of(0, 2), start: 0, rows: 2 }),
        /2 rows/,
      );
    });
  });
}

test('batches cover each row once, in an order that the seed and the epoch fix', () => {
  const data = { x: randomMatrix(1, 10, 1) };
  const listed = (options) =>
    [...batches(data, { batchSize: 4, ...options })].map(({ order, start, rows }) => [
      ...order.subarray(start, start + rows),
    ]);
  const first = listed({ epoch: 1 });
  assert.deepEqual(
    first.map(({ length }) => length),
    [4, 4, 2],
  );
  assert.deepEqual(first.flat().sort(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  assert.deepEqual(listed({ epoch: 1 }), first);
  assert.notDeepEqual(listed({ epoch: 2 }), first);
  assert.notDeepEqual(listed({ epoch: 1, seed: 1 }), first);
});

test('the event loop turns within an epoch, so a timer can end it early', async () => {
  const rows = 4000;
  const data = { x: randomMatrix(1, rows, 100), y: randomLabels(1, rows, 100) };
  const options = { data, classes: 100, network: dense(100), loss: softmaxCrossEntropy, optimizer: adam() };
  const trainer = new Trainer({ ...options, backend: 'reference' });
  const metrics = await trainer.runEpoch({ batchSize: 1, epoch: 1, signal: AbortSignal.timeout(1) });
  assert.ok(metrics.rows > 0 && metrics.rows < rows, `${metrics.rows} rows`);
});
