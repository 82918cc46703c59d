import { type Code, signed, unsigned } from './encoding.js';
import { Int, type IntLike, int, simdOpcode, Vec } from './values.js';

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

/** Alignment is only a hint, save for atomics, which must state 4 bytes. */
function access(opcode: Code, { base, offset }: Address, ...operands: Code[]): Code {
  return [int(base).code, operands, opcode, 2, unsigned(offset)];
}

export const load = {
  int: (address: Address): Int => new Int(access(0x28, address)),
  vector: (address: Address): Vec => new Vec(access(simdOpcode(0x00), address)),
  /** Eight bytes, each widened to 16 bits. */
  bytes: (address: Address): Vec => new Vec(access(simdOpcode(0x02), address)),
  splat: (address: Address): Vec => new Vec(access(simdOpcode(0x09), address)),
  lane: (address: Address, into: Vec, lane: number): Vec =>
    new Vec([access(simdOpcode(0x56), address, into.code), lane]),
};

export function store(address: Address, value: Vec | IntLike): Code {
  return value instanceof Vec
    ? access(simdOpcode(0x0b), address, value.code)
    : access(0x36, address, int(value).code);
}

export function storeFirstLane(address: Address, value: Vec): Code {
  return [access(simdOpcode(0x5a), address, value.code), 0];
}

export const atomic = {
  load: (address: Address): Int => new Int(access([0xfe, 0x10], address)),
  store: (address: Address, value: IntLike): Code => access([0xfe, 0x17], address, int(value).code),
  /** Gives the value from before, as does `compareExchange`. */
  add: (address: Address, value: IntLike): Int => new Int(access([0xfe, 0x1e], address, int(value).code)),
  compareExchange: (address: Address, expected: IntLike, value: IntLike): Int =>
    new Int(access([0xfe, 0x48], address, int(expected).code, int(value).code)),
  /** Sleeps while the word is `expected`, for at most 2 s. Gives `TIMED_OUT` if no one woke it. */
  wait: (address: Address, expected: IntLike, milliseconds: number): Int =>
    new Int(access([0xfe, 0x01], address, int(expected).code, [0x42, signed(milliseconds * 1e6)])),
  wakeAll: (address: Address): Int => new Int(access([0xfe, 0x00], address, int(-1).code)),
};

export const TIMED_OUT = 2;
