import { bytes, type Code, signed, unsigned } from './encoding.js';

export const I32 = bytes(0x7f);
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

  /** Unsigned, as are `atMost`, `div` and `rem`: addresses use all 32 bits. */
  below(other: IntLike): Int {
    return this.#with(other, 0x49);
  }

  atMost(other: IntLike): Int {
    return this.#with(other, 0x4d);
  }

  min(other: IntLike): Int {
    return new Int(this.code + codeOf(other) + this.below(other).code + bytes(0x1b));
  }

  shr(bits: number): Int {
    return this.#with(bits, 0x76);
  }

  countOnes(): Int {
    return new Int(this.code + bytes(0x69));
  }

  #with(other: IntLike, opcode: number): Int {
    return new Int(this.code + codeOf(other) + bytes(opcode));
  }
}

export function int(value: IntLike): Int {
  return typeof value === 'number' ? new Int(codeOf(value)) : value;
}

export function codeOf(value: Vec | IntLike): Code {
  return typeof value === 'number' ? bytes(0x41) + signed(value) : value.code;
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
  shl: vectorOp(0xab),
  shr: vectorOp(0xad),
  add: vectorOp(0xae),
  sub: vectorOp(0xb1),
  mul: vectorOp(0xb5),
  fromLowWords: vectorOp(0xa9),
  fromHighWords: vectorOp(0xaa),
  /** The sign bit of each lane. */
  bitmask: (vector: Vec): Int => new Int(vector.code + simdOpcode(0xa4)),
  lane: (vector: Vec, lane: number): Int => new Int(vector.code + simdOpcode(0x1b) + bytes(lane)),
  /** Picks lanes 0 to 3 from `a`, and 4 to 7 from `b`. */
  shuffle: (a: Vec, b: Vec, lanes: readonly number[]): Vec =>
    new Vec(
      a.code +
        b.code +
        simdOpcode(0x0d) +
        bytes(...lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => lane * 4 + byte))),
    ),
};

export const v128 = {
  zero: new Vec(simdOpcode(0x0c) + bytes(0).repeat(16)),
  and: vectorOp(0x4e),
  andNot: vectorOp(0x4f),
  or: vectorOp(0x50),
  xor: vectorOp(0x51),
  /** Bits of the first operand where the third has ones, else of the second. */
  select: vectorOp(0x52),
  swizzle: vectorOp(0x0e),
  relaxedSwizzle: vectorOp(0x100),
};
