import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inChild } from '../support/child.js';
import { needsNative } from '../support/native.js';

const EXITS = 20;

/** Gives a new worker native code, and exits once it has served, or `limit` milliseconds after it starts to link. */
const exitAfter = (limit) => `
  import { at } from '../dist/backends/cpu/ir/memory.js';
  import { IrModule } from '../dist/backends/cpu/ir/module.js';
  import { allocateMemory } from '../dist/backends/cpu/memory/allocate.js';
  import { host } from '../dist/node/host.js';
  const [module, arena] = [new IrModule(8), allocateMemory(1, true)];
  module.export('serve', (fn) => fn.store(at(0), 1, 'atomic'));
  const { code } = host.nativeTarget().compile(module, arena);
  const words = new Int32Array(arena.buffer);
  const source = \`(close, link) => ({ data: { code, words } }) => {
    Atomics.store(words, 2, 1);
    Atomics.notify(words, 2);
    link(code)?.(0);
  }\`;
  host.startThread(source).postMessage({ code, words });
  Atomics.wait(words, 2, 0);
  const start = performance.now();
  while (!Atomics.load(words, 0) && performance.now() - start < ${limit}) Atomics.wait(words, 1, 0, 0.1);
  console.log(JSON.stringify({ hasServed: words[0] === 1, milliseconds: performance.now() - start }));
  process.exit(0);`;

test('a process can exit at any moment while a worker is loading native code', needsNative, () => {
  const { hasServed, milliseconds } = inChild(exitAfter(60_000));
  assert.ok(hasServed);
  for (let turn = 0; turn < EXITS; turn++) inChild(exitAfter((milliseconds * turn) / EXITS));
});
