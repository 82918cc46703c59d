// A quick check of a target against WebAssembly, on numbers for which every operation has one right result.

import type { FunctionBuilder } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import { IrModule } from '../ir/module.js';
import { f32, type Int, i32, int, type Vec, vec } from '../ir/values.js';
import { allocateMemory } from '../memory/allocate.js';
import type { Target } from './target.js';
import { wasmTarget } from './wasm/target.js';

/** Each operand and each result is one row of this many bytes, which is the widest vector. */
const ROW = 64;
/** The operands come first: two rows of floats, and one of addresses. */
const [A, B, ADDRESSES, RESULTS] = [0, ROW, 2 * ROW, 3 * ROW];
/** More than any target has registers, so that the highest ones and the stack are used. */
const LIVE_VALUES = 36;

export function agreesWithWasm(target: Target): boolean {
  const [found, expected] = [target, wasmTarget()].map(resultsOn);
  return found.every((word, index) => word === expected[index]);
}

function resultsOn(target: Target): Int32Array {
  const module = new IrModule(target.lanes);
  module.export('check', (fn) => {
    const total = fn.let(vec.zero);
    fn.for(0, ROW, 4 * fn.lanes, (column) => {
      const results = everyOperation(fn, column).map((result) => fn.let(result));
      for (const [row, result] of results.entries()) fn.store(at(column, RESULTS + (row + 1) * ROW), result);
      total.set(f32.add(total, load.vector(at(column, A))));
    });
    for (let distance = 1; distance < fn.lanes; distance *= 2)
      total.set(f32.add(total, vec.swap(total, distance)));
    fn.store(at(0, RESULTS), total, 'firstLane');
  });
  const memory = allocateMemory(1, false);
  const [floats, words] = [new Float32Array(memory.buffer), new Int32Array(memory.buffer)];
  for (let lane = 0; lane < ROW / 4; lane++) {
    floats[A / 4 + lane] = (lane * lane + 1) / 4;
    floats[B / 4 + lane] = ((7 * lane) % 16) - 4.75;
    words[ADDRESSES / 4 + lane] = 4 * ((11 * lane) % 32);
  }
  target.compile(module, memory).exports.check();
  return words.subarray(0, (RESULTS + (LIVE_VALUES + 1) * ROW) / 4);
}

function everyOperation(fn: FunctionBuilder, column: Int): Vec[] {
  const inMemory = load.vector(at(column, B));
  const [a, b] = [fn.let(load.vector(at(column, A))), fn.let(inMemory)];
  const results = [
    ...[f32.add, f32.sub, f32.mul, f32.div, f32.min, f32.max].map((operation) => operation(a, inMemory)),
    ...[i32.add, i32.mul, i32.and, i32.xor].map((operation) => operation(a, b)),
    ...[f32.eq, f32.ne, f32.gt].flatMap((compare) => [
      vec.select(compare(f32.min(a, b), a), a, b),
      vec.select(compare(f32.max(a, b), b), b, vec.zero),
      vec.select(compare(f32.max(a, b), b), vec.zero, inMemory),
    ]),
    f32.sqrt(a),
    f32.floor(b),
    f32.fma(a, inMemory, b),
    f32.fromInts(load.bytes(at(column.shr(2), B))),
    i32.shl(a, 3),
    i32.shr(b, 5),
    vec.splat(int(7)),
    load.splat(at(0, B + 4)),
    load.gather(load.vector(at(column, ADDRESSES))),
  ];
  while (results.length < LIVE_VALUES) results.push(f32.mul(a, load.splat(at(0, 4 * (results.length % 32)))));
  return results;
}
