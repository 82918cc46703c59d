import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tensor } from 'steepest';
import { Lowering } from '../../dist/plan/lower.js';
import { mnistPlan } from '../support/plans.js';

test('a weight and its moments are updated by the kernel that finds its gradient, which is never stored', () => {
  const kernel = mnistPlan().kernels.find(({ shape }) => shape.rows === 784);
  assert.equal(kernel.source.node.op, 'matmulTransposed');
  assert.deepEqual(
    kernel.stores.map(({ target }) => target.node.name),
    ['0.weight', '0.weight:m', '0.weight:v'],
  );
});

test('a matmul becomes rowDots only where a backend prefers it, and keeps its values', () => {
  const matmul = tensor([
    [1, 2, 3],
    [4, 5, 6],
  ]).matmul(
    tensor([
      [1, 0],
      [10, 1],
      [100, 2],
    ]),
  );
  assert.equal(new Lowering().of(matmul).node.op, 'matmul');
  const lowered = new Lowering({ prefersDots: () => true }).of(matmul);
  assert.equal(lowered.node.op, 'rowDots');
  assert.deepEqual(lowered.toArray(), [
    [321, 8],
    [654, 17],
  ]);
});
