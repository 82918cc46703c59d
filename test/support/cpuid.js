// Made-up processors, to put to `supportedSets`.

import { supportedSets } from '../../dist/backends/cpu/targets/x64/instruction-sets.js';
import { Machine } from './emulator/machine.js';
import { disassemble } from './toolchain.js';

/** From Intel's manual, by the GNU assembler's names: the word of CPUID that reports each, and its bit. */
export const EXTENSIONS = {
  fma: ['leaf1Ecx', 12],
  popcnt: ['leaf1Ecx', 23],
  xsave: ['leaf1Ecx', 27],
  avx: ['leaf1Ecx', 28],
  f16c: ['leaf1Ecx', 29],
  bmi: ['leaf7Ebx', 3],
  avx2: ['leaf7Ebx', 5],
  bmi2: ['leaf7Ebx', 8],
  avx512f: ['leaf7Ebx', 16],
  avx512dq: ['leaf7Ebx', 17],
  avx512cd: ['leaf7Ebx', 28],
  avx512bw: ['leaf7Ebx', 30],
  avx512vl: ['leaf7Ebx', 31],
};

export const HAS_EVERYTHING = { highestLeaf: 13, leaf1Ecx: -1, leaf7Ebx: -1, xcr0: -1 };

export const without = (word, bit) => ({ ...HAS_EVERYTHING, [word]: ~(1 << bit) });

const listings = new Map();

/** What `supportedSets` finds when its code runs on a processor that gives these answers. */
export function setsOn({ highestLeaf, leaf1Ecx, leaf7Ebx, xcr0 }) {
  const processor = {
    cpuid: (leaf, subleaf) => {
      if (leaf > highestLeaf) throw new Error(`There is no leaf ${leaf}.`);
      if (leaf === 7) return [0, subleaf === 0 ? leaf7Ebx : 0, 0, 0];
      return leaf === 1 ? [0, 0, leaf1Ecx, 0] : [highestLeaf, 0, 0, 0];
    },
    xgetbv: (register) => {
      if (register !== 0 || !(leaf1Ecx & (1 << 27))) throw new Error('XGETBV faults.');
      return xcr0;
    },
  };
  return supportedSets((bytes) => {
    const key = String(bytes);
    if (!listings.has(key)) listings.set(key, disassemble(bytes));
    return new Machine(listings.get(key), { processor }).call(0, []);
  });
}

const required = new Map();

/** The extensions without which `set` is not chosen, and so the only ones that its code may use. */
export function extensionsOf(set) {
  const isRequired = (name) => !setsOn(without(...EXTENSIONS[name])).includes(set);
  if (!required.has(set)) required.set(set, Object.keys(EXTENSIONS).filter(isRequired));
  return required.get(set);
}
