import { MIX_MULTIPLIERS, MIX_SHIFTS } from '../../../core/random.js';
import type { FunctionBuilder } from '../assembler/function.js';
import { type Address, at, load, shifted } from '../assembler/memory.js';
import { f32x4, type Int, i32x4, int, type Vec, v128 } from '../assembler/values.js';
import { type Context, multiplyAdd, times } from './context.js';

/** Neighbouring cells of a row: one 128-bit vector, or two for V8 to join. */
export type Lanes = readonly Vec[];

/** Adding this to a float of modest size rounds it to a whole number, which lands in the low bits. */
const ROUNDER = 1.5 * 2 ** 23;
const ONE_BITS = 0x3f800000;
const HALF_ROOT_TWO_BITS = 0x3f3504f3;
/** ln 2 in two parts. The first has few bits, so that its product with a whole number is exact. */
const LN2_HIGH = 355 / 512;

/** The polynomial of degree 5 that is nearest to e^r for |r| ≤ ln 2 / 2, and exact at 0. It is within 1e-7. */
const EXP_SERIES = [0.008290306, 0.041897975, 0.16667637, 0.4999915, 0.9999997, 1];

/** Arithmetic on `Lanes` in one function. Halves are emitted side by side, which is what V8 can pair up. */
export class LaneMath {
  readonly #context: Context;
  readonly #fn: FunctionBuilder;
  readonly #halves: number;
  readonly #atStart: <T>(generate: () => T) => T;
  readonly #invariants = new Map<number, Lanes>();

  /** Values that never change are loaded where `fn` stands now. */
  constructor(context: Context, fn: FunctionBuilder, lanes: number) {
    this.#context = context;
    this.#fn = fn;
    this.#halves = lanes / 4;
    this.#atStart = fn.bookmark();
  }

