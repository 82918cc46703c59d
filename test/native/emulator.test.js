// The emulator is the only judge of AVX-512 code on most machines, so it is tested too.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { at, load } from '../../dist/backends/cpu/ir/memory.js';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { int, vec } from '../../dist/backends/cpu/ir/values.js';
import { allocateMemory } from '../../dist/backends/cpu/memory/allocate.js';
import { INSTRUCTION_SETS } from '../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { emulatedTarget } from '../support/emulator/target.js';
import { targets } from '../support/programs.js';
import { runRandomProgram } from '../support/random-ir.js';
import { needsBinutils } from '../support/toolchain.js';

for (const set of Object.keys(INSTRUCTION_SETS)) {
  const options = { skip: needsBinutils.skip || (!targets[set] && `this machine does not run ${set}`) };
  test(`the emulator gives the processor's bits in ${set}, with NaNs and subnormals`, options, () => {
    const memory = allocateMemory(1, true);
    for (let seed = 0; seed < 20; seed++) {
      const run = (target) => runRandomProgram(target, memory, { seed, live: 8, isWild: true });
      assert.deepEqual(run(emulatedTarget(set)), run(targets[set]), `seed ${seed}`);
    }
  });
}

function emulate(body, options, set = 'avx512') {
  const module = new IrModule(16);
  module.export('main', body);
  emulatedTarget(set, { bounds: () => ({ end: 128 }), ...options })
    .compile(module, allocateMemory(1, false))
    .exports.main();
}

const storeAt = (offset) => (fn) => fn.store(at(0, offset), vec.zero);
const replacing = (pattern, replacement) => ({ rewrite: (text) => text.replace(pattern, replacement) });

test('it refuses an access that leaves the arena by one byte', needsBinutils, () => {
  emulate(storeAt(64));
  assert.throws(() => emulate(storeAt(65)), /outside the arena/);
  assert.throws(() => emulate(storeAt(64), replacing('r15+0x40', 'r15-0x1')), /outside the arena/);
  assert.throws(() => emulate((fn) => fn.let(load.gather(vec.splat(int(125))))), /outside the arena/);
});

test('it refuses a store that runs into the gap between two buffers', needsBinutils, () => {
  const options = { bounds: () => ({ end: 192, gaps: new Set([1]) }) };
  emulate(storeAt(0), options);
  assert.throws(() => emulate(storeAt(4), options), /over the end of a buffer/);
});

test(
  'it refuses the stack beyond its pointer, and an address in a register that was never set',
  needsBinutils,
  () => {
    for (const address of ['rsp-0x40', 'r15+r10*1'])
      assert.throws(() => emulate(storeAt(64), replacing('r15+0x40', address)), /outside the arena/);
  },
);

test('it refuses an instruction that the processor is not asked about', needsBinutils, () => {
  assert.throws(() => emulate(storeAt(0), {}, 'avx2'), /Error: /);
  assert.throws(() => emulate(storeAt(0), replacing('vxorps', 'vpunpcklbw')), /Error: .*vpunpcklbw/);
});

test('it names an instruction that it lacks', needsBinutils, () =>
  assert.throws(() => emulate(storeAt(0), replacing('vxorps', 'vscalefps')), /lacks vscalefps/),
);

test("it notices when the caller's registers or mode are not restored", needsBinutils, () => {
  for (const fault of [
    ['pop r15', 'pop rax'],
    ['vmovups xmm15,', 'vmovups xmm14,'],
    [/vldmxcsr.*0x20\]/, 'nop'],
  ]) {
    const options = { convention: 'windows', ...replacing(...fault) };
    assert.throws(() => emulate(storeAt(0), options), /did not get its registers back/);
  }
});
