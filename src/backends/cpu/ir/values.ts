// The expressions of the intermediate representation (IR). An expression is a tree, and is evaluated wherever it
// is used. A local keeps a result.

export type ValueType = 'int' | 'bits' | 'vector' | 'mask';

/** Operations that need no more than their operands. */
export type IntOp = 'add' | 'sub' | 'mul' | 'div' | 'rem' | 'and' | 'min' | 'shr' | IntComparison;
export type IntComparison = 'equals' | 'differs' | 'below';
export type BitsOp = 'hasAny' | 'first' | 'withoutFirst' | 'lowest';
export type MaskOp = 'f32.eq' | 'f32.ne' | 'f32.gt';
export type LaneOp =
  | `f32.${'add' | 'sub' | 'mul' | 'div' | 'min' | 'max' | 'sqrt' | 'floor' | 'fma' | 'fromInts'}`
  | `i32.${'add' | 'mul' | 'shl' | 'shr' | 'and' | 'xor'}`;
export type VectorOp = 'zero' | 'splat' | 'select' | 'swap' | 'interleave' | 'gather';
/** The first operand of each is an address, and its first immediate is an offset from there. */
export type LoadOp =
  | `load.${'int' | 'byte' | 'bits' | 'vector' | 'splat' | 'bytes' | 'parts' | 'nonZeros'}`
  | `atomic.${'load' | 'compareExchange'}`;
export type Op = 'constant' | 'local' | IntOp | BitsOp | MaskOp | LaneOp | VectorOp | LoadOp;

const NONE: readonly never[] = [];

export abstract class Value {
  abstract readonly type: ValueType;
  readonly op: Op;
  readonly operands: readonly Value[];
  /** What is fixed as the code is generated: a constant's value, a local's number, an offset. */
  readonly immediates: readonly number[];

  constructor(op: Op, operands: readonly Value[] = NONE, immediates: readonly number[] = NONE) {
    this.op = op;
    this.operands = operands;
    this.immediates = immediates;
  }
}

export type IntLike = Int | number;

/** An unsigned 32-bit integer. Addresses are of this type, so no kernel can name a byte beyond 4 GiB. */
export class Int extends Value {
  readonly type = 'int';

  add(other: IntLike): Int {
    if (other === 0 || isZero(other)) return this;
    return isZero(this) ? int(other) : this.#with('add', other);
  }

  sub(other: IntLike): Int {
    return this.#with('sub', other);
  }

  mul(other: IntLike): Int {
    return other === 1 || isZero(this) ? this : this.#with('mul', other);
  }

  div(other: IntLike): Int {
    return other === 1 ? this : this.#with('div', other);
  }

  rem(other: IntLike): Int {
    return this.#with('rem', other);
  }

  and(other: IntLike): Int {
    return this.#with('and', other);
  }

  min(other: IntLike): Int {
    return this.#with('min', other);
  }

  shr(bits: number): Int {
    return isZero(this) ? this : this.#with('shr', bits);
  }

  /** Like the other comparisons, it gives 1 or 0. */
  equals(other: IntLike): Int {
    return this.#with('equals', other);
  }

  differs(other: IntLike): Int {
    return this.#with('differs', other);
  }

  below(other: IntLike): Int {
    return this.#with('below', other);
  }

  #with(op: IntOp, other: IntLike): Int {
    return new Int(op, [this, int(other)]);
  }
}

function isZero(value: IntLike): boolean {
  return typeof value !== 'number' && value.op === 'constant' && value.immediates[0] === 0;
}

export function int(value: IntLike): Int {
  return typeof value === 'number' ? new Int('constant', NONE, [value >>> 0]) : value;
}

/** A set of 64 bits. */
export class Bits extends Value {
  readonly type = 'bits';

  get hasAny(): Int {
    return new Int('hasAny', [this]);
  }

  /** The position of the lowest bit that is set. */
  get first(): Int {
    return new Int('first', [this]);
  }

  get withoutFirst(): Bits {
    return new Bits('withoutFirst', [this]);
  }

  /** Only the lowest `count` bits, for a `count` below 64. */
  lowest(count: Int): Bits {
    return new Bits('lowest', [this, count]);
  }
}

/** As many 32-bit lanes as its function has. */
export class Vec extends Value {
  readonly type = 'vector';
}

/** A truth value for each lane. Only `select` takes one, so a target can keep it wherever it likes. */
export class Mask extends Value {
  readonly type = 'mask';
}

function lanewise(op: LaneOp): (...operands: Vec[]) => Vec {
  return (...operands) => new Vec(op, operands);
}

function comparison(op: MaskOp): (a: Vec, b: Vec) => Mask {
  return (a, b) => new Mask(op, [a, b]);
}

export const f32 = {
  eq: comparison('f32.eq'),
  ne: comparison('f32.ne'),
  gt: comparison('f32.gt'),
  add: lanewise('f32.add'),
  sub: lanewise('f32.sub'),
  mul: lanewise('f32.mul'),
  div: lanewise('f32.div'),
  /** Like `max`, it gives its first operand if either is NaN. */
  min: lanewise('f32.min'),
  max: lanewise('f32.max'),
  sqrt: lanewise('f32.sqrt'),
  floor: lanewise('f32.floor'),
  /** a · b + c. It is rounded once on a target with FMA, and twice on any other. */
  fma: lanewise('f32.fma'),
  fromInts: lanewise('f32.fromInts'),
};

export const i32 = {
  add: lanewise('i32.add'),
  mul: lanewise('i32.mul'),
  and: lanewise('i32.and'),
  xor: lanewise('i32.xor'),
  shl: (vector: Vec, bits: number): Vec => new Vec('i32.shl', [vector], [bits]),
  shr: (vector: Vec, bits: number): Vec => new Vec('i32.shr', [vector], [bits]),
};

/** Every target divides a vector into parts of this many bytes, and moves cells most cheaply within one. */
export const PART_BYTES = 16;

export const vec = {
  zero: new Vec('zero'),
  splat: (value: Int): Vec => new Vec('splat', [value]),
  select: (mask: Mask, then: Vec, otherwise: Vec): Vec => new Vec('select', [then, otherwise, mask]),
  /** Each lane changes places with the one `distance` away, which is a power of two. */
  swap: (vector: Vec, distance: number): Vec => new Vec('swap', [vector], [distance]),
  /** Within each part: cells of 1, 4 or 8 bytes from `a` and `b` by turns, from their low (0) or high (1) halves. */
  interleave: (a: Vec, b: Vec, cellBytes: number, half: number): Vec =>
    new Vec('interleave', [a, b], [cellBytes, half]),
};
