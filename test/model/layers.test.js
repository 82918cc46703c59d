// What a model holds in its layers: their values for a row, and their weights in 8 bits.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { load, relu, tensor, train } from 'steepest';
import { dequantize, quantize } from '../../dist/graph/quantize.js';
import { assertNear, randomLabels, randomMatrix } from '../support/programs.js';
import { importJs } from '../support/zoo.js';

const dataOf = (columns) => ({ x: randomMatrix(1, 60, columns), y: randomLabels(2, 60, 3) });
const PLAIN = { preset: 'plain', task: 'classify', vectors: 'none', epochs: 2 };

test("activations are a hidden layer's values, for every network of an ensemble", async () => {
  const data = dataOf(4);
  const model = await load((await train(data, { ...PLAIN, hidden: [5, 3], networks: 2 })).toBytes());
  const { weights } = model;
  const layer = (x, name) =>
    relu(x.matmul(tensor(weights[`${name}.weight`])).add(tensor(weights[`${name}.bias`])));
  const firsts = [0, 1].map((member) => layer(tensor(data.x), `member${member}.0`));
  const seconds = firsts.map((x, member) => layer(x, `member${member}.2`));
  const sideBySide = ([left, right]) => left.toArray().flatMap((row, at) => [...row, ...right.toArray()[at]]);
  assertNear(model.activations(data.x, 0).values, sideBySide(firsts), 1e-6);
  assertNear(model.activations(data.x).values, sideBySide(seconds), 1e-6);
  assert.deepEqual({ ...model.activations([1, 2, 3, 4], 1), values: 0 }, { rows: 1, columns: 6, values: 0 });
  assert.throws(() => model.activations(data.x, 2), /from -2 to 1/);
  assert.throws(() => model.activations([[1, 2, Number.NaN, 4]]), { name: 'DataError' });
  const linear = await train(data, { ...PLAIN, hidden: [] });
  assert.throws(() => linear.activations(data.x), /no hidden layer/);
});

test('rounding to 8 bits moves a weight by under a 127th of its row, and only once', () => {
  const row = fc.array(fc.float({ min: -1e6, max: 1e6, noNaN: true }), { minLength: 8, maxLength: 8 });
  const rounded = (values) => dequantize(...Object.values(quantize(values, 8)));
  const holds = fc.property(row, (numbers) => {
    const values = Float32Array.from(numbers);
    assertNear(rounded(values), values, 1 / 127, 'weight', 1e-30);
    assert.deepEqual(rounded(rounded(values)), rounded(values));
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

test('a quantized model is a third of the size, and is the same in its file, its export and its checkpoint', async () => {
  const [data, saved] = [dataOf(300), []];
  const options = { ...PLAIN, hidden: [64], epochs: 3, validation: 0.2 };
  const full = await train(data, options);
  const model = await train(data, { ...options, quantize: true, checkpoint: (bytes) => saved.push(bytes) });
  assert.ok(3 * model.toBytes().length < full.toBytes().length);
  assertNear(model.predictFlat(data.x).values, full.predictFlat(data.x).values, 0.02);
  assert.deepEqual((await load(model.toBytes())).weights, model.weights);
  assert.deepEqual((await train(data, { resume: saved[0] })).weights, model.weights);
  const probabilities = (each) => each.predict(data.x).map((answer) => Object.values(answer.probabilities));
  assertNear(probabilities(await importJs(model)), probabilities(model), 1e-5);
});
