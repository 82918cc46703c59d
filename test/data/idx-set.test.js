import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readIdxSet } from 'steepest';
import { idx, labelsOf, rowsOf } from '../support/files.js';

const files = [
  { name: 't10k-labels-idx1-ubyte', bytes: idx([1], [7]) },
  { name: 'train-images-idx3-ubyte', bytes: idx([2, 1, 2], [1, 2, 3, 4]) },
  { name: 't10k-images-idx3-ubyte', bytes: idx([1, 1, 2], [5, 6]) },
  { name: 'train-labels-idx1-ubyte', bytes: idx([2], [8, 9]) },
];
const contentOf = (table) => table && [rowsOf(table).flat(), labelsOf(table.columns[1])];

test('readIdxSet pairs files by name, and trains on a test part that comes alone', async () => {
  const [training, testing] = [
    [
      [1, 2, 3, 4],
      [8, 9],
    ],
    [[5, 6], [7]],
  ];
  assert.deepEqual(Object.values(await readIdxSet(files)).map(contentOf), [training, testing]);
  const alone = await readIdxSet([files[0], files[2]]);
  assert.deepEqual(Object.values(alone).map(contentOf), [testing, undefined]);
});

test('readIdxSet names what is missing', async () => {
  await assert.rejects(readIdxSet(files.slice(0, 3)), /train-images-idx3-ubyte: its labels are missing/);
  await assert.rejects(readIdxSet([{ ...files[0], name: 'other' }]), /hold 0 IDX sets/);
});
