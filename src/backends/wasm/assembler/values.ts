import { bytes, type Code, signed, unsigned } from './encoding.js';

export const I32 = bytes(0x7f);
export const I64 = bytes(0x7e);
export const V128 = bytes(0x7b);

export type IntLike = Int | number;

/** A 32-bit integer expression. It is evaluated wherever it is used; a local keeps a result. */
export class Int {
  readonly code: Code;

  constructor(code: Code) {
    this.code = code;
  }

  add(other: IntLike): Int {
    return other === 0 ? this : this.#with(other, 0x6a);
  }

  sub(other: IntLike): Int {
    return this.#with(other, 0x6b);
  }

  mul(other: IntLike): Int {
    return this.#with(other, 0x6c);
  }

  div(other: IntLike): Int {
    return this.#with(other, 0x6e);
  }

  rem(other: IntLike): Int {
    return this.#with(other, 0x70);
  }

  and(other: IntLike): Int {
    return this.#with(other, 0x71);
  }

  equals(other: IntLike): Int {
    return this.#with(other, 0x46);
  }

  differs(other: IntLike): Int {
    return this.#with(other, 0x47);
  }

  /** Unsigned, as are `div` and `rem`: addresses use all 32 bits. */
  below(other: IntLike): Int {
    return this.#with(other, 0x49);
  }

  min(other: IntLike): Int {
    return new Int(this.code + codeOf(other) + this.below(other).code + bytes(0x1b));
  }

  shr(bits: number): Int {
    return this.#with(bits, 0x76);
  }

  #with(other: IntLike, opcode: number): Int {
    return new Int(this.code + codeOf(other) + bytes(opcode));
  }
}

export function int(value: IntLike): Int {
  return typeof value === 'number' ? new Int(codeOf(value)) : value;
}

export function codeOf(value: Vec | Bits | IntLike): Code {
  return typeof value === 'number' ? bytes(0x41) + signed(value) : value.code;
}

const ONE_64 = bytes(0x42, 1);

/** A 64-bit expression, as a set of bits. */
export class Bits {
  readonly code: Code;

  constructor(code: Code) {
    this.code = code;
  }

  get hasAny(): Int {
    return new Int(this.code + bytes(0x42, 0, 0x52));
  }

  /** The position of the lowest bit that is set. */
  get first(): Int {
    return new Int(this.code + bytes(0x7a, 0xa7));
  }

  /** x & (x - 1) */
  get withoutFirst(): Bits {
    return new Bits(this.code + this.code + ONE_64 + bytes(0x7d, 0x83));
  }

  /** x & ((1 << count) - 1), for a `count` below 64. */
  lowest(count: Int): Bits {
    return new Bits(this.code + ONE_64 + count.code + bytes(0xad, 0x86) + ONE_64 + bytes(0x7d, 0x83));
  }
}

/** A 128-bit vector expression. */
export class Vec {
  /** Keeps the type checker from taking an `Int` for a vector. */
  declare readonly lanes: 4;
  readonly code: Code;

  constructor(code: Code) {
    this.code = code;
  }
}

export function simdOpcode(opcode: number): Code {
  return bytes(0xfd) + unsigned(opcode);
}

function vectorOp(opcode: number): (...operands: (Vec | Int)[]) => Vec {
  const instruction = simdOpcode(opcode);
  return (a, b, c) => new Vec(a.code + (b?.code ?? '') + (c?.code ?? '') + instruction);
}

/** `source` gives each byte's place among the 32 of `a` and `b`. */
function shuffle(a: Vec, b: Vec, source: (byte: number) => number): Vec {
  return new Vec(
    a.code + b.code + simdOpcode(0x0d) + bytes(...Array.from({ length: 16 }, (_, at) => source(at))),
  );
}

export const f32x4 = {
  eq: vectorOp(0x41),
  ne: vectorOp(0x42),
  gt: vectorOp(0x44),
  floor: vectorOp(0x68),

  sqrt: vectorOp(0xe3),
  add: vectorOp(0xe4),
  sub: vectorOp(0xe5),
  mul: vectorOp(0xe6),
  div: vectorOp(0xe7),
  /** One instruction on x64. Like `pmax`, it keeps a NaN only in its first operand. */
  pmin: vectorOp(0xea),
  pmax: vectorOp(0xeb),
  fromInts: vectorOp(0xfa),
  /** a · b + c, from relaxed SIMD. */
  madd: vectorOp(0x105),
};

export const i32x4 = {
  splat: vectorOp(0x11),
  eq: vectorOp(0x37),
  shl: vectorOp(0xab),
  shr: vectorOp(0xad),
  add: vectorOp(0xae),

  mul: vectorOp(0xb5),
  fromLowWords: vectorOp(0xa9),
  fromHighWords: vectorOp(0xaa),

  lane: (vector: Vec, lane: number): Int => new Int(vector.code + simdOpcode(0x1b) + bytes(lane)),
  /** Picks lanes 0 to 3 from `a`, and 4 to 7 from `b`. */
  shuffle: (a: Vec, b: Vec, lanes: readonly number[]): Vec =>
    shuffle(a, b, (byte) => lanes[byte >> 2] * 4 + (byte & 3)),
};

export const i64x2 = { eq: vectorOp(0xd6) };

export const i8x16 = {
  eq: vectorOp(0x23),

  /** The 16-bit lanes of two vectors, clamped to bytes. */
  narrow: vectorOp(0x65),

  /** The sign bit of each lane. */
  bitmask: (vector: Vec): Int => new Int(vector.code + simdOpcode(0x64)),
};

export const v128 = {
  zero: new Vec(simdOpcode(0x0c) + bytes(0).repeat(16)),
  and: vectorOp(0x4e),
  andNot: vectorOp(0x4f),

  xor: vectorOp(0x51),
  /** Bits of the first operand where the third has ones, else of the second. */
  select: vectorOp(0x52),
  /** Cells of `size` bytes from `a` and `b` by turns, from their low (0) or high (1) halves. */
  interleave: (a: Vec, b: Vec, size: number, half: number): Vec =>
    shuffle(a, b, (byte) => 8 * half + (byte & size ? 16 : 0) + ((byte >> 1) & -size) + (byte % size)),
};
