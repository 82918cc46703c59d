import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, Predictor, train } from 'steepest';
import { assertNear, cpuWith, randomLabels, randomMatrix } from '../support/programs.js';

const [ROWS, COLUMNS] = [1700, 120];
const x = randomMatrix(1, ROWS, COLUMNS, 0.4);
const recipe = { preset: 'plain', hidden: [90], activation: 'tanh', epochs: 1 };
const file = (await train({ x, y: randomLabels(1, ROWS, 3) }, recipe)).toBytes();
const loadWith = (threads) => load(file, { backend: cpuWith({ threads }) });

test('rows that are copied and decoded beside the kernels get the answers that each gets alone', async () => {
  const alone = await loadWith(1);
  const expected = Array.from({ length: ROWS }, (_, row) =>
    Object.values(alone.predict(x.values.subarray(row * COLUMNS, (row + 1) * COLUMNS)).probabilities),
  ).flat();
  assertNear(expected, (await load(file, { backend: 'reference' })).predictFlat(x).values, 1e-6);
  for (const threads of [2, 5]) {
    const model = await loadWith(threads);
    // Threads arrive only after some work.
    for (let round = 0; round < 30; round++) assert.deepEqual([...model.predictFlat(x).values], expected);
  }
});

test('listed rows are fetched ahead in their order', async () => {
  const { graph: output } = await loadWith(1);
  const predictor = new Predictor(output, { backend: cpuWith({ threads: 2 }) });
  const all = predictor.predict(x);
  const order = Uint32Array.from({ length: ROWS }, (_, at) => (at * 7) % ROWS);
  const expected = [...order].flatMap((row) => [...all.subarray(3 * row, 3 * row + 3)]);
  assert.deepEqual([...predictor.predict(x, order)], expected);
});

for (const backend of [cpuWith({ threads: 2 }), 'reference']) {
  for (const stray of [Number.NaN, Infinity, -Infinity]) {
    test(`${stray}, which tanh could hide, is refused with its place on ${backend.name ?? backend}`, async () => {
      const model = await load(file, { backend });
      const values = x.values.slice();
      values[1300 * COLUMNS + 119] = stray;
      const message = new RegExp(`row 1301.*value 120 is ${stray}`);
      assert.throws(() => model.predictFlat({ ...x, values }), message);
      assert.throws(() => model.predict({ ...x, values }), message);
      const row = values.subarray(1300 * COLUMNS, 1301 * COLUMNS);
      assert.throws(() => model.predict(row), new RegExp(`column 120: x holds ${stray}`));
      assert.equal(model.predictFlat(x).rows, ROWS);
    });
  }
}
