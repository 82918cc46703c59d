import { COUNTER_STRIDE } from '../../../core/random.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Context, InputSource } from '../context.js';
import { inputRowStart, ROWS_AHEAD } from '../input/rows.js';
import type { FunctionBuilder } from '../ir/function.js';
import { type Address, at, load, shifted } from '../ir/memory.js';
import { f32, type Int, type IntLike, i32, int, type Vec, vec } from '../ir/values.js';
import { times } from '../loops.js';
import { columnOffset, FLOAT } from '../memory/arena.js';
import type { CellSources } from './cells.js';
import { shiftedCells, tableRow } from './indexing.js';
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

  /** Where this row of a buffer starts. */
  start(buffer: Tensor): Address {
    const { address, rowBytes } = this.#context.layoutOf(buffer);
    if (buffer.rows === 1) return at(0, address);
    return at(
      this.#hoist(rowBytes, () => this.#fn.let(this.#row.mul(rowBytes))),
      address,
    );
  }

  /** One vector of cells. Columns are given in bytes, here and below. */
  cells(column: IntLike): CellSources & { address(buffer: Tensor): Address } {
    // Buffers of one layout share the computed part of their addresses.
    const bases = new Map<string, Int>();
    const address = (buffer: Tensor): Address => {
      const [layout, start] = [this.#context.layoutOf(buffer), this.start(buffer)];
      if (typeof column === 'number') return shifted(start, columnOffset(layout, column));
      const key = `${buffer.rows === 1 || layout.rowBytes} ${layout.panelBytes}`;
      if (!bases.has(key)) bases.set(key, this.#fn.let(start.base.add(columnOffset(layout, column))));
      return at(bases.get(key) as Int, start.offset);
    };
    return {
      address,
      load: (value) => this.#load(value, column, address),
      random: (value) => this.#random(value, column),
      take: (matrix, indices) => this.#math.gather(this.start(matrix), indices),
      shifted: (value) =>
        this.#fn.let(shiftedCells(this.#context, this.#fn, value, this.start(value.operands[0]), column)),
      gather: (value) => {
        const [table, indices] = value.operands;
        const layout = this.#context.layoutOf(table);
        const start = this.#hoist(`row of ${layout.address} at ${this.start(indices).offset}`, () =>
          this.#fn.let(tableRow(this.start(indices), table.rows).mul(layout.rowBytes)),
        );
        return this.#fn.let(load.vector(at(start.add(columnOffset(layout, int(column))), layout.address)));
      },
    };
  }

  #load(value: Tensor, column: IntLike, addressOf: (buffer: Tensor) => Address): Vec {
    const fn = this.#fn;
    const uniform = this.#context.scalars.get(value);
    if (uniform !== undefined && value.node.op !== 'random') return this.#math.invariant(uniform);
    const input = this.#context.inputs.get(value);
    if (value.columns === 1) {
      const splat = (): Vec =>
        fn.let(load.splat(input ? at(this.#inputStart(value, input)) : this.start(value)));
      return this.#hoist(value, splat);
    }
    if (!input) return fn.let(load.vector(addressOf(value)));
    const isFloat = input.bytesPerValue === FLOAT;
    const cell = (rowsAhead: number): Address =>
      at(this.#inputStart(value, input, rowsAhead).add(isFloat ? column : int(column).shr(2)));
    if (this.#context.hints) fn.prefetch(cell(ROWS_AHEAD));
    return fn.let(isFloat ? load.vector(cell(0)) : f32.fromInts(load.bytes(cell(0))));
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

  #inputStart(value: Tensor, input: InputSource, rowsAhead = 0): Int {
    return this.#hoist(`${input.pointer} ${rowsAhead}`, () =>
      this.#fn.let(inputRowStart(this.#context, value, input, this.#row.add(rowsAhead))),
    );
  }

  #hoist<T>(key: unknown, generate: () => T): T {
    if (!this.#hoisted.has(key)) this.#hoisted.set(key, this.#atRowStart(generate));
    return this.#hoisted.get(key) as T;
  }
}
