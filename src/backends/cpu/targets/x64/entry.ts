import { STACK_ALIGNMENT } from './frame.js';
import { type Code, instruction } from './instructions.js';
import { ARENA, type Label, memory, R8, R9, RBP, RCX, RDI, RDX, RSI, RSP, VECTORS } from './operands.js';
import { ARGUMENT_BYTES } from './selection.js';

/** Where each calling convention passes integers, and the vector registers whose low 16 bytes a callee must keep. */
const CONVENTIONS = {
  systemV: { parameters: [RDI, RSI, RDX, RCX], savedVectors: [] },
  windows: { parameters: [RCX, RDX, R8, R9], savedVectors: VECTORS.slice(6, 16) },
};

export type Convention = keyof typeof CONVENTIONS;

/** Rounds to nearest, raises no exception, and takes subnormals as zero, because some processors are slow on them. */
const KERNEL_MODE = 0x9fc0;
const [CALLERS_MODE, OWN_MODE, SAVED_VECTORS, FRAME_BYTES] = [32, 36, 64, 256];

/** What C code can call in order to run `callee` on the arena at `base`. It leaves all that it must as it was. */
export function entryPoint(callee: Label, base: number, convention: Convention): Code {
  const { parameters, savedVectors } = CONVENTIONS[convention];
  const slotOf = (at: number): ReturnType<typeof memory> => memory(RSP, SAVED_VECTORS + 16 * at);
  return [
    instruction('push', 4, ARENA),
    instruction('push', 4, RBP),
    instruction('mov', 8, RBP, RSP),
    instruction('sub', 8, RSP, FRAME_BYTES),
    instruction('and', 8, RSP, -STACK_ALIGNMENT),
    ...parameters.map((register, at) => instruction('mov', 4, memory(RSP, at * ARGUMENT_BYTES), register)),
    ...savedVectors.map((register, at) => instruction('vmovups', 16, slotOf(at), register)),
    instruction('vstmxcsr', 4, memory(RSP, CALLERS_MODE)),
    instruction('mov', 4, memory(RSP, OWN_MODE), KERNEL_MODE),
    instruction('vldmxcsr', 4, memory(RSP, OWN_MODE)),
    instruction('movabs', 8, ARENA, base),
    instruction('call', 4, callee),
    // Code without VEX is slow while the upper halves of vectors are in use.
    instruction('vzeroupper', 4),
    instruction('vldmxcsr', 4, memory(RSP, CALLERS_MODE)),
    ...savedVectors.map((register, at) => instruction('vmovups', 16, register, slotOf(at))),
    instruction('mov', 8, RSP, RBP),
    instruction('pop', 4, RBP),
    instruction('pop', 4, ARENA),
    instruction('ret', 4),
  ];
}
