import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inChild } from '../support/child.js';
import { targets } from '../support/programs.js';

for (const name of Object.keys(targets).filter((each) => !each.startsWith('wasm '))) {
  const run = (job) =>
    inChild(`
      import { ${job} } from './support/bad-batches.js';
      import { targets } from './support/programs.js';
      console.log(JSON.stringify(await ${job}(targets.${name})));`);

  test(`a damaged batch is refused or does no harm: ${name}`, () => {
    const outcomes = run('damagedBatches');
    // A RangeError is a typed array's own refusal.
    const isHarmless = ({ outcome, recovers }) =>
      recovers && ['ran', 'refused', 'RangeError'].includes(outcome);
    assert.deepEqual(
      outcomes.filter((each) => !isHarmless(each)),
      [],
    );
    // Kernels would form addresses from these.
    const reachKernels = outcomes.filter(({ storage, use, isResident, damage }) =>
      storage === 'sparse'
        ? use === 'multiplied' && /ind(ex|ices)/.test(damage)
        : isResident && /row|start/.test(damage),
    );
    assert.deepEqual([...new Set(reachKernels.map(({ outcome }) => outcome))], ['refused']);
  });

  test(`\`take\` holds NaN and far indices within the row: ${name}`, () =>
    assert.deepEqual(run('farTakes'), [1, 3, 1, 1, 3, 3, 3, 3, 3, 1, 3]));

  test(`labels far outside the classes do no harm: ${name}`, () =>
    assert.equal(run('survivesFarLabels'), true));
}
