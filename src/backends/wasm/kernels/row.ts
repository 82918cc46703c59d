import { COUNTER_STRIDE } from '../../../core/random.js';
import type { Tensor } from '../../../graph/tensor.js';
import { columnOffset, FLOAT, type Layout, roundUp } from '../arena.js';
import type { FunctionBuilder } from '../assembler/function.js';
import { type Address, at, load } from '../assembler/memory.js';
import { type Int, type IntLike, i32x4, int } from '../assembler/values.js';
import type { CellSources } from './cells.js';
import { type Context, type InputSource, times } from './context.js';
import type { LaneMath, Lanes } from './lanes.js';

/** Where the batch's `row` of an input lies. */
export function inputRowStart(context: Context, input: Tensor, source: InputSource, row: Int): Int {
  const sourceRow = load.int(at(row.mul(4), context.order));
  return sourceRow.mul(input.columns * source.bytesPerValue).add(load.int(at(0, source.pointer)));
}

/** Addresses and loads within one row of a kernel. What holds for the whole row is worked out once, ahead. */
export class Row {
  readonly #context: Context;
  readonly #fn: FunctionBuilder;
  readonly #math: LaneMath;
  readonly #row: Int;
  readonly #atRowStart: <T>(generate: () => T) => T;
  readonly #hoisted = new Map<unknown, unknown>();

  constructor(context: Context, fn: FunctionBuilder, math: LaneMath, row: Int) {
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
      take: (matrix, indices) => {
        const { base, offset } = this.address(matrix, 0);
        return this.#math.gather(int(base), offset, indices);
      },
    };
  }

  /** All ones in the lanes that lie within `columns`. */
  mask(columns: number, column: IntLike): Lanes {
    const table = (): Int32Array =>
      new Int32Array(roundUp(columns, this.#context.lanes)).fill(-1, 0, columns);
    return this.#math.load(at(column, this.#context.arena.constant(`mask ${columns}`, table)));
  }

  #load(value: Tensor, column: IntLike): Lanes {
    const math = this.#math;
    const uniform = this.#context.scalars.get(value);
    if (uniform !== undefined && value.node.op !== 'random') return math.invariant(uniform);
    const input = this.#context.inputs.get(value);
    if (value.columns === 1) {
      const address = input ? at(this.#inputStart(value, input)) : this.address(value, 0);
      return this.#hoist(value, () => math.repeat(load.splat(address)));
    }
    if (!input) return math.load(this.address(value, column));
    const start = this.#inputStart(value, input);
    if (input.bytesPerValue === FLOAT) return math.load(at(this.#fn.let(start.add(column))));
    return math.widen(at(start.add(int(column).shr(2))));
  }

  #random(value: Tensor, column: IntLike): Lanes {
    const { arena, scalars } = this.#context;
    const math = this.#math;
    const laneSteps = (): Int32Array =>
      Int32Array.from(times(8, (lane) => Math.imul(lane + 1, COUNTER_STRIDE)));
    const first = this.#row.mul(value.columns).add(int(column).shr(2)).mul(COUNTER_STRIDE);
    const steps = math.load(at(0, arena.constant('lane counters', laneSteps)));
    const counters = math.map(i32x4.add, math.repeat(i32x4.splat(first)), steps);
    return math.randomUnit(math.invariant(scalars.get(value) as number), counters);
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
