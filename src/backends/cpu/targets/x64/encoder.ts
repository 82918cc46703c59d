import { type Code, type Encoding, encodingOf, type Instruction } from './instructions.js';
import type { Label, Memory, Operand, Register } from './operands.js';

const VEX_PREFIXES: Record<number, number> = { 102: 1, 243: 2 };
const IMMEDIATE_BYTES: Record<string, number> = { b: 1, i: 4, q: 8 };
/** By their length. */
const NOPS = [[], [0x90], [0x66, 0x90], [0x0f, 0x1f, 0], [0x0f, 0x1f, 0x40, 0], [0x0f, 0x1f, 0x44, 0, 0]];
/** No instruction, and no padding, is longer. */
const MAX_STEP = 64;

/** The register numbers of one instruction, by the field that each goes in. */
interface Fields {
  reg: number;
  vvvv: number;
  rm?: Register | Memory;
  /** The base, or the register in `rm` or in the opcode. */
  base: number;
  index: number;
}

/** Turns instructions whose registers are allocated into bytes, with a legacy, a VEX or an EVEX prefix. */
export class Encoder {
  readonly #labels = new Map<Label, number>();
  readonly #jumps: { readonly end: number; readonly to: Label }[] = [];
  #bytes = new Uint8Array(2 ** 14);
  #length = 0;

  append(code: Code): void {
    for (let at = 0; at < code.length; at++) {
      const line = code[at];
      if (this.#length + MAX_STEP > this.#bytes.length) this.#grow();
      if (line.kind === 'label') this.#place(line);
      else this.#encode(line);
    }
  }

  offsetOf(label: Label): number {
    return this.#labels.get(label) as number;
  }

  finish(): Uint8Array {
    const view = new DataView(this.#bytes.buffer);
    for (const { end, to } of this.#jumps) view.setInt32(end - 4, this.offsetOf(to) - end, true);
    return this.#bytes.subarray(0, this.#length);
  }

  #grow(): void {
    const larger = new Uint8Array(2 * this.#bytes.length);
    larger.set(this.#bytes);
    this.#bytes = larger;
  }

  #place(label: Label): void {
    for (let gap = -this.#length & ((label.alignment ?? 1) - 1); gap > 0; gap -= NOPS.length - 1)
      for (const byte of NOPS[Math.min(gap, NOPS.length - 1)]) this.#byte(byte);
    this.#labels.set(label, this.#length);
  }

  #encode(instruction: Instruction): void {
    const { operands, bytes } = instruction;
    const encoding = encodingOf(instruction);
    const { places, extension, opcode } = encoding;
    const fields = fieldsOf(encoding, operands);
    const isEvex = bytes === 64 || (fields.reg | fields.vvvv | fields.base) > 15;
    if (isEvex) this.#evex(encoding, fields, instruction);
    else if (encoding.isVex) this.#vex(encoding, fields, bytes);
    else this.#legacy(encoding, fields, bytes);
    this.#byte(places[0] === 'O' ? opcode | (fields.base & 7) : opcode);
    if (fields.rm || extension !== undefined)
      this.#modRm(fields, isEvex ? (encoding.memoryBytes ?? bytes) : 1);
    if (places) this.#last(places[places.length - 1], operands[places.length - 1]);
  }

  #legacy({ prefix, map }: Encoding, { reg, base, index }: Fields, bytes: number): void {
    if (prefix) this.#byte(prefix);
    const rex = (bytes === 8 ? 8 : 0) | ((reg >> 3) << 2) | ((index >> 3) << 1) | (base >> 3);
    if (rex) this.#byte(0x40 | rex);
    if (map > 0) this.#byte(0x0f);
    if (map > 1) this.#byte(map === 2 ? 0x38 : 0x3a);
  }

  #vex({ prefix = 0, map }: Encoding, { reg, vvvv, base, index }: Fields, bytes: number): void {
    const tail = ((~vvvv & 15) << 3) | (bytes === 32 ? 4 : 0) | (VEX_PREFIXES[prefix] ?? 0);
    const high = ~(((reg >> 3) << 7) | ((index >> 3) << 6) | ((base >> 3) << 5)) & 0xe0;
    if (map === 1 && bytes !== 8 && (index | base) < 8) {
      this.#byte(0xc5);
      this.#byte((high & 0x80) | tail);
      return;
    }
    this.#byte(0xc4);
    this.#byte(high | map);
    this.#byte((bytes === 8 ? 0x80 : 0) | tail);
  }

  /** The fifth bit of a register in `rm` goes where an index's fourth would, and that of an index where `vvvv`'s would. */
  #evex(
    { prefix = 0, map }: Encoding,
    { reg, vvvv, base, index }: Fields,
    { bytes, masking }: Instruction,
  ): void {
    const high = ((reg & 8) << 4) | ((index & 8) << 3) | ((base & 16) << 2) | ((base & 8) << 2) | (reg & 16);
    const length = Math.log2(bytes / 16) << 5;
    this.#byte(0x62);
    this.#byte((~high & 0xf0) | map);
    this.#byte(((~vvvv & 15) << 3) | 4 | (VEX_PREFIXES[prefix] ?? 0));
    this.#byte((masking === 'zero' ? 0x80 : 0) | length | ((~(vvvv | index) & 16) >> 1) | (masking ? 1 : 0));
  }

