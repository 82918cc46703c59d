import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { softmaxRow } from '../../dist/metrics/probabilities.js';

test("a softmax has float64's accuracy, however small a probability is", () => {
  const isAccurate = fc.property(fc.integer({ min: 0, max: 1_500_000 }), (steps) => {
    const logits = Float32Array.of(0, -steps / 1e4);
    const found = new Float64Array(2);
    softmaxRow(logits, 0, 2, found, 0);
    const power = Math.exp(logits[1]);
    assert.ok(Math.abs(found[1] / (power / (1 + power)) - 1) < 1e-15, `${logits[1]}`);
  });
  fc.assert(isAccurate, { seed: 1, numRuns: 5000 });
});
