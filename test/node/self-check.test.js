import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SelfCheck } from '../../dist/node/self-check.js';

test('the self-check leaves sound kernels undisturbed, and stops ones that change their answer', () => {
  const heap = Float32Array.of(1);
  let increment = 1;
  const step = () => {
    heap[0] += increment;
  };
  const check = new SelfCheck([heap], step);
  const guarded = (work) => {
    check.beforeStep(work);
    step();
    check.afterStep();
  };
  guarded(0);
  guarded(1e8);
  assert.equal(heap[0], 3);
  increment = 1.001;
  assert.throws(() => guarded(1e9), /self-check.*--no-wide-vectors/);
});
