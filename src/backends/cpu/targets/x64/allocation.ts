// Linear-scan register allocation (Poletto and Sarkar 1999). Control flow is structured and a local ends with its
// block, so one interval describes a virtual register's life. It stays in one place throughout.

import { type Code, type Instruction, writesFirst } from './instructions.js';
import { GENERAL, isRegister, type Label, RCX, RDX, type Register, VECTORS } from './operands.js';

export interface Allocation {
  /** A virtual register that has none lives on the stack. */
  readonly registers: ReadonlyMap<Register, Register | undefined>;
  /** Free for values on their way to and from the stack. */
  readonly scratch: Readonly<Record<'general' | 'vector', readonly Register[]>>;
}

interface Interval {
  readonly virtual: Register;
  readonly start: number;
  end: number;
  /** How often it is used, by a guess at how often loops run. */
  weight: number;
  /** What it is first copied from. Sharing that one's register saves the move. */
  readonly source?: Interval;
  register?: Register;
}

interface Loop {
  readonly start: number;
  readonly end: number;
}

/** All but rax, which some instructions insist on, the scratch registers, the stack pointer and the arena's. */
const ALLOCATABLE = [3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14].map((number) => GENERAL[number]);
/** As many as a gather has. */
const VECTOR_SCRATCH = 3;
const ITERATIONS = 8;
/** A read from the stack is nearly free, but a value that is written there delays all that follows from it. */
const WRITE_COST = 16;

export function allocateRegisters(code: Code, vectorRegisters: number): Allocation {
  const { intervals, calls } = findIntervals(code);
  const vectors = intervals.filter(({ virtual }) => virtual.kind === 'vector');
  // A callee saves the general registers that it uses, but no vectors.
  const candidates = vectors.filter(({ start, end }) => !calls.some((call) => start < call && call < end));
  const all = VECTORS.slice(0, vectorRegisters);
  scan(
    intervals.filter(({ virtual }) => virtual.kind === 'general'),
    ALLOCATABLE,
  );
  scan(candidates, all);
  if (vectors.some(({ register }) => !register)) scan(candidates, all.slice(0, -VECTOR_SCRATCH));
  return {
    registers: new Map(intervals.map(({ virtual, register }) => [virtual, register])),
    scratch: { general: [RCX, RDX], vector: all.slice(-VECTOR_SCRATCH) },
  };
}

/** By the position of each loop's label. */
function findLoops(code: Code): Map<number, Loop> {
  const placed = new Map<Label, number>();
  const loops = new Map<number, Loop>();
  for (let end = 0; end < code.length; end++) {
    const line = code[end];
    if (line.kind === 'label') placed.set(line, end);
    else if (line.name[0] === 'j') {
      const start = placed.get(line.operands[0] as Label);
      if (start !== undefined) loops.set(start, { start, end });
    }
  }
  return loops;
}

/** In the order of their starts. */
function findIntervals(code: Code): { intervals: Interval[]; calls: number[] } {
  const loops = findLoops(code);
  const intervals = new Map<Register, Interval>();
  const [open, calls]: [Loop[], number[]] = [[], []];
  const mention = (virtual: Register | undefined, at: number, line: Instruction): void => {
    if (!virtual || virtual.number !== undefined) return;
    let interval = intervals.get(virtual);
    if (!interval) {
      const source = intervals.get(line.operands[1] as Register);
      interval = { virtual, start: at, end: at, weight: 0, source, register: undefined };
      intervals.set(virtual, interval);
    }
    // What a loop uses from outside must last through every turn of it.
    let depth = 0;
    while (depth < open.length && open[depth].start < interval.start) depth++;
    interval.end = Math.max(interval.end, open[depth]?.end ?? at);
    const isWritten = virtual === line.operands[0] && writesFirst(line.name);
    interval.weight += (isWritten ? WRITE_COST : 1) * ITERATIONS ** open.length;
  };
  for (let at = 0; at < code.length; at++) {
    const line = code[at];
    if (line.kind === 'label') {
      const loop = loops.get(at);
      if (loop) open.push(loop);
      continue;
    }
    if (line.name === 'call') calls.push(at);
    for (let place = 0; place < line.operands.length; place++) {
      const operand = line.operands[place];
      if (isRegister(operand)) mention(operand, at, line);
      else if (typeof operand !== 'number' && operand.kind === 'memory') {
        mention(operand.base, at, line);
        mention(operand.index, at, line);
      }
    }
    if (open[open.length - 1]?.end === at) open.pop();
  }
  return { intervals: [...intervals.values()], calls };
}

/** When none is free, the least used interval gives its register up. */
function scan(intervals: readonly Interval[], registers: readonly Register[]): void {
  const holders: (Interval | undefined)[] = registers.map(() => undefined);
  for (const interval of intervals) {
    let [free, cheapest] = [-1, 0];
    for (let at = 0; at < holders.length; at++) {
      const holder = holders[at];
      // An instruction reads its operands before it writes, so its result can take the place of one.
      if (!holder || holder.end <= interval.start) {
        if (free < 0 || (holder && holder === interval.source)) free = at;
      } else if (holder.weight < (holders[cheapest]?.weight ?? 0)) cheapest = at;
    }
    interval.register = undefined;
    if (free < 0) {
      const victim = holders[cheapest] as Interval;
      if (victim.weight > interval.weight) continue;
      victim.register = undefined;
      free = cheapest;
    }
    holders[free] = interval;
    interval.register = registers[free];
  }
}
