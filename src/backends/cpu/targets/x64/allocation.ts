// Linear-scan register allocation (Poletto and Sarkar 1999). Control flow is structured and a local ends with its
// block, so one interval describes a virtual register's life. It stays in one place throughout.

import { type Code, type Instruction, writesFirst } from './instructions.js';
import { type Interval, type Label, RCX, RDX, type Register, VECTORS } from './operands.js';

export interface Allocation {
  /** The vectors first. One whose register still has no number lives on the stack. */
  readonly intervals: readonly Interval[];
  /** Free for values on their way to and from the stack. */
  readonly scratch: Readonly<Record<'general' | 'vector', readonly Register[]>>;
}

interface Loop {
  readonly start: number;
  readonly end: number;
}

/** All but rax, which some instructions insist on, the scratch registers, the stack pointer and the arena's. */
const ALLOCATABLE = [3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];
/** As many as a gather has. */
const VECTOR_SCRATCH = 3;
const ITERATIONS = 8;
/** A read from the stack is nearly free, but a value that is written there delays all that follows from it. */
const WRITE_COST = 16;

/** Gives the virtual registers of `code` their numbers. */
export function allocateRegisters(code: Code, vectorRegisters: number): Allocation {
  const { general, vectors, calls } = findIntervals(code);
  // A callee saves the general registers that it uses, but no vectors.
  const candidates = vectors.filter(({ start, end }) => !calls.some((call) => start < call && call < end));
  const numbers = Array.from({ length: vectorRegisters }, (_, number) => number);
  scan(general, ALLOCATABLE);
  if (candidates.length < vectors.length || !scan(candidates, numbers))
    scan(candidates, numbers.slice(0, -VECTOR_SCRATCH));
  return {
    intervals: vectors.concat(general),
    scratch: {
      general: [RCX, RDX],
      vector: VECTORS.slice(vectorRegisters - VECTOR_SCRATCH, vectorRegisters),
    },
  };
}

/** The position of the jump that ends each loop, by the loop's label. */
function findLoopEnds(code: Code): Map<unknown, number> {
  const placed = new Set<Label>();
  const ends = new Map<unknown, number>();
  for (let at = 0; at < code.length; at++) {
    const line = code[at];
    if (line.kind === 'label') placed.add(line);
    else if (line.name[0] === 'j' && placed.has(line.operands[0] as Label)) ends.set(line.operands[0], at);
  }
  return ends;
}

/** In the order of their starts. */
function findIntervals(code: Code): { general: Interval[]; vectors: Interval[]; calls: number[] } {
  const found = { general: [] as Interval[], vectors: [] as Interval[], calls: [] as number[] };
  const loopEnds = findLoopEnds(code);
  const open: Loop[] = [];
  let frequency = 1;
  const mention = (register: Register, at: number, line: Instruction): void => {
    let { interval } = register;
    if (!interval) {
      const source = (line.operands[1] as Register | undefined)?.interval;
      interval = { register, start: at, end: at, weight: 0, source, slot: undefined };
      register.interval = interval;
      (register.kind === 'vector' ? found.vectors : found.general).push(interval);
    }
    // What a loop uses from outside must last through every turn of it.
    let end = at;
    for (let depth = open.length - 1; depth >= 0 && open[depth].start > interval.start; depth--)
      end = open[depth].end;
    if (end > interval.end) interval.end = end;
    interval.weight +=
      register === line.operands[0] && writesFirst(line.name) ? WRITE_COST * frequency : frequency;
  };
  for (let at = 0; at < code.length; at++) {
    const line = code[at];
    if (line.kind === 'label') {
      const end = loopEnds.get(line);
      if (end !== undefined) frequency = ITERATIONS ** open.push({ start: at, end });
      continue;
    }
    const { name, operands } = line;
    if (name === 'call') found.calls.push(at);
    for (let place = 0; place < operands.length; place++) {
      const operand = operands[place];
      if (typeof operand === 'number' || operand.kind === 'label') continue;
      const register = operand.kind === 'memory' ? operand.base : operand;
      if (register.number === undefined) mention(register, at, line);
      if (operand.kind === 'memory' && operand.index) mention(operand.index, at, line);
    }
    if (open.length > 0 && open[open.length - 1].end === at) {
      open.pop();
      frequency /= ITERATIONS;
    }
  }
  return found;
}

/** When no number is free, the cheapest interval gives its own up. Returns whether all got one. */
function scan(intervals: readonly Interval[], numbers: readonly number[]): boolean {
  const holders: Interval[] = [];
  let allFit = true;
  for (let next = 0; next < intervals.length; next++) {
    const interval = intervals[next];
    const { start, source } = interval;
    // An instruction reads its operands before it writes, so its result can take the place of one.
    let place = source && source.end <= start ? holders.indexOf(source) : -1;
    if (place < 0) for (place = 0; place < holders.length && holders[place].end > start; ) place++;
    if (place === numbers.length) {
      allFit = false;
      place = holders.reduce((best, { weight }, at) => (weight < holders[best].weight ? at : best), 0);
      const loser = holders[place].weight > interval.weight ? interval : holders[place];
      loser.register.number = undefined;
      if (loser === interval) continue;
    }
    holders[place] = interval;
    interval.register.number = numbers[place];
  }
  return allFit;
}
