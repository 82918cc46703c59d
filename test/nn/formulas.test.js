import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  accuracy,
  argmax,
  binaryCrossEntropy,
  crossEntropy,
  dense,
  dropout,
  exponentialDecay,
  glorotInit,
  grad,
  heInit,
  lecunInit,
  logSoftmax,
  meanSquaredError,
  noisyRelu,
  normalInit,
  oneHot,
  Parameters,
  relu,
  sigmoid,
  sigmoidCrossEntropy,
  softmax,
  softmaxCrossEntropy,
  tanh,
  tensor,
  uniformInit,
} from 'steepest';
import { assertNear } from '../support/programs.js';

const logits = tensor([
  [2, 0.5, 6],
  [0.1, 0, 3],
]);
const labels = tensor([
  [0, 0, 1],
  [0, 1, 0],
]);
const perRow = { reduction: 'none' };
const near = (value, expected, tolerance = 1e-7) => assertNear(value.toArray(), expected, tolerance);

function moments(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return { mean, variance: values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length };
}

test("softmax and cross-entropy give TensorFlow's values", () => {
  const p = softmax(logits);
  // Read back and wrapped again, the probabilities are plain numbers, as they were for TensorFlow.
  const plain = tensor(p.toArray());
  near(p, [
    [0.01791432, 0.00399722, 0.97808844],
    [0.04980332, 0.04506391, 0.90513283],
  ]);
  near(softmax(p), [
    [0.21747023, 0.21446465, 0.56806517],
    [0.2300214, 0.22893383, 0.5410447],
  ]);
  near(softmaxCrossEntropy(logits, labels, perRow), [0.02215516, 3.0996735]);
  near(crossEntropy(p, labels, perRow), [0.02215518, 3.0996735]);
  near(crossEntropy(plain, labels, perRow), [0.02215518, 3.0996735]);
  near(softmaxCrossEntropy(plain, labels, perRow), [0.56551915, 1.4743223]);
});

test('labels may be indices, one-hot rows or soft rows, and rows are averaged or summed', () => {
  near(oneHot([2, 1], 3), labels.toArray(), 0);
  near(softmaxCrossEntropy(logits, [2, 1]), [(0.02215516 + 3.0996735) / 2]);
  near(softmaxCrossEntropy(logits, [2, 1], { reduction: 'sum' }), [0.02215516 + 3.0996735]);
  near(softmaxCrossEntropy(tensor([0, Math.log(3)]), tensor([0.5, 0.5])), [
    -(Math.log(0.25) + Math.log(0.75)) / 2,
  ]);
  assert.throws(() => softmaxCrossEntropy(logits, [0, 3]), /row 2: label 3 is not one of the 3 classes/);
  assert.throws(() => softmaxCrossEntropy(logits, [-1, 0]), /row 1: label -1/);
  assert.throws(() => meanSquaredError(logits, tensor([[1], [2]])), /2 x 3.*2 x 1/);
});

test('a loss on logits refuses probabilities, and names the fix', () => {
  assert.throws(
    () => softmaxCrossEntropy(softmax(logits), labels),
    /remove the softmax, or use crossEntropy/,
  );
  assert.throws(
    () => sigmoidCrossEntropy(sigmoid(logits), labels),
    /remove the sigmoid, or use binaryCrossEntropy/,
  );
});

test('extreme logits give exact losses and finite gradients', () => {
  const far = tensor([1000, 0]);
  assert.equal(softmaxCrossEntropy(far, [1]).toNumber(), 1000);
  assert.equal(crossEntropy(softmax(far), [1]).toNumber(), 1000);
  near(grad((z) => softmaxCrossEntropy(z, [1]))(far), [1, -1]);
  near(logSoftmax(far), [0, -1000], 0);
  near(
    softmax(
      tensor([
        [-1000, -1000 + Math.log(3)],
        [1000, 1000],
      ]),
    ),
    [
      [0.25, 0.75],
      [0.5, 0.5],
    ],
  );
  assert.equal(binaryCrossEntropy(sigmoid(tensor(-1000)), tensor(1)).toNumber(), 1000);
  assert.equal(crossEntropy(tensor([0, 1]), [1]).toNumber() + 0, 0);
});