  each(make: (half: number) => Vec): Lanes {
    return times(this.#halves, (half) => this.#fn.let(make(half)));
  }

  /** A number among the operands is a float constant. */
  map(operation: (...operands: Vec[]) => Vec, ...operands: (Lanes | number)[]): Lanes {
    const all = operands.map((operand) => (typeof operand === 'number' ? this.float(operand) : operand));
    return this.each((half) => operation(...all.map((operand) => operand[half])));
  }

  multiplyAdd(a: Lanes, b: Lanes | number, c: Lanes | number): Lanes {
    return this.map((x, y, z) => multiplyAdd(this.#context, x, y, z), a, b, c);
  }

  load(address: Address): Lanes {
    return this.each((half) => load.vector(shifted(address, 16 * half)));
  }

  /** Neighbouring bytes, as floats. */
  widen(address: Address): Lanes {
    const words = this.#fn.let(load.bytes(address));
    return this.map(
      f32x4.fromInts,
      this.each((half) => (half ? i32x4.fromHighWords : i32x4.fromLowWords)(words)),
    );
  }

  /** One vector in every half. */
  repeat(vector: Vec): Lanes {
    return new Array(this.#halves).fill(this.#fn.let(vector));
  }

  /** The word at a fixed address, in every lane. V8 builds a literal vector anew each time, so it is loaded. */
  invariant(address: number): Lanes {
    let value = this.#invariants.get(address);
    if (!value) {
      value = this.#atStart(() => this.repeat(load.splat(at(0, address))));
      this.#invariants.set(address, value);
    }
    return value;
  }

  bits(word: number): Lanes {
    return this.invariant(this.#context.arena.word(word));
  }

  float(value: number): Lanes {
    return this.bits(new Int32Array(Float32Array.of(value).buffer)[0]);
  }

  /** e^x = 2^n e^r, with n whole and r small enough for a short series. It underflows straight to 0. */
  exp(x: Lanes): Lanes {
    const bounded = this.map(f32x4.pmin, this.map(f32x4.pmax, x, -88), 89);
    const rounded = this.multiplyAdd(bounded, Math.LOG2E, ROUNDER + 127);
    const n = this.map(f32x4.sub, rounded, ROUNDER + 127);
    const r = this.multiplyAdd(n, LN2_HIGH - Math.LN2, this.multiplyAdd(n, -LN2_HIGH, bounded));
    const series = this.#polynomial(r, EXP_SERIES);
    return this.map((power, value) => f32x4.mul(i32x4.shl(power, int(23)), value), rounded, series);
  }

  /** ln x = n ln 2 + 2 artanh((m - 1) / (m + 1)), where x = 2^n m and m is within √2 of 1. */
  log(x: Lanes): Lanes {
    const centred = this.map(i32x4.add, x, this.bits(ONE_BITS - HALF_ROOT_TWO_BITS));
    const n = this.map(f32x4.sub, this.map(f32x4.fromInts, this.#shr(centred, 23)), 127);
    const m = this.map(
      i32x4.add,
      this.map(v128.and, centred, this.bits(2 ** 23 - 1)),
      this.bits(HALF_ROOT_TWO_BITS),
    );
    const s = this.map(f32x4.div, this.map(f32x4.sub, m, 1), this.map(f32x4.add, m, 1));
    const series = this.#polynomial(this.map(f32x4.mul, s, s), [2 / 9, 2 / 7, 2 / 5, 2 / 3, 2]);
    const finite = this.multiplyAdd(n, Math.LN2, this.map(f32x4.mul, s, series));
    const positive = this.map(v128.select, x, finite, this.map(f32x4.eq, x, Number.POSITIVE_INFINITY));
    const otherwise = this.map(v128.select, Number.NEGATIVE_INFINITY, Number.NaN, this.map(f32x4.eq, x, 0));
    return this.map(v128.select, positive, otherwise, this.map(f32x4.gt, x, 0));
  }

  /** `randomUnit`, given each lane's counter already multiplied by the stride. */
  randomUnit(key: Lanes, spreadCounters: Lanes): Lanes {
    let bits = this.map(v128.xor, spreadCounters, key);
    for (const [round, shift] of MIX_SHIFTS.entries()) {
      bits = this.map(v128.xor, bits, this.#shr(bits, shift));
      if (round < MIX_MULTIPLIERS.length) bits = this.map(i32x4.mul, bits, this.bits(MIX_MULTIPLIERS[round]));
    }
    return this.multiplyAdd(this.map(f32x4.fromInts, this.#shr(bits, 9)), 2 ** -23, 2 ** -24);
  }

  /** The floats at `start` plus each lane's whole number of floats. */
  gather(start: Int, offset: number, indices: Lanes): Lanes {
    const distances = this.map((index) => i32x4.shl(index, int(2)), this.map(f32x4.add, indices, 2 ** 23));
    // The shift drops the float's two top bits; what is left of its exponent is taken off the start.
    const base = this.#fn.let(start.sub(0x4b000000 << 2));
    return this.each((half) => {
      const cell = (lane: number): Address => at(base.add(i32x4.lane(distances[half], lane)), offset);
      return [1, 2, 3].reduce((vector, lane) => load.lane(cell(lane), vector, lane), load.splat(cell(0)));
    });
  }

  /** Horner's rule, highest power first. */
  #polynomial(x: Lanes, [highest, ...rest]: readonly number[]): Lanes {
    return rest.reduce((sum, coefficient) => this.multiplyAdd(sum, x, coefficient), this.float(highest));
  }

  #shr(x: Lanes, count: number): Lanes {
    return this.map((vector) => i32x4.shr(vector, int(count)), x);
  }
}

/** Combines all lanes. The result is in each of four. */
export function acrossLanes(
  fn: FunctionBuilder,
  halves: readonly Vec[],
  combine: (a: Vec, b: Vec) => Vec,
): Vec {
  const four = fn.let(halves.reduce((a, b) => combine(a, b)));
  const two = fn.let(combine(four, i32x4.shuffle(four, four, [2, 3, 0, 1])));
  return combine(two, i32x4.shuffle(two, two, [1, 0, 3, 2]));
}

/** The same sums, by way of `spare`. V8 pairs up only what ends in neighbouring stores. */
export function throughMemory(fn: FunctionBuilder, sums: readonly Lanes[], spare: Int): readonly Lanes[] {
  if (sums[0]?.length !== 2) return sums;
  fn.storeVectors(at(spare), sums.flat());
  return sums.map((lanes, sum) => lanes.map((_, half) => load.vector(at(spare, 32 * sum + 16 * half))));
}
