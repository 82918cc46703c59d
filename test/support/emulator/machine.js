// An x64 processor with AVX-512, which runs objdump's text. It has two regions of memory, the arena and the stack,
// and throws at any access beyond them.

import { INTEGER_INSTRUCTIONS } from './integers.js';
import { lanes, parseOperand, REGISTER_NAMES } from './operands.js';
import { VECTOR_INSTRUCTIONS } from './vectors.js';

export const ARENA_BASE = 0x7a12_8765_0000;
const STACK_BASE = 0x7ffe_0000_0000;
const STACK_BYTES = 2 ** 17;
const RETURN_TO_CALLER = 0xca11e4;
/** A NaN as a float, and far outside both regions as an address or an offset. */
const POISON = 0x7fa5a5a5;
const DEFAULT_MXCSR = 0x1f80;

const numbers = (names) => names.split(' ').map((name) => REGISTER_NAMES.indexOf(name));
const CONVENTIONS = {
  systemV: { parameters: numbers('rdi rsi rdx rcx'), kept: numbers('rbx rbp r12 r13 r14 r15'), vectors: [] },
  windows: {
    parameters: numbers('rcx rdx r8 r9'),
    kept: numbers('rbx rbp rsi rdi r12 r13 r14 r15'),
    vectors: [6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
  },
};
const INSTRUCTIONS = { ...INTEGER_INSTRUCTIONS, ...VECTOR_INSTRUCTIONS };
const RSP = REGISTER_NAMES.indexOf('rsp');

export class Machine {
  general = new BigUint64Array(16);
  /** The low and the high half of each general register. */
  halves = new Uint32Array(this.general.buffer);
  vectors = Array.from({ length: 32 }, lanes);
  masks = new Uint16Array(8);
  /** A flag that is undefined, or that is not modelled after some instruction, cannot be read. */
  flags = { zero: undefined, carry: undefined };
  mxcsr = DEFAULT_MXCSR;
  /** The region that `locate` last found. */
  view;
  #listing;
  #positions;
  #steps;
  #next = 0;
  #arena;
  #gaps;
  #stack = new DataView(new ArrayBuffer(STACK_BYTES));
  #convention;

  /** `arena` is a DataView, whose cache lines in `gaps` must not be written. `processor` answers CPUID and XGETBV. */
  constructor(
    listing,
    { arena = new DataView(new ArrayBuffer(0)), gaps = new Set(), convention = 'systemV', processor },
  ) {
    this.#listing = listing;
    this.#positions = new Map(listing.map(({ offset }, at) => [offset, at]));
    this.#steps = listing.map(() => undefined);
    this.#arena = arena;
    this.#gaps = gaps;
    this.#convention = CONVENTIONS[convention];
    this.processor = processor;
  }

  /** Calls the function at `entry` as C would, with poison in all that it is not given. Gives its integer. */
  call(entry, parameters) {
    this.halves.set(this.halves.map((_, at) => POISON + at));
    for (const [at, { ints }] of this.vectors.entries()) ints.fill(POISON + at);
    this.masks.fill(POISON);
    new Int32Array(this.#stack.buffer).fill(POISON);
    for (const [at, value] of parameters.entries()) this.halves[2 * this.#convention.parameters[at]] = value;
    this.general[RSP] = BigInt(STACK_BASE + STACK_BYTES);
    const before = this.#preserved();
    this.push(BigInt(RETURN_TO_CALLER));
    this.jump(entry);
    let at;
    try {
      while (this.#next >= 0) {
        at = this.#next++;
        this.#steps[at] ??= this.#decode(this.#listing[at].text);
        this.#steps[at]();
      }
    } catch (error) {
      throw new Error(`${error.message} It is in \`${this.#listing[at]?.text}\`.`, { cause: error });
    }
    if (this.#preserved() !== before) throw new Error('The caller did not get its registers back.');
    return this.halves[0];
  }

  valueOf(register) {
    return this.halves[2 * register + 1] * 2 ** 32 + this.halves[2 * register];
  }

  /** The offset of `address` in `this.view`. Windows has no red zone, so the stack ends at its pointer. */
  locate(address, bytes) {
    const isStack = address >= STACK_BASE && address >= this.valueOf(RSP);
    this.view = isStack ? this.#stack : this.#arena;
    const offset = address - (isStack ? STACK_BASE : ARENA_BASE);
    if (offset >= 0 && offset + bytes <= this.view.byteLength) return offset;
    throw new Error(`${bytes} bytes at ${address - ARENA_BASE} are outside the arena and the stack.`);
  }

  locateStore(address, bytes) {
    const offset = this.locate(address, bytes);
    if (this.view === this.#arena && this.#gaps.has((offset + bytes - 1) >>> 6))
      throw new Error(`${bytes} bytes at ${offset} run over the end of a buffer.`);
    return offset;
  }

  push(value) {
    this.general[RSP] -= 8n;
    const offset = this.locate(this.valueOf(RSP), 8);
    this.view.setBigUint64(offset, value, true);
  }

  pop() {
    const offset = this.locate(this.valueOf(RSP), 8);
    this.general[RSP] += 8n;
    return this.view.getBigUint64(offset, true);
  }

  get nextOffset() {
    return this.#listing[this.#next].offset;
  }

  jump(offset) {
    this.#next = offset === RETURN_TO_CALLER ? -1 : this.#positions.get(offset);
    if (this.#next === undefined) throw new Error(`No instruction starts at ${offset}.`);
  }

  flag(name) {
    if (this.flags[name] === undefined) throw new Error(`The ${name} flag is undefined.`);
    return this.flags[name];
  }

  #preserved() {
    const { kept, vectors } = this.#convention;
    const general = [RSP, ...kept].map((register) => this.general[register]);
    return String([this.mxcsr, general, vectors.map((at) => this.vectors[at].ints.subarray(0, 4))]);
  }

  #decode(text) {
    const [, name, rest] = /^(?:lock )?(\S+) ?(.*)$/.exec(text);
    if (!INSTRUCTIONS[name]) throw new Error(`The emulator lacks ${name}. Add it to test/support/emulator.`);
    const operands = rest ? rest.split(',').map((operand) => parseOperand(this, operand)) : [];
    return INSTRUCTIONS[name](this, ...operands);
  }
}
