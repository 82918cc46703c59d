import assert from 'node:assert/strict';
import { test } from 'node:test';
import { firstLayer, unitPicture } from '../../dist/pictures/weights.js';

test("a unit's picture shows the sign and size of its own weights", () => {
  // Two units over a line of three pixels with two channels.
  const layer = { rows: 6, columns: 2, values: Float32Array.of(9, 1, 9, 3, 9, -1, 9, -1, 9, 2, 9, -2) };
  const { width, height, data } = unitPicture(layer, 1, { width: 3, height: 1, channels: 2 });
  assert.deepEqual([width, height], [3, 1]);
  assert.deepEqual([data[3], data[7], data[11]], [255, 128, 0]);
  assert.ok(data[0] > data[2] && data[4] < data[6], 'positive is warm and negative is cool');
});

test('the first layer is a weight, even where a bias has as many rows', () => {
  const [bias, weight] = [0, 1].map((value) => ({ rows: 1, columns: 1, values: Float32Array.of(value) }));
  assert.equal(firstLayer({ '0.bias': bias, '0.weight': weight }, 1), weight);
});
