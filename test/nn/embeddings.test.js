import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  concat,
  densePerFeature,
  gather,
  layerNorm,
  meanAbsoluteError,
  Parameters,
  periodicEmbedding,
  silu,
  tensor,
} from 'steepest';
import { assertNear } from '../support/programs.js';

const X = tensor([
  [1, -2, 3, 0.5],
  [0, 4, -1, 2],
]);

test('slice and concat move columns, and name a mistake', () => {
  const parts = [3, 0, 1, 2, 1, 0].map((at) => X.slice(at, at + 1));
  assert.deepEqual(concat(...parts, X.slice(2)).toArray()[0], [0.5, 1, -2, 3, -2, 1, 3, 0.5]);
  assert.throws(() => X.slice(2, 5), /Columns 2 to 5 are not within a tensor of 4/);
  assert.throws(() => X.slice(2, 2), /cannot give 0 columns/);
  assert.throws(() => concat(X, tensor([1])), /2 x 4 and 1 x 1/);
  assert.throws(() => gather(X, X), /one index a row/);
});

test("silu, layerNorm and the absolute error give PyTorch's values", () => {
  assertNear(silu(X).toArray()[0], [0.7310586, -0.2384058, 2.8577224, 0.3112297], 1e-7);
  const normalised = layerNorm()(X, new Parameters().scope(false)).toArray();
  assertNear(normalised[0], [0.2105584, -1.4739087, 1.3335365, -0.0701861], 1e-6);
  assert.equal(meanAbsoluteError(X, X.mul(0)).toNumber(), 1.6875);
});

test('each feature has its own dense layer, and its own cosines', () => {
  const parameters = new Parameters(1);
  const [found] = densePerFeature(2, 2)(X, parameters.scope(false)).toArray();
  const [first, second] = parameters.all.map(({ node }) => node.values);
  const expected = [first, second].flatMap((w) => [1 * w[0] + 3 * w[2], -2 * w[1] + 0.5 * w[3]]);
  assertNear(found, expected, 1e-12);

  const embed = (x) => periodicEmbedding(3)(tensor(x), new Parameters(1).scope(false)).toArray()[0];
  const [before, after] = [embed([1, 2]), embed([1, 5])];
  assert.deepEqual(
    before.map((value, at) => value === after[at]),
    [true, false, true, false, true, false],
  );
});
