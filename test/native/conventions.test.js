// Entry points of both calling conventions, called on this processor.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { at, load } from '../../dist/backends/cpu/ir/memory.js';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { f32, vec } from '../../dist/backends/cpu/ir/values.js';
import { allocateMemory } from '../../dist/backends/cpu/memory/allocate.js';
import { INSTRUCTION_SETS } from '../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { emitModule } from '../../dist/backends/cpu/targets/x64/module.js';
import { ExecutableMemory } from '../../dist/node/native/executable-memory.js';
import { REGISTER_NAMES } from '../support/emulator/operands.js';
import { targets } from '../support/programs.js';
import { needs, sharedLibrary } from '../support/toolchain.js';

const KEPT = {
  systemV: { general: 'rsp rbx rbp r12 r13 r14 r15', firstVector: 16 },
  windows: { general: 'rsp rbx rbp rsi rdi r12 r13 r14 r15', firstVector: 6 },
};
/** The default; rounding up, with flags already raised; and rounding to zero, with every exception unmasked. */
const MODES = [0x1f80, 0x5fa1, 0x6000];
/** In a state, as caller.c lays it out, in words of 8 bytes. */
const [VECTORS, MXCSR, STACK, STATE_WORDS] = [16, 48, 49, 54];
const [NUMERATORS, DENOMINATORS, QUOTIENTS, SPARE] = [64, 128, 192, 1024];

/** It uses every register, and divides so as to raise every exception. */
function busyModule(lanes) {
  const module = new IrModule(lanes);
  module.export('main', (fn, a, b, c, d) => {
    for (const [place, parameter] of [a, b, c, d].entries()) fn.store(at(0, 4 * place), parameter);
    const live = Array.from({ length: 40 }, (_, place) => fn.let(a.add(place))).flatMap((value) => [
      value,
      fn.let(vec.splat(value)),
    ]);
    for (const value of live) fn.store(at(0, SPARE), value);
    fn.store(at(0, QUOTIENTS), f32.div(load.vector(at(0, NUMERATORS)), load.vector(at(0, DENOMINATORS))));
  });
  return module;
}

function newArena() {
  const arena = allocateMemory(1, false);
  const floats = new Float32Array(arena.buffer);
  floats.set([1, 5, 0, 1, 3e38, 2e-38, 1e-40], NUMERATORS / 4);
  floats.set([3, 9e9, 0, 0, 0.1, 4, 1e-30], DENOMINATORS / 4);
  return { arena, quotients: floats.subarray(QUOTIENTS / 4, QUOTIENTS / 4 + 7) };
}

/** Rounded to nearest, with subnormal results and operands as zero. */
const EXPECTED = Float32Array.of(1 / 3, 5 / Math.fround(9e9), Number.NaN, Infinity, Infinity, 0, 0);

let caller;

for (const [set, { lanes }] of Object.entries(INSTRUCTION_SETS)) {
  const lacksSet = !targets[set] && `this machine does not run ${set}`;

  for (const [convention, kept] of Object.entries(KEPT)) {
    test(`${set} code for ${convention} takes its parameters, and leaves its caller as it was`, {
      skip: lacksSet || needs('gcc').skip,
    }, () => {
      caller ??= createRequire(import.meta.url)('koffi').load(
        sharedLibrary(fileURLToPath(new URL('caller.c', import.meta.url))),
      );
      const [pages, { arena, quotients }] = [new ExecutableMemory(), newArena()];
      const { bytes, entries } = emitModule(busyModule(lanes), pages.addressOf(arena), convention);
      const code = pages.load(bytes, entries);
      caller.func(`void call_${convention}(intptr_t)`)(code.addresses.main);
      assert.deepEqual([...new Uint32Array(arena.buffer, 0, 4)], [11, 22, 33, 44]);

      const keptOf = (state) => ({
        general: kept.general.split(' ').map((name) => [name, state[REGISTER_NAMES.indexOf(name)]]),
        vectors: state.slice(VECTORS + 2 * kept.firstVector, MXCSR),
        mxcsr: state[MXCSR],
        stack: state.slice(STACK),
      });
      for (const mode of MODES) {
        const after = new BigUint64Array(STATE_WORDS);
        const before = after.map((_, word) => 0x9e3779b97f4a7c15n * BigInt(word + 1));
        before[MXCSR] = BigInt(mode);
        quotients.fill(-1);
        caller.func('void call_in_state(intptr_t, void *, void *)')(code.addresses.main, before, after);
        assert.deepEqual(keptOf(after), keptOf(before));
        assert.deepEqual([...quotients], [...EXPECTED]);
      }
    });
  }

  test(`JavaScript keeps its subnormals after a call of ${set} code`, { skip: lacksSet }, () => {
    const { arena, quotients } = newArena();
    const tiny = Float64Array.of(2 ** -1022, 2 ** -1070);
    targets[set].compile(busyModule(lanes), arena).exports.main();
    assert.deepEqual([...quotients], [...EXPECTED]);
    // Bits are compared, since a mode that flushes would make the expected numbers zero too.
    const results = Float64Array.of(tiny[0] / 4, tiny[1] * 2);
    assert.deepEqual([...new BigUint64Array(results.buffer)], [2n ** 50n, 32n]);
  });
}
