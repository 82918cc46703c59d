import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { allocateMemory, PAGE } from '../../dist/backends/cpu/memory/allocate.js';
import { INSTRUCTION_SETS } from '../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { emulatedTarget } from '../support/emulator/target.js';
import { targets } from '../support/programs.js';
import { runRandomProgram } from '../support/random-ir.js';
import { needsBinutils } from '../support/toolchain.js';

/** The largest arena. Only the pages that a program touches take up memory. */
const PAGES = 2 ** 16 - 1;

const programs = fc.record({
  seed: fc.nat(),
  // From a few locals of each type to more than any set has registers.
  live: fc.constantFrom(2, 6, 14, 40),
  origin: fc.constantFrom(0, 2 ** 31 - 2048, (PAGES - 1) * PAGE),
});

function assertAgreesWithWasm(target, numRuns) {
  const memory = allocateMemory(PAGES, true);
  const agrees = fc.property(programs, (program) => {
    const expected = runRandomProgram(targets.wasm, memory, program);
    const found = runRandomProgram(target, memory, program);
    const at = expected.findIndex((word, cell) => word !== found[cell]);
    assert.equal(at, -1, `word ${at} is ${found[at]}, not ${expected[at]}`);
  });
  fc.assert(agrees, { seed: 1, numRuns, endOnFailure: true });
}

for (const set of Object.keys(INSTRUCTION_SETS)) {
  const hasSet = { skip: !targets[set] && `this machine does not run ${set}` };
  test(`random programs give WebAssembly's results in ${set}`, hasSet, () =>
    assertAgreesWithWasm(targets[set], 150),
  );
}

for (const [set, convention] of [
  ['avx512', 'systemV'],
  ['avx512', 'windows'],
  ['avx2', 'windows'],
]) {
  test(`and in ${set} for ${convention}, on the emulator`, needsBinutils, () =>
    assertAgreesWithWasm(emulatedTarget(set, { convention }), 10),
  );
}
