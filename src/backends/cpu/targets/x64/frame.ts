// Puts allocated registers and stack slots in place of virtual ones, and gives a function its frame.

import type { Allocation } from './allocation.js';
import {
  type Code,
  encodingOf,
  type Instruction,
  instruction,
  readsFirst,
  writesFirst,
} from './instructions.js';
import { isRegister, type Memory, memory, type Operand, RAX, type Register, RSP } from './operands.js';

/** At every call the stack lies on a boundary of this many bytes, so that no vector's slot spans two cache lines. */
export const STACK_ALIGNMENT = 64;
/** Room for a callee's operands. */
const OUTGOING_BYTES = 64;

export function withFrame(code: Code, { registers, scratch }: Allocation, vectorBytes: number): Code {
  const slots = new Map<Register, Memory>();
  const saved = new Set<Register>();
  let end = OUTGOING_BYTES;
  for (const [kind, bytes] of [
    ['vector', vectorBytes],
    ['general', 8],
  ] as const) {
    for (const [virtual, register] of registers) {
      if (virtual.kind !== kind) continue;
      if (!register) {
        slots.set(virtual, memory(RSP, end));
        end += bytes;
      } else if (kind === 'general') saved.add(register);
    }
  }
  const pushed = 8 * (saved.size + 1);
  const frameBytes = Math.ceil((end + pushed) / STACK_ALIGNMENT) * STACK_ALIGNMENT - pushed;
  const result: Code = [instruction('lea', 8, RAX, memory(RSP, 8))];
  for (const register of saved) result.push(instruction('push', 4, register));
  result.push(instruction('sub', 8, RSP, frameBytes));

  const move = (kind: string, to: Operand, from: Operand): void =>
    void result.push(
      kind === 'vector' ? instruction('vmovups', vectorBytes, to, from) : instruction('mov', 8, to, from),
    );

  const resolve = (line: Instruction): void => {
    const { name, operands } = line;
    const taken = { general: 0, vector: 0 };
    /** Its own register, or else the next scratch register. */
    const fetch = (register: Register): Register => {
      const slot = slots.get(register);
      if (!slot) return registers.get(register) ?? register;
      const kind = register.kind as keyof typeof taken;
      const spare = scratch[kind][taken[kind]++];
      move(kind, spare, slot);
      return spare;
    };
    const [first] = operands as Register[];
    const resolved = operands.map((operand, at): Operand => {
      if (!isRegister(operand)) {
        if (typeof operand === 'number' || operand.kind === 'label') return operand;
        return memory(
          fetch(operand.base),
          operand.offset,
          operand.index && fetch(operand.index),
          operand.scale,
        );
      }
      const slot = slots.get(operand);
      if (!slot) return fetch(operand);
      if (at > 0 || !writesFirst(name)) return encodingOf(line).places[at] === 'M' ? slot : fetch(operand);
      return readsFirst(name) ? fetch(operand) : scratch[operand.kind as keyof typeof taken][0];
    });
    const isNeedless = (name === 'mov' || name === 'vmovups') && resolved[0] === resolved[1] && !line.masking;
    if (!isNeedless) result.push({ ...line, operands: resolved });
    const slot = slots.get(first);
    if (slot && writesFirst(name)) move(first.kind, slot, resolved[0]);
  };

  for (let at = 0; at < code.length; at++) {
    const line = code[at];
    if (line.kind === 'label') result.push(line);
    else resolve(line);
  }
  result.push(instruction('add', 8, RSP, frameBytes));
  for (const register of [...saved].reverse()) result.push(instruction('pop', 4, register));
  result.push(instruction('ret', 4));
  return result;
}
