import assert from 'node:assert/strict';
import { test } from 'node:test';
import { at, load } from '../../dist/backends/cpu/ir/memory.js';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { i32, int, vec } from '../../dist/backends/cpu/ir/values.js';
import { allocateMemory, MemoryRefusal } from '../../dist/backends/cpu/memory/allocate.js';
import { needsNative } from '../support/native.js';
import { targets } from '../support/programs.js';

/** Keeps `bytes` of vectors alive at once, each of them all ones, and gives their sum. */
function sumOfLive(bytes) {
  const [module, arena] = [new IrModule(8), allocateMemory(1, false)];
  module.export('main', (fn) => {
    fn.store(at(0), vec.splat(int(1)));
    const [total, ...rest] = Array.from({ length: bytes / 32 }, () => fn.let(load.vector(at(0))));
    for (const vector of rest) total.set(i32.add(total, vector));
    fn.store(at(0), total);
  });
  targets.avx2.compile(module, arena).exports.main();
  return new Uint32Array(arena.buffer)[0];
}

test('a frame of many pages works', needsNative, () => assert.equal(sumOfLive(2 ** 19), 2 ** 14));

test("one that would not fit on koffi's stack is refused", needsNative, () =>
  assert.throws(() => sumOfLive(2 ** 21), MemoryRefusal),
);
