import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  adam,
  adamw,
  batches,
  dense,
  exponentialDecay,
  sequential,
  sgd,
  softmaxCrossEntropy,
  Trainer,
  tanh,
} from 'steepest';
import { allBackends, assertNear } from '../support/programs.js';

const { x, y, start, results } = JSON.parse(
  readFileSync(new URL('../fixtures/optimizers.json', import.meta.url)),
);

const cases = {
  sgd: { optimizer: sgd({ learningRate: 0.1 }) },
  momentum: { optimizer: sgd({ learningRate: 0.1, momentum: 0.9, weightDecay: 0.01 }) },
  staircase: {
    optimizer: sgd({
      learningRate: exponentialDecay({ learningRate: 0.5, decayRate: 0.7, decaySteps: 4, staircase: true }),
    }),
  },
  clipped: { optimizer: sgd({ learningRate: 0.1 }), clipNorm: 0.3 },
  adam: { optimizer: adam() },
  'adam, tuned': {
    optimizer: adam({ learningRate: 0.05, beta1: 0.8, beta2: 0.95, epsilon: 0.01, weightDecay: 0.1 }),
  },
  'adam, tensorflow': {
    optimizer: adam({ learningRate: 0.05, epsilon: 0.01, epsilonConvention: 'tensorflow' }),
  },
  adamw: { optimizer: adamw({ learningRate: 0.05, weightDecay: 0.1 }) },
};

for (const [name, options] of Object.entries(cases)) {
  test(`twenty steps agree with PyTorch: ${name}`, async () => {
    for (const [label, backend] of Object.entries(allBackends)) {
      const network = sequential(dense(4), tanh, dense(3));
      const trainer = new Trainer({
        data: { x, y },
        classes: 3,
        network,
        loss: softmaxCrossEntropy,
        backend,
        ...options,
      });
      const tensors = new Map(
        trainer.parameters.map(({ node }, at) => [node.name, Float32Array.from(start[at])]),
      );
      trainer.restore({ steps: 0, tensors });
      for (let epoch = 1; epoch <= 20; epoch++) {
        for (const batch of batches(trainer.data, { batchSize: 12, epoch })) trainer.step(batch);
      }
      await trainer.takeMetrics();
      assertNear(
        trainer.parameters.map(({ node }) => [...node.values]),
        results[name],
        2e-6,
        label,
      );
    }
  });
}

test('misspelt and impossible options are refused, with the choices', () => {
  assert.throws(() => adam({ lr: 0.1 }), /one of learningRate, beta1.*not "lr"/);
  assert.throws(() => adam({ epsilonConvention: 'keras' }), /one of paper, tensorflow/);
  assert.throws(() => sgd({ learningRate: -1 }), /learningRate must be a number of 0 or more/);
  assert.throws(() => sgd({ momentum: 1 }), /below 1/);
  assert.throws(() => sgd(0.1), /must be an object/);
});
