// The pages of the arena and of the code, as Linux reports them.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { IrModule } from '../../dist/backends/cpu/ir/module.js';
import { allocateMemory, PAGE } from '../../dist/backends/cpu/memory/allocate.js';
import { ExecutableMemory } from '../../dist/node/native/executable-memory.js';
import { x64Targets } from '../../dist/node/native/target.js';
import { inChild } from '../support/child.js';
import { needsNative } from '../support/native.js';

const GIB = 2 ** 30;

/** The permissions that occur from `start` up to `end`. A range that is not all mapped also has 'unmapped'. */
function permissionsIn(start, end) {
  const found = new Set();
  let covered = 0;
  for (const [, low, high, permissions] of readFileSync('/proc/self/maps', 'utf8').matchAll(
    /^(\w+)-(\w+) (...)/gm,
  )) {
    const overlap = Math.min(end, Number(`0x${high}`)) - Math.max(start, Number(`0x${low}`));
    if (overlap > 0) found.add(permissions);
    covered += Math.max(0, overlap);
  }
  return [...found, ...(covered < end - start ? ['unmapped'] : [])];
}

for (const shared of [false, true]) {
  const kind = shared ? 'a shared arena' : 'an arena';

  test(`every address that an instruction can name beyond ${kind} is inaccessible`, needsNative, () => {
    const arena = allocateMemory(3, shared);
    const start = new ExecutableMemory().addressOf(arena);
    // An index of 32 unsigned bits, an offset below 2 GiB, and a vector.
    assert.deepEqual(permissionsIn(start + 3 * PAGE, start + 6 * GIB + 64), ['---']);
    assert.deepEqual(permissionsIn(start, start + arena.buffer.byteLength), ['rw-']);
  });

  // No instruction can name these addresses, which the emulator checks on every version.
  const isGuarded = Number.parseInt(process.versions.v8, 10) < 13;
  test(`so are the pages before ${kind}`, {
    skip: needsNative.skip || (!isGuarded && 'V8 13 reserves none there'),
  }, () => {
    const start = new ExecutableMemory().addressOf(allocateMemory(3, shared));
    assert.deepEqual(permissionsIn(start - GIB, start), ['---']);
  });
}

test('code is not executable while it is written, and not writable afterwards', needsNative, (t) => {
  const koffi = createRequire(import.meta.url)('koffi');
  const [target] = x64Targets().values();
  const { encode } = koffi;
  const whileWritten = [];
  t.mock.method(koffi, 'encode', (address, ...rest) => {
    whileWritten.push(...permissionsIn(Number(address), Number(address) + 1));
    return encode(address, ...rest);
  });
  const module = new IrModule(target.lanes);
  module.export('main', () => {});
  const { main } = target.compile(module, allocateMemory(1, false)).code.addresses;
  assert.deepEqual([whileWritten, permissionsIn(main, main + 1)], [['rw-'], ['r-x']]);
});

test(
  'one function keeps its code and its arena, and both are unmapped once it is collected',
  needsNative,
  () => {
    const source = `
    import { readFileSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    import { at } from '../dist/backends/cpu/ir/memory.js';
    import { IrModule } from '../dist/backends/cpu/ir/module.js';
    import { allocateMemory } from '../dist/backends/cpu/memory/allocate.js';
    import { ExecutableMemory } from '../dist/node/native/executable-memory.js';
    import { nativeTarget } from '../dist/node/native/target.js';
    ${permissionsIn}
    let main;
    const addresses = (() => {
      const [module, arena] = [new IrModule(8), allocateMemory(1, false)];
      module.export('main', (fn) => fn.store(at(0), 1));
      const { code, exports } = nativeTarget().compile(module, arena);
      main = exports.main;
      return [code.addresses.main, new ExecutableMemory().addressOf(arena)];
    })();
    const afterCollections = async () => {
      for (let turn = 0; turn < 10; turn++) await setTimeout(5, gc());
      return addresses.flatMap((address) => permissionsIn(address, address + 1));
    };
    const held = await afterCollections();
    main();
    main = undefined;
    console.log(JSON.stringify([held, await afterCollections()]));`;
    const [held, [code, arena]] = inChild(source, { flags: ['--expose-gc'] });
    assert.deepEqual(held, ['r-x', 'rw-']);
    // The code's page is small enough for something else to have taken its place.
    assert.notEqual(code, 'r-x');
    assert.equal(arena, 'unmapped');
  },
);