test('binary cross-entropy and squared error follow their formulas', () => {
  const expected = -(Math.log(0.8) + Math.log(0.7)) / 2;
  near(binaryCrossEntropy(tensor([0.8, 0.3]), tensor([1, 0])), [expected]);
  near(sigmoidCrossEntropy(tensor([Math.log(4), Math.log(3 / 7)]), tensor([1, 0])), [expected]);
  near(grad((z) => sigmoidCrossEntropy(z, tensor(1)))(tensor(0)), [-0.5]);
  near(
    meanSquaredError(
      tensor([
        [1, 2],
        [3, 4],
      ]),
      tensor([
        [1, 0],
        [0, 4],
      ]),
    ),
    [13 / 4],
  );
});

test('activations, argmax and accuracy follow their formulas', () => {
  near(relu(tensor([-1, 0, 2])), [0, 0, 2], 0);
  near(grad((x) => relu(x).sum())(tensor([-1, 0, 2])), [0, 0, 1], 0);
  near(sigmoid(tensor([0, Math.log(3)])), [0.5, 0.75]);
  near(tanh(tensor(Math.log(2))), [0.6]);
  near(
    argmax(
      tensor([
        [1, 3, 3],
        [0, 0, 0],
      ]),
    ),
    [1, 0],
    0,
  );
  assert.equal(accuracy(logits, labels).toNumber(), 0.5);
});

test('noisy ReLU has variance sigmoid(x) in training, and is ReLU in prediction', () => {
  const x = tensor(5).broadcast({ rows: 200, columns: 200 });
  const trained = (value) => noisyRelu(value, new Parameters().scope(true)).toArray().flat();
  assertNear(Object.values(moments(trained(x))), [5, 1 / (1 + Math.exp(-5))], 0.004);
  // At 0, half of the noise is cut off: the mean of the rest is sqrt(variance / 2π).
  assertNear([moments(trained(x.mul(0))).mean], [Math.sqrt(0.5 / (2 * Math.PI))], 0.005);
  near(noisyRelu(tensor([-1, 2]), new Parameters().scope(false)), [0, 2], 0);
});

test('dropout keeps the mean in training, and does nothing in prediction', () => {
  const x = tensor(1).broadcast({ rows: 200, columns: 200 });
  const values = dropout(0.2)(x, new Parameters().scope(true)).toArray().flat();
  assert.deepEqual(new Set(values), new Set([0, 1.25]));
  assertNear([moments(values).mean], [1], 0.01);
  assert.equal(dropout(0.2)(x, new Parameters().scope(false)), x);
});

test('initializers have their stated variances', () => {
  const expected = [
    [normalInit(0.01), 1e-4],
    [uniformInit(3), 3],
    [glorotInit, 2 / 400],
    [heInit, 2 / 300],
    [lecunInit, 1 / 300],
  ];
  for (const [initializer, variance] of expected) {
    const weight = new Parameters().scope(true).parameter('w', { rows: 300, columns: 100 }, initializer);
    assertNear([moments(weight.toArray().flat()).variance], [variance], 0.03, '', 0);
  }
});

test('a layer used twice has its own weights each time, and a second trace finds the same ones', () => {
  const parameters = new Parameters();
  const layer = dense(2);
  const twice = (scope) => layer(layer(tensor([1, 2]), scope), scope).toArray();
  assert.deepEqual(twice(parameters.scope(true)), twice(parameters.scope(false)));
  assert.equal(parameters.all.length, 4);
});

test('exponential decay is smooth, or falls in steps', () => {
  const options = { learningRate: 0.1, decayRate: 0.9, decaySteps: 10 };
  const rates = (schedule) => [0, 1, 10, 20].map((step) => schedule(step));
  assertNear(rates(exponentialDecay(options)), [0.1, 0.09895193, 0.09, 0.081], 1e-8);
  assertNear(rates(exponentialDecay({ ...options, staircase: true })), [0.1, 0.1, 0.09, 0.081], 1e-8);
});
