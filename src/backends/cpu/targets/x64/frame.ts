// Gives a function its frame, with a slot on the stack for each virtual register that got no number.

import { MemoryRefusal } from '../../memory/allocate.js';
import type { Allocation } from './allocation.js';
import {
  type Code,
  encodingOf,
  type Instruction,
  instruction,
  readsFirst,
  writesFirst,
} from './instructions.js';
import { GENERAL, memory, type Operand, RAX, type Register, RSP } from './operands.js';

/** At every call the stack lies on a boundary of this many bytes, so that no vector's slot spans two cache lines. */
export const STACK_ALIGNMENT = 64;
/** Room for a callee's operands. */
const OUTGOING_BYTES = 64;
/** Half of the stack that koffi runs calls on. Only an elementwise function comes near it, and it calls no other. */
const MAX_FRAME_BYTES = 2 ** 20;

export function withFrame(code: Code, { intervals, scratch }: Allocation, vectorBytes: number): Code {
  let end = OUTGOING_BYTES;
  let used = 0;
  for (let at = 0; at < intervals.length; at++) {
    const { kind, number } = intervals[at].register;
    if (number === undefined) {
      intervals[at].slot = memory(RSP, end);
      end += kind === 'vector' ? vectorBytes : 8;
    } else if (kind === 'general') used |= 1 << number;
  }
  if (end > MAX_FRAME_BYTES) throw new MemoryRefusal('a kernel needs more stack than native code may have');
  const saved = GENERAL.filter((_, number) => used & (1 << number));
  const pushed = 8 * (saved.length + 1);
  const frameBytes = Math.ceil((end + pushed) / STACK_ALIGNMENT) * STACK_ALIGNMENT - pushed;

  const result: Code = [instruction('lea', 8, RAX, memory(RSP, 8))];
  for (const register of saved) result.push(instruction('push', 4, register));
  result.push(instruction('sub', 8, RSP, frameBytes));
  const hasSlots = end > OUTGOING_BYTES;
  for (let at = 0; at < code.length; at++) {
    const line = code[at];
    if (line.kind === 'label') result.push(line);
    else if (hasSlots && line.operands.some(isOnStack)) throughScratch(result, line, scratch, vectorBytes);
    else if (!isNeedless(line)) result.push(line);
  }
  result.push(instruction('add', 8, RSP, frameBytes));
  for (const register of saved.reverse()) result.push(instruction('pop', 4, register));
  result.push(instruction('ret', 4));
  return result;
}

function isOnStack(operand: Operand | undefined): boolean {
  if (typeof operand !== 'object' || operand.kind === 'label') return false;
  return operand.kind === 'memory'
    ? isOnStack(operand.base) || isOnStack(operand.index)
    : operand.number === undefined;
}

/** A move from a register to itself. */
function isNeedless({ name, operands, masking }: Instruction): boolean {
  if ((name !== 'mov' && name !== 'vmovups') || masking) return false;
  const { number } = operands[0] as Register;
  return number !== undefined && number === (operands[1] as Register).number;
}

/** Appends `line` to `code`, with the moves that its operands on the stack need. */
function throughScratch(
  code: Code,
  line: Instruction,
  scratch: Allocation['scratch'],
  vectorBytes: number,
): void {
  const { name, operands } = line;
  const move = (kind: string, to: Operand, from: Operand): void =>
    void code.push(
      kind === 'vector' ? instruction('vmovups', vectorBytes, to, from) : instruction('mov', 8, to, from),
    );
  const taken = { general: 0, vector: 0 };
  /** Its own register, or else the next scratch register. */
  const fetch = (register: Register): Register => {
    const slot = register.interval?.slot;
    if (!slot) return register;
    const kind = register.kind as keyof typeof taken;
    const spare = scratch[kind][taken[kind]++];
    move(kind, spare, slot);
    return spare;
  };
  const resolved = operands.map((operand, at): Operand => {
    if (typeof operand === 'number' || operand.kind === 'label') return operand;
    if (operand.kind === 'memory')
      return memory(
        fetch(operand.base),
        operand.offset,
        operand.index && fetch(operand.index),
        operand.scale,
      );
    const slot = operand.interval?.slot;
    if (!slot) return operand;
    if (at > 0 || !writesFirst(name)) return encodingOf(line).places[at] === 'M' ? slot : fetch(operand);
    return readsFirst(name) ? fetch(operand) : scratch[operand.kind as keyof typeof taken][0];
  });
  code.push({ ...line, operands: resolved });
  const first = operands[0] as Register;
  if (first.interval?.slot && writesFirst(name)) move(first.kind, first.interval.slot, resolved[0]);
}
