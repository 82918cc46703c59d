import type { TargetFeatures } from '../target.js';
import { Encoder } from './encoder.js';
import { type Code, instruction } from './instructions.js';
import { RAX, RBX, RCX, type Register } from './operands.js';

export const INSTRUCTION_SETS = {
  avx512: { lanes: 16, registers: 32, fma: true, hints: true },
  avx2: { lanes: 8, registers: 16, fma: true, hints: true },
} satisfies Record<string, TargetFeatures>;

export type InstructionSet = keyof typeof INSTRUCTION_SETS;

const bits = (...positions: number[]): number =>
  positions.reduce((word, position) => word | (1 << position), 0);

/** In CPUID's leaf 1: FMA, XGETBV and AVX. */
const BASIC_FEATURES = bits(12, 27, 28);
/** In leaf 7: BMI1, AVX2 and BMI2, then AVX-512 F, DQ and VL. In XCR0: the registers that the system saves. */
const NEEDS: Record<InstructionSet, { features: number; state: number }> = {
  avx512: { features: bits(3, 5, 8, 16, 17, 31), state: bits(1, 2, 5, 6, 7) },
  avx2: { features: bits(3, 5, 8), state: bits(1, 2) },
};

/**
 * What both the processor and the operating system support, widest first. `run` calls machine code that takes
 * nothing, and gives its integer.
 */
export function supportedSets(run: (bytes: Uint8Array) => number): InstructionSet[] {
  const ask = (...code: Code): number => {
    const encoder = new Encoder();
    encoder.append([instruction('mov', 4, RCX, 0), ...code, instruction('ret', 4)]);
    return run(encoder.finish());
  };
  const cpuid = (leaf: number, answer: Register): number =>
    ask(
      instruction('push', 4, RBX),
      instruction('mov', 4, RAX, leaf),
      instruction('cpuid', 4),
      instruction('mov', 4, RAX, answer),
      instruction('pop', 4, RBX),
    );
  const has = (word: number, wanted: number): boolean => (word & wanted) === wanted;
  if (cpuid(0, RAX) < 7 || !has(cpuid(1, RCX), BASIC_FEATURES)) return [];
  const [features, state] = [cpuid(7, RBX), ask(instruction('xgetbv', 4))];
  return (Object.keys(NEEDS) as InstructionSet[]).filter(
    (name) => has(features, NEEDS[name].features) && has(state, NEEDS[name].state),
  );
}
