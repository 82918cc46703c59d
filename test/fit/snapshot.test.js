import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadDigits, train } from 'steepest';

const { train: digits } = await loadDigits();
const plain = { preset: 'plain', hidden: [8] };

test('a snapshot is the model that a run of so many epochs gives, and later epochs leave it alone', async () => {
  const snapshots = [];
  await train(digits, { ...plain, epochs: 3, onEpoch: (_, snapshot) => snapshots.push(snapshot()) });
  const shorter = await train(digits, { ...plain, epochs: 2 });
  assert.deepEqual(snapshots[1].weights, shorter.weights);
  assert.deepEqual(snapshots[1].predictFlat(digits), shorter.predictFlat(digits));
  assert.deepEqual(
    snapshots.map(({ history }) => history.length),
    [1, 2, 3],
  );
});

test('a snapshot is refused once its epoch is past', async () => {
  const late = [];
  await train(digits, { ...plain, epochs: 1, onEpoch: (_, snapshot) => late.push(snapshot) });
  assert.throws(late[0], /before `onEpoch` returns/);
});
