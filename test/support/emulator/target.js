import { Arena, CACHE_LINE } from '../../../dist/backends/cpu/memory/arena.js';
import { INSTRUCTION_SETS } from '../../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { emitModule } from '../../../dist/backends/cpu/targets/x64/module.js';
import { extensionsOf } from '../cpuid.js';
import { assemble, disassemble } from '../toolchain.js';
import { ARENA_BASE, Machine } from './machine.js';

const allowedForms = new Set();

/** Throws if the assembler finds that a line needs an extension which the processor is not asked about for `set`. */
export function assertWithin(set, listing) {
  const fresh = new Map();
  for (const { text } of listing) {
    const form = `${set} ${text.replace(/\[.*\]|0x\w+/g, '').replace(/mm(\d+)/g, (_, number) => `mm${number > 15}`)}`;
    if (!allowedForms.has(form)) fresh.set(form, text);
  }
  if (fresh.size > 0) assemble(fresh.values(), extensionsOf(set));
  for (const form of fresh.keys()) allowedForms.add(form);
}

/**
 * A target whose machine code runs on the emulator, on one thread. `bounds` gives how many bytes of a memory may be
 * touched, and any cache lines that must not be written. `rewrite` can spoil the text of an instruction.
 */
export function emulatedTarget(
  set,
  {
    convention = 'systemV',
    bounds = ({ buffer }) => ({ end: buffer.byteLength }),
    rewrite = (text) => text,
  } = {},
) {
  const compile = (module, memory) => {
    const { bytes, entries } = emitModule(module, ARENA_BASE, convention);
    const listing = disassemble(bytes).map(({ offset, text }) => ({ offset, text: rewrite(text) }));
    assertWithin(set, listing);
    const { end, gaps } = bounds(memory);
    const machine = new Machine(listing, { arena: new DataView(memory.buffer, 0, end), gaps, convention });
    const exports = Object.entries(entries).map(([name, entry]) => [
      name,
      (...parameters) => void machine.call(entry, parameters),
    ]);
    return { code: machine, exports: Object.fromEntries(exports) };
  };
  return { name: 'native', ...INSTRUCTION_SETS[set], compile };
}

/**
 * For a backend's kernels, until test `t` ends. They may touch only what their arena has handed out, and may not
 * write to the spare line that follows each buffer.
 */
export function confinedTarget(t, set) {
  const { mock } = t.mock.method(Arena.prototype, 'allocate');
  const bounds = () => {
    const arena = mock.calls.at(-1).this;
    const end = arena.allocate(0);
    const starts = mock.calls.filter((call) => call.this === arena).map(({ result }) => result);
    mock.resetCalls();
    return { end, gaps: new Set(starts.map((start) => start / CACHE_LINE - 1)) };
  };
  return emulatedTarget(set, { bounds });
}
