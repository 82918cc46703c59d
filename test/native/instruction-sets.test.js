import assert from 'node:assert/strict';
import { test } from 'node:test';
import { x64Targets } from '../../dist/node/native/target.js';
import { EXTENSIONS, HAS_EVERYTHING, setsOn, without } from '../support/cpuid.js';
import { cpuHas, needsNative } from '../support/native.js';
import { needsBinutils } from '../support/toolchain.js';

test('the sets that are found here are those that Linux reports', needsNative, () =>
  assert.deepEqual(
    [...x64Targets().keys()],
    cpuHas('avx512f', 'avx512dq', 'avx512vl') ? ['avx512', 'avx2'] : ['avx2'],
  ),
);

test('a set is offered only if the processor has all of its extensions', needsBinutils, () => {
  assert.deepEqual(setsOn(HAS_EVERYTHING), ['avx512', 'avx2']);
  for (const name of ['fma', 'xsave', 'avx', 'bmi', 'avx2', 'bmi2'])
    assert.deepEqual(setsOn(without(...EXTENSIONS[name])), [], name);
  for (const name of ['avx512f', 'avx512dq', 'avx512vl'])
    assert.deepEqual(setsOn(without(...EXTENSIONS[name])), ['avx2'], name);
});

test('and only if the system saves all of its registers', needsBinutils, () => {
  for (const bit of [1, 2]) assert.deepEqual(setsOn(without('xcr0', bit)), [], `bit ${bit}`);
  for (const bit of [5, 6, 7]) assert.deepEqual(setsOn(without('xcr0', bit)), ['avx2'], `bit ${bit}`);
});

test('an old processor is not asked for a leaf that it lacks', needsBinutils, () =>
  assert.deepEqual(setsOn({ ...HAS_EVERYTHING, highestLeaf: 6 }), []),
);
