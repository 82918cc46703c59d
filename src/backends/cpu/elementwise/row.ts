import { COUNTER_STRIDE } from '../../../core/random.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Context, InputSource } from '../context.js';
import { inputRowStart } from '../input/rows.js';
import type { FunctionBuilder } from '../ir/function.js';
import { type Address, at, load } from '../ir/memory.js';
import { f32, type Int, type IntLike, i32, int, type Vec, vec } from '../ir/values.js';
import { times } from '../loops.js';
import { columnOffset, FLOAT, type Layout, roundUp } from '../memory/arena.js';
import type { CellSources } from './cells.js';
import type { VectorMath } from './math.js';

/** Addresses and loads within one row of a kernel. What holds for the whole row is worked out once, ahead. */
export class Row {
  readonly #context: Context;
  readonly #fn: FunctionBuilder;
  readonly #math: VectorMath;
  readonly #row: Int;
  readonly #atRowStart: <T>(generate: () => T) => T;
  readonly #hoisted = new Map<unknown, unknown>();

  constructor(context: Context, fn: FunctionBuilder, math: VectorMath, row: Int) {
    this.#context = context;
    this.#fn = fn;
    this.#math = math;
    this.#row = row;
    this.#atRowStart = fn.bookmark();
  }

  /** Columns are given in bytes, here and below. */
  address(buffer: Tensor, column: IntLike): Address {
    const layout = this.#context.layoutOf(buffer);
    const start = buffer.rows === 1 ? int(0) : this.#startIn(layout);
    if (typeof column === 'number') return at(start, layout.address + columnOffset(layout, column));
    return at(this.#fn.let(start.add(columnOffset(layout, column))), layout.address);
  }

  sources(column: IntLike): CellSources {
    return {
      load: (value) => this.#load(value, column),
      random: (value) => this.#random(value, column),
      take: (matrix, indices) => this.#math.gather(this.address(matrix, 0), indices),
    };
  }

  /** All ones in the lanes that lie within `columns`. */
  mask(columns: number, column: IntLike): Vec {
    const { arena, lanes } = this.#context;
    const table = (): Int32Array => new Int32Array(roundUp(columns, lanes)).fill(-1, 0, columns);
    return this.#fn.let(load.vector(at(column, arena.constant(`mask ${columns}`, table))));
  }

  #load(value: Tensor, column: IntLike): Vec {
    const fn = this.#fn;
    const uniform = this.#context.scalars.get(value);
    if (uniform !== undefined && value.node.op !== 'random') return this.#math.invariant(uniform);
    const input = this.#context.inputs.get(value);
    if (value.columns === 1) {
      const address = input ? at(this.#inputStart(value, input)) : this.address(value, 0);
      return this.#hoist(value, () => fn.let(load.splat(address)));
    }
    if (!input) return fn.let(load.vector(this.address(value, column)));
    const start = this.#inputStart(value, input);
    if (input.bytesPerValue === FLOAT) return fn.let(load.vector(at(start.add(column))));
    return fn.let(f32.fromInts(load.bytes(at(start.add(int(column).shr(2))))));
  }

  #random(value: Tensor, column: IntLike): Vec {
    const { arena, scalars, lanes } = this.#context;
    const laneSteps = (): Int32Array =>
      Int32Array.from(times(lanes, (lane) => Math.imul(lane + 1, COUNTER_STRIDE)));
    const first = this.#row.mul(value.columns).add(int(column).shr(2)).mul(COUNTER_STRIDE);
    const counters = i32.add(
      vec.splat(first),
      load.vector(at(0, arena.constant('lane counters', laneSteps))),
    );
    return this.#math.randomUnit(this.#math.invariant(scalars.get(value) as number), counters);
  }

  #startIn({ rowBytes }: Layout): Int {
    return this.#hoist(rowBytes, () => this.#fn.let(this.#row.mul(rowBytes)));
  }

  #inputStart(value: Tensor, input: InputSource): Int {
    return this.#hoist(input, () => this.#fn.let(inputRowStart(this.#context, value, input, this.#row)));
  }

  #hoist<T>(key: unknown, generate: () => T): T {
    if (!this.#hoisted.has(key)) this.#hoisted.set(key, this.#atRowStart(generate));
    return this.#hoisted.get(key) as T;
  }
}
