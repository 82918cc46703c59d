import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { syntheticExamples } from '../../.bench/data/synthetic.js';
import { bestWarmEpoch, lossMismatch } from '../../.bench/epochs.js';
import { parseOptions } from '../../.bench/options.js';
import { comparisonTable, mebibytes, seconds } from '../../.bench/report/section.js';
import { classCount, drawWorkloads } from '../../.bench/workloads.js';

const withLosses = (...losses) => ({ history: losses.map((loss) => ({ loss, seconds: 1 })) });
const range = (values) => [Math.min(...values), Math.max(...values)];

test('a seed always draws the same workloads, and another seed others', () => {
  assert.deepEqual(drawWorkloads(7), drawWorkloads(7));
  assert.notDeepEqual(drawWorkloads(7), drawWorkloads(8));
});

test('every draw spans the promised shapes, and can be trained', () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const drawn = drawWorkloads(seed);
      assert.deepEqual(range(drawn.map(({ batchSize }) => batchSize)), [1, 4096]);
      assert.deepEqual(range(drawn.map(classCount)), [2, 1000]);
      const deep = drawn.filter(({ layers }) => layers.length > 2);
      assert.deepEqual(
        new Set(deep.map(({ activation }) => activation)),
        new Set(['relu', 'tanh', 'sigmoid']),
      );
      assert.ok(deep.some(({ dropout }) => dropout > 0));
      for (const workload of drawn) {
        assert.ok(workload.layers.slice(0, -1).every((width) => width % 2 === 1));
        assert.ok(workload.rows > Math.max(workload.batchSize, classCount(workload)));
      }
    }),
    { seed: 1 },
  );
});

test('synthetic rows hold every class, and come standardised', () => {
  const { x, y } = syntheticExamples(60, 3, 50);
  assert.equal(new Set(y).size, 50);
  const column = Array.from(y, (_, row) => x[row * 3 + 1]);
  assert.ok(Math.abs(column.reduce((sum, value) => sum + value, 0)) < 1e-4);
  assert.ok(Math.abs(Math.hypot(...column) ** 2 - 60) < 1e-3);
});

test('losses are compared in the last epoch that both runs have', () => {
  const reference = withLosses(1.5, 0.5, 0.2);
  assert.equal(lossMismatch(withLosses(0.9, 0.53), reference, 10), undefined);
  assert.equal(lossMismatch(withLosses(1.5, 0.6), reference, 10), 'loss 0.600 against 0.500 in epoch 2');
});

test('a run that learns nothing, or overflows, fails the loss check even where learning is slow', () => {
  const slow = withLosses(6.9, 6.6);
  assert.match(lossMismatch(withLosses(6.9, Math.log(1000)), slow, 1000), /6.908 against 6.600/);
  assert.match(lossMismatch(withLosses(6.9, Number.NaN), slow, 1000), /NaN/);
});

test('the first epoch never gives the time', () => {
  assert.equal(bestWarmEpoch({ history: [1, 3, 2].map((time) => ({ seconds: time, loss: 0 })) }), 2);
});

test('a ratio is a speed or a cost, losses included, and a missing peer gives none', () => {
  const ratio = (ours, theirs, asCost) =>
    comparisonTable([{ measure: 'm', ours, against: 'peer', theirs, asCost }])
      .split('|')
      .at(-2)
      .trim();
  assert.equal(ratio(seconds(1), 3), '3x as fast');
  assert.equal(ratio(seconds(2), 1), '0.5x as fast');
  assert.equal(ratio(seconds(2), 1, true), '2x the time');
  assert.equal(ratio(mebibytes(300), 200), '1.5x the memory');
  assert.equal(ratio(seconds(1), Number.NaN), '-');
});

test('filters choose workloads by name or group, and refuse a misspelling', () => {
  const { workloads, partial } = parseOptions(['--workload', 'table,drawn']);
  assert.deepEqual(workloads.map(({ name }) => name).slice(0, 3), ['table', 'drawn-1', 'drawn-2']);
  assert.equal(partial, true);
  assert.throws(() => parseOptions(['--contender', 'pytorch']), /one of command, library, jax, torch/);
});
