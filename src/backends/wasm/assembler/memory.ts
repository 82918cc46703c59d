import { bytes, type Code, signed, unsigned } from './encoding.js';
import { Bits, codeOf, Int, type IntLike, simdOpcode, Vec } from './values.js';

/** A computed part and a constant part. V8 folds the constant into the instruction, and pairs vectors by it. */
export interface Address {
  readonly base: IntLike;
  readonly offset: number;
}

export function at(base: IntLike, offset = 0): Address {
  return { base, offset };
}

export function shifted({ base, offset }: Address, bytes: number): Address {
  return { base, offset: offset + bytes };
}

/** Alignment is only a hint, save for atomics, which must state 4 bytes. It may not exceed the size. */
function access(opcode: Code, { base, offset }: Address, operands: Code = '', alignment = 2): Code {
  return codeOf(base) + operands + opcode + bytes(alignment) + unsigned(offset);
}

export const load = {
  int: (address: Address): Int => new Int(access(bytes(0x28), address)),
  byte: (address: Address): Int => new Int(access(bytes(0x2d), address, '', 0)),
  vector: (address: Address): Vec => new Vec(access(simdOpcode(0x00), address)),
  bits: (address: Address): Bits => new Bits(access(bytes(0x29), address)),
  /** Eight bytes, each widened to 16 bits. */
  bytes: (address: Address): Vec => new Vec(access(simdOpcode(0x02), address)),
  splat: (address: Address): Vec => new Vec(access(simdOpcode(0x09), address)),
  lane: (address: Address, into: Vec, lane: number): Vec =>
    new Vec(access(simdOpcode(0x56), address, into.code) + bytes(lane)),
};

export function store(address: Address, value: Vec | Bits | IntLike): Code {
  return access(
    value instanceof Vec ? simdOpcode(0x0b) : bytes(value instanceof Bits ? 0x37 : 0x36),
    address,
    codeOf(value),
  );
}

/** Stores the low 16 bits. */
export function storeShort(address: Address, value: Int): Code {
  return access(bytes(0x3b), address, value.code, 1);
}

export function storeHalf(address: Address, value: Vec, half: number): Code {
  return access(simdOpcode(0x5b), address, value.code) + bytes(half);
}

export function storeFirstLane(address: Address, value: Vec): Code {
  return access(simdOpcode(0x5a), address, value.code) + bytes(0);
}

export const atomic = {
  load: (address: Address): Int => new Int(access(bytes(0xfe, 0x10), address)),
  store: (address: Address, value: IntLike): Code => access(bytes(0xfe, 0x17), address, codeOf(value)),
  /** Gives the value from before, as does `compareExchange`. */
  add: (address: Address, value: IntLike): Int => new Int(access(bytes(0xfe, 0x1e), address, codeOf(value))),
  compareExchange: (address: Address, expected: IntLike, value: IntLike): Int =>
    new Int(access(bytes(0xfe, 0x48), address, codeOf(expected) + codeOf(value))),
  /** Sleeps while the word is `expected`, for at most 2 s. Gives `TIMED_OUT` if no one woke it. */
  wait: (address: Address, expected: IntLike, milliseconds: number): Int =>
    new Int(access(bytes(0xfe, 0x01), address, codeOf(expected) + bytes(0x42) + signed(milliseconds * 1e6))),
  wakeAll: (address: Address): Int => new Int(access(bytes(0xfe, 0x00), address, codeOf(-1))),
};

export const TIMED_OUT = 2;
