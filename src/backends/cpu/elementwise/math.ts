import { MIX_MULTIPLIERS, MIX_SHIFTS } from '../../../core/random.js';
import type { FunctionBuilder } from '../ir/function.js';
import { type Address, at, load } from '../ir/memory.js';
import { f32, i32, type Mask, type Vec, vec } from '../ir/values.js';
import type { Arena } from '../memory/arena.js';

/** A number stands for that float in every lane. */
type VecLike = Vec | number;

/** Adding this to a float of modest size rounds it to a whole number, which lands in the low bits. */
const ROUNDER = 1.5 * 2 ** 23;
const ONE_BITS = 0x3f800000;
const HALF_ROOT_TWO_BITS = 0x3f3504f3;
/** ln 2 in two parts. The first has few bits, so that its product with a whole number is exact. */
const LN2_HIGH = 355 / 512;

/** The polynomial of degree 5 that is nearest to e^r for |r| ≤ ln 2 / 2, and exact at 0. It is within 1e-7. */
const EXP_SERIES = [0.008290306, 0.041897975, 0.16667637, 0.4999915, 0.9999997, 1];

/** Arithmetic on the vectors of one function. Each result is evaluated once, into a local. */
export class VectorMath {
  readonly #arena: Arena;
  readonly #fn: FunctionBuilder;
  readonly #atStart: <T>(generate: () => T) => T;
  readonly #invariants = new Map<number, Vec>();

  /** Values that never change are loaded where `fn` stands now. */
  constructor(arena: Arena, fn: FunctionBuilder) {
    this.#arena = arena;
    this.#fn = fn;
    this.#atStart = fn.bookmark();
  }

  map(operation: (...operands: Vec[]) => Vec, ...operands: VecLike[]): Vec {
    return this.#fn.let(operation(...operands.map((operand) => this.#vector(operand))));
  }

  select(mask: Mask, then: VecLike, otherwise: VecLike): Vec {
    const [a, b] = [then, otherwise].map((side) => (side === 0 ? vec.zero : this.#vector(side)));
    return this.#fn.let(vec.select(mask, a, b));
  }

  /** The word at a fixed address, in every lane. */
  invariant(address: number): Vec {
    let value = this.#invariants.get(address);
    if (!value) {
      value = this.#atStart(() => this.#fn.let(load.splat(at(0, address))));
      this.#invariants.set(address, value);
    }
    return value;
  }

  bits(word: number): Vec {
    return this.invariant(this.#arena.word(word));
  }

  float(value: number): Vec {
    return this.bits(new Int32Array(Float32Array.of(value).buffer)[0]);
  }

  /** The first `count` lanes of `value`, and `padding` in any others. */
  padded(value: Vec, count: number, padding: number): Vec {
    const { lanes } = this.#fn;
    if (count >= lanes) return value;
    const table = this.#arena.constant(`mask ${count} of ${lanes}`, () =>
      new Int32Array(lanes).fill(-1, 0, count),
    );
    const mask = load.vector(at(0, table));
    if (padding === 0) return i32.and(value, mask);
    return i32.xor(i32.and(i32.xor(value, this.float(padding)), mask), this.float(padding));
  }

  /** e^x = 2^n e^r, with n whole and r small enough for a short series. It underflows straight to 0. */
  exp(x: Vec): Vec {
    const bounded = this.map(f32.min, this.map(f32.max, x, -88), 89);
    const rounded = this.map(f32.fma, bounded, Math.LOG2E, ROUNDER + 127);
    const n = this.map(f32.sub, rounded, ROUNDER + 127);
    const r = this.map(f32.fma, n, LN2_HIGH - Math.LN2, this.map(f32.fma, n, -LN2_HIGH, bounded));
    return this.map(f32.mul, i32.shl(rounded, 23), this.#polynomial(r, EXP_SERIES));
  }

  /** ln x = n ln 2 + 2 artanh((m - 1) / (m + 1)), where x = 2^n m and m is within √2 of 1. */
  log(x: Vec): Vec {
    const centred = this.map(i32.add, x, this.bits(ONE_BITS - HALF_ROOT_TWO_BITS));
    const n = this.map(f32.sub, f32.fromInts(i32.shr(centred, 23)), 127);
    const m = this.map(i32.add, i32.and(centred, this.bits(2 ** 23 - 1)), this.bits(HALF_ROOT_TWO_BITS));
    const s = this.map(f32.div, this.map(f32.sub, m, 1), this.map(f32.add, m, 1));
    const series = this.#polynomial(this.map(f32.mul, s, s), [2 / 9, 2 / 7, 2 / 5, 2 / 3, 2]);
    const finite = this.map(f32.fma, n, Math.LN2, f32.mul(s, series));
    const [zero, infinity] = [this.float(0), this.float(Number.POSITIVE_INFINITY)];
    const positive = this.select(f32.eq(x, infinity), x, finite);
    const otherwise = this.select(f32.eq(x, zero), Number.NEGATIVE_INFINITY, Number.NaN);
    return this.select(f32.gt(x, zero), positive, otherwise);
  }

  /** `randomUnit`, given each lane's counter already multiplied by the stride. */
  randomUnit(key: Vec, spreadCounters: Vec): Vec {
    let bits = this.map(i32.xor, spreadCounters, key);
    for (const [round, shift] of MIX_SHIFTS.entries()) {
      bits = this.map(i32.xor, bits, i32.shr(bits, shift));
      if (round < MIX_MULTIPLIERS.length) bits = this.map(i32.mul, bits, this.bits(MIX_MULTIPLIERS[round]));
    }
    return this.map(f32.fma, f32.fromInts(i32.shr(bits, 9)), 2 ** -23, 2 ** -24);
  }

  /** The floats of the row at `start` that each lane names by a whole number. */
  gather({ base, offset }: Address, indices: Vec): Vec {
    const distances = i32.shl(this.map(f32.add, indices, 2 ** 23), 2);
    // The shift drops the float's two top bits; what is left of its exponent is taken off the start.
    const start = vec.splat(base.add(offset - (0x4b000000 << 2)));
    return this.#fn.let(load.gather(this.map(i32.add, distances, start)));
  }

  /** Horner's rule, highest power first. */
  #polynomial(x: Vec, [highest, ...rest]: readonly number[]): Vec {
    return rest.reduce((sum, coefficient) => this.map(f32.fma, sum, x, coefficient), this.float(highest));
  }

  #vector(operand: VecLike): Vec {
    return typeof operand === 'number' ? this.float(operand) : operand;
  }
}

/** Combines all lanes. The result is in each. */
export function acrossLanes(fn: FunctionBuilder, vector: Vec, combine: (a: Vec, b: Vec) => Vec): Vec {
  let result = vector;
  for (let distance = fn.lanes / 2; distance >= 1; distance /= 2)
    result = fn.let(combine(result, vec.swap(result, distance)));
  return result;
}
