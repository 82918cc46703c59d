import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import { FLOAT, PANEL_BYTES, roundUp } from '../arena.js';
import type { Callable, FunctionBuilder, Local } from '../assembler/function.js';
import { at, storeFirstLane } from '../assembler/memory.js';
import { f32x4, type IntLike, type Vec, v128 } from '../assembler/values.js';
import { cellEmitter } from './cells.js';
import { type Context, times } from './context.js';
import { acrossLanes, LaneMath, throughMemory } from './lanes.js';
import { Row } from './row.js';

/** Rows of this many vectors or fewer are emitted straight, as a loop would cost more than its body. */
const MAX_UNROLLED = 4;

interface Accumulator {
  readonly reduction: Tensor;
  readonly identity: number;
  readonly combine: (a: Vec, b: Vec) => Vec;
  readonly totals: readonly Local<Vec>[];
}

/**
 * A kernel's elementwise part, as `(firstRow, endRow, firstColumn, endColumn, block)` with columns in bytes.
 * `block` holds that part of the kernel's product, or else is room to spare. Reductions need whole rows.
 */
export function mapFunction(context: Context, kernel: Kernel, name: string): Callable {
  const { columns } = kernel.shape;
  const lanes = columns <= 4 ? 4 : context.lanes;
  const step = lanes * FLOAT;
  const vectors = Math.ceil(columns / lanes);

  return context.module.define(name, (fn, firstRow, endRow, firstColumn, endColumn, block) => {
    const math = new LaneMath(context, fn, lanes);
    const spare = fn.let(block);
    block.set(block.sub(firstColumn));
    fn.for(firstRow, endRow, 1, (rowNumber) => {
      const row = new Row(context, fn, math, rowNumber);
      const accumulators = kernel.reductions.map((reduction) => accumulator(fn, math, reduction));

      const emitCells = (column: IntLike): void => {
        const sources = row.sources(column);
        const fromBlock = typeof column === 'number' ? at(block, column) : at(fn.let(block.add(column)));
        const lanesOf = cellEmitter(kernel, math, {
          ...sources,
          load: (value) => (value === kernel.source ? math.load(fromBlock) : sources.load(value)),
        });
        const mayOverhang =
          typeof column === 'number' ? column + step > columns * FLOAT : columns % lanes > 0;
        const mask = mayOverhang ? row.mask(columns, column) : undefined;
        for (const { reduction, identity, combine, totals } of accumulators) {
          const value = lanesOf(reduction.operands[0]);
          const padded = !mask
            ? value
            : identity === 0
              ? math.map(v128.and, value, mask)
              : math.map(v128.select, value, identity, mask);
          for (const [half, total] of totals.entries()) total.set(combine(total, padded[half]));
        }
        const results = kernel.stores.map(({ value, target }) => ({
          lanes: mask ? math.map(v128.and, lanesOf(value), mask) : lanesOf(value),
          address: row.address(target, column),
        }));
        for (const result of results) fn.storeVectors(result.address, result.lanes);
      };

      if (vectors <= MAX_UNROLLED) times(vectors, (vector) => emitCells(vector * step));
      else {
        const column = fn.let(firstColumn);
        fn.doWhile(() => {
          emitCells(column);
          column.set(column.add(step));
        }, column.below(endColumn));
      }
      const totals = throughMemory(
        fn,
        accumulators.map(({ totals }) => totals),
        spare,
      );
      for (const [sum, { reduction, combine }] of accumulators.entries()) {
        fn.do(storeFirstLane(row.address(reduction, 0), acrossLanes(fn, totals[sum], combine)));
      }
      block.set(block.add(PANEL_BYTES));
    });
  });
}

/** The end of a kernel's rows, in bytes. */
export function paddedWidth(context: Context, columns: number): number {
  return roundUp(columns, context.lanes) * FLOAT;
}

const REDUCTIONS: Record<OpWith<'reduction'>, Pick<Accumulator, 'identity' | 'combine'>> = {
  rowSum: { identity: 0, combine: f32x4.add },
  rowMax: { identity: Number.NEGATIVE_INFINITY, combine: f32x4.pmax },
};

function accumulator(fn: FunctionBuilder, math: LaneMath, reduction: Tensor): Accumulator {
  const { identity, combine } = REDUCTIONS[opOf(reduction, 'reduction')];
  const totals = math.float(identity).map((start) => fn.let(start));
  return { reduction, identity, combine, totals };
}
