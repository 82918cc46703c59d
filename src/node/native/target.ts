import { MemoryRefusal } from '../../backends/cpu/memory/allocate.js';
import { agreesWithWasm } from '../../backends/cpu/targets/cross-check.js';
import type { Target } from '../../backends/cpu/targets/target.js';
import {
  INSTRUCTION_SETS,
  type InstructionSet,
  supportedSets,
} from '../../backends/cpu/targets/x64/instruction-sets.js';
import { emitModule } from '../../backends/cpu/targets/x64/module.js';
import { ExecutableMemory } from './executable-memory.js';

/** The project's checks run these on every machine. Any other set must first agree with WebAssembly. */
const ALWAYS_TESTED: readonly InstructionSet[] = ['avx2'];

/** By the code of the error that loading koffi gave. */
const LOAD_FAILURES: Record<string, string> = {
  MODULE_NOT_FOUND:
    'the optional package koffi was not found (install it, beside the bundle if there is one)',
  ERR_DLOPEN_DISABLED: 'this process may not load addons',
};

let chosen: Target | string | undefined;

/** The widest instruction set that works here, or a sentence on why none does. */
export function nativeTarget(): Target | string {
  chosen ??= choose();
  return typeof chosen === 'string' ? `Native kernels cannot run, because ${chosen}.` : chosen;
}

/** A target for each instruction set that the processor and the system support, widest first. */
export function x64Targets(memory = new ExecutableMemory()): Map<InstructionSet, Target> {
  const sets = supportedSets((bytes) => memory.link(memory.load(bytes, { ask: 0 })).ask());
  const convention = process.platform === 'win32' ? 'windows' : 'systemV';
  const compile: Target['compile'] = (module, arena) => {
    memory.preferHugePages(arena);
    const { bytes, entries } = emitModule(module, memory.addressOf(arena), convention);
    const code = memory.load(bytes, entries);
    return { code, exports: memory.link(code, arena) };
  };
  return new Map(
    sets.map((set) => [set, { name: 'native', flushesSubnormals: true, ...INSTRUCTION_SETS[set], compile }]),
  );
}

function choose(): Target | string {
  if (process.arch !== 'x64') return `they need an x64 processor, and this one is ${process.arch}`;
  if (!mayCallNativeCode()) return 'Deno was not given --allow-ffi, --allow-read and --allow-env';
  try {
    for (const [set, target] of x64Targets())
      if (ALWAYS_TESTED.includes(set) || agreesWithWasm(target)) return target;
    return 'they need AVX2 and FMA, which this processor or system lacks';
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (error instanceof MemoryRefusal) return message;
    return LOAD_FAILURES[code] ?? `koffi failed (${message.split('\n')[0]})`;
  }
}

/** Deno would stop to ask its user for a permission that it was not given. */
function mayCallNativeCode(): boolean {
  type Permissions = { querySync(descriptor: { name: string }): { state: string } };
  const permissions = (globalThis as { Deno?: { permissions: Permissions } }).Deno?.permissions;
  return (
    !permissions ||
    ['ffi', 'read', 'env'].every((name) => permissions.querySync({ name }).state === 'granted')
  );
}
