import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as library from 'steepest';
import {
  assertNear,
  compiledBackends,
  cpuWith,
  randomLabels,
  randomMatrix,
  toSparse,
} from '../support/programs.js';

const steepest = { ...library };
const { dense, sequential, Trainer } = steepest;
const size = fc.constantFrom(1, 2, 3, 10, 17, 64, 100, 131);

const networks = fc.record({
  seed: fc.nat(1000),
  rows: fc.constantFrom(5, 37, 150),
  batchSize: fc.constantFrom(1, 3, 17, 100, 140),
  inputs: fc.constantFrom(1, 3, 17, 100, 300),
  hidden: fc.array(size, { maxLength: 2 }),
  outputs: size,
  activation: fc.constantFrom('relu', 'tanh', 'sigmoid', 'noisyRelu', 'softplus'),
  dropout: fc.constantFrom(0, 0.4),
  loss: fc.constantFrom('softmaxCrossEntropy', 'sigmoidCrossEntropy', 'meanSquaredError'),
  storage: fc.constantFrom('floats', 'mostly zeros', 'bytes', 'sparse'),
  weighted: fc.boolean(),
  clipNorm: fc.constantFrom(undefined, 0.1),
});

async function trained(shape, backend, optimizer, epochs = 1) {
  const { seed, inputs, outputs, storage, batchSize } = shape;
  const rows = Math.min(shape.rows, 4 * batchSize + 1);
  const floats = randomMatrix(seed, rows, inputs, storage === 'floats' ? 1 : 0.1);
  const bytes = { ...floats, values: Uint8Array.from(floats.values, (value) => Math.abs(value) * 3) };
  const hidden = shape.hidden.flatMap((units) => [
    dense(units),
    steepest[shape.activation],
    steepest.dropout(shape.dropout),
  ]);
  const trainer = new Trainer({
    data: {
      x: { bytes, sparse: toSparse(floats) }[storage] ?? floats,
      y: randomLabels(seed, rows, outputs),
      weights: shape.weighted ? randomLabels(seed + 1, rows, 3) : undefined,
    },
    classes: outputs,
    network: sequential(...hidden, dense(outputs)),
    loss: steepest[shape.loss],
    clipNorm: shape.clipNorm,
    optimizer,
    seed,
    backend,
  });
  let metrics;
  for (let epoch = 1; epoch <= epochs; epoch++) metrics = await trainer.runEpoch({ batchSize, epoch });
  const predictions = new steepest.Predictor(trainer.output, { backend }).predict(trainer.data.x);
  trainer.release();
  return { metrics, tensors: trainer.state().tensors, predictions };
}

test('random networks of odd shapes train alike on every backend', async () => {
  const optimizer = steepest.sgd({ learningRate: 0.02, momentum: 0.5 });
  const agrees = fc.asyncProperty(networks, async (shape) => {
    const expected = await trained(shape, 'reference', optimizer);
    for (const [name, backend] of Object.entries(compiledBackends)) {
      const found = await trained(shape, backend, optimizer);
      assertNear([found.metrics.loss], [expected.metrics.loss], 1e-5, `${name}: loss`);
      assertNear(found.predictions, expected.predictions, 2e-5, `${name}: predictions`);
      for (const [tensor, values] of expected.tensors) {
        assertNear(found.tensors.get(tensor), values, 1e-4, `${name}: ${tensor}`, 0.01);
      }
    }
  });
  await fc.assert(agrees, { seed: 1, numRuns: 40, endOnFailure: true });
});

test('one seed gives the same bits, whatever the number of threads', async () => {
  const shape = {
    ...{ seed: 3, rows: 500, batchSize: 130, inputs: 300, hidden: [200, 70], outputs: 11 },
    ...{ activation: 'relu', dropout: 0.2, loss: 'softmaxCrossEntropy', storage: 'bytes' },
  };
  const alone = await trained(shape, cpuWith({ threads: 1 }), steepest.adam(), 80);
  for (const threads of [2, 3, 8]) {
    assert.deepEqual(await trained(shape, cpuWith({ threads }), steepest.adam(), 80), alone);
  }
});