  /** An offset takes one byte if it is a small multiple of `unit`. */
  #modRm({ reg, rm, base, index }: Fields, unit: number): void {
    if (rm?.kind !== 'memory') {
      this.#byte(0xc0 | ((reg & 7) << 3) | (base & 7));
      return;
    }
    const { offset, scale = 1 } = rm;
    const isShort = offset % unit === 0 && offset >= -128 * unit && offset < 128 * unit;
    // The codes of rbp and rsp, and so of r13 and r12, mean "no base" and "an index follows".
    const mode = offset === 0 && (base & 7) !== 5 ? 0 : isShort ? 1 : 2;
    const hasIndexByte = rm.index !== undefined || (base & 7) === 4;
    this.#byte((mode << 6) | ((reg & 7) << 3) | (hasIndexByte ? 4 : base & 7));
    if (hasIndexByte) this.#byte((Math.log2(scale) << 6) | ((rm.index ? index & 7 : 4) << 3) | (base & 7));
    if (mode === 1) this.#byte(offset / unit);
    else if (mode === 2) this.#integer(offset, 4);
  }

  /** Writes the last operand, if it belongs after the address. */
  #last(place: string, operand: Operand): void {
    if (typeof operand === 'number') this.#integer(operand, IMMEDIATE_BYTES[place]);
    else if (place === 'r') this.#byte(numberOf(operand as Register) << 4);
    else if (operand.kind === 'label') {
      this.#integer(0, 4);
      this.#jumps.push({ end: this.#length, to: operand });
    }
  }

  #integer(value: number, bytes: number): void {
    for (let at = 0; at < bytes; at++)
      this.#byte(at < 4 ? value >> (8 * at) : Math.floor(value / 2 ** (8 * at)));
  }

  #byte(value: number): void {
    this.#bytes[this.#length++] = value;
  }
}

function fieldsOf({ places, extension = 0 }: Encoding, operands: readonly Operand[]): Fields {
  const fields: Fields = { reg: extension, vvvv: 0, rm: undefined, base: 0, index: 0 };
  for (let at = 0; at < places.length; at++) {
    const place = places[at];
    const operand = operands[at] as Register | Memory;
    if (place === 'M' || place === 'm') fields.rm = operand;
    if (operand.kind === 'memory') {
      fields.base = numberOf(operand.base);
      fields.index = operand.index ? numberOf(operand.index) : 0;
    } else if (place === 'R') fields.reg = numberOf(operand);
    else if (place === 'V') fields.vvvv = numberOf(operand);
    else if (place === 'M' || place === 'm' || place === 'O') fields.base = numberOf(operand);
  }
  return fields;
}

function numberOf({ number }: Register): number {
  if (number === undefined) throw new Error('A virtual register was not allocated.');
  return number;
}
