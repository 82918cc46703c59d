import { Bits, Int, type IntLike, int, type LoadOp, type Value, Vec } from './values.js';

/** A place in the arena: a computed part, and a constant part that is never negative. */
export interface Address {
  readonly base: Int;
  readonly offset: number;
}

export function at(base: IntLike, offset = 0): Address {
  return { base: int(base), offset };
}

export function shifted({ base, offset }: Address, bytes: number): Address {
  return { base, offset: offset + bytes };
}

/** The cells that `load.nonZeros` tests at once. */
export const CELLS_TESTED = 32;

function reader<T extends Value>(
  Type: new (op: LoadOp, operands: Value[], immediates: number[]) => T,
  op: LoadOp,
): (address: Address, ...details: number[]) => T {
  return ({ base, offset }, ...details) => new Type(op, [base], [offset, ...details]);
}

export const load = {
  int: reader(Int, 'load.int'),
  byte: reader(Int, 'load.byte'),
  bits: reader(Bits, 'load.bits'),
  vector: reader(Vec, 'load.vector'),
  /** One word, in every lane. */
  splat: reader(Vec, 'load.splat'),
  /** Neighbouring bytes, each widened to a lane. */
  bytes: reader(Vec, 'load.bytes'),
  /** A vector of at most two parts, which lie `stride` bytes apart. */
  parts: (address: Address, stride: number): Vec => reader(Vec, 'load.parts')(address, stride),
  /** A bit for each cell that is not zero. A cell is a float, a byte, or a byte for each lane of the target. It needs at most 8 lanes. */
  nonZeros: (address: Address, cellBytes: number, isFloat: boolean): Int =>
    reader(Int, 'load.nonZeros')(address, cellBytes, Number(isFloat)),
  /** The word at the address in each lane. */
  gather: (addresses: Vec): Vec => new Vec('gather', [addresses]),
};

export const atomic = {
  load: reader(Int, 'atomic.load'),
  /** Gives the value from before. */
  compareExchange: ({ base, offset }: Address, expected: Int, value: Int): Int =>
    new Int('atomic.compareExchange', [base, expected, value], [offset]),
};
