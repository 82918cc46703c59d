import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import type { Context } from '../context.js';
import type { FunctionBuilder, IrFunction, Local } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import type { Body } from '../ir/module.js';
import { f32, type Int, type IntLike, int, type Vec } from '../ir/values.js';
import { times } from '../loops.js';
import { FLOAT, PANEL_BYTES } from '../memory/arena.js';
import { cellEmitter } from './cells.js';
import { acrossLanes, VectorMath } from './math.js';
import { Row } from './row.js';

/** Rows of this many vectors or fewer are emitted straight, as a loop would cost more than its body. */
const MAX_UNROLLED = 4;

interface Accumulator {
  readonly reduction: Tensor;
  readonly identity: number;
  readonly combine: (a: Vec, b: Vec) => Vec;
  readonly total: Local<Vec>;
}

/** Is run at the start of each row, and gives the kernel's matmul at any column of it. */
export type InlineSource = (fn: FunctionBuilder, row: Int) => (column: IntLike) => Vec;

/**
 * A kernel's elementwise part, as `(firstRow, endRow, firstColumn, endColumn, block)` with columns in bytes.
 * `block` holds that part of the kernel's matmul, if it has one that is not `inline`. Reductions need whole rows.
 */
export function mapFunction(
  context: Context,
  kernel: Kernel,
  name: string,
  inline?: InlineSource,
): IrFunction {
  const { columns } = kernel.shape;
  const body: Body = (fn, firstRow, endRow, firstColumn, endColumn, block) => {
    const step = fn.lanes * FLOAT;
    const [width, whole] = [columns * FLOAT, Math.floor(columns / fn.lanes) * step];
    const math = new VectorMath(context.arena, fn);
    block.set(block.sub(firstColumn));
    const fromBlock = (column: IntLike): Vec =>
      load.vector(typeof column === 'number' ? at(block, column) : at(block.add(column)));
    fn.for(firstRow, endRow, 1, (rowNumber) => {
      const row = new Row(context, fn, math, rowNumber);
      const accumulators = kernel.reductions.map((reduction) => accumulator(fn, math, reduction));
      const sourceAt = inline?.(fn, rowNumber) ?? fromBlock;

      const emitCells = (column: IntLike, count = fn.lanes): void => {
        const cells = row.cells(column);
        const vectorOf = cellEmitter(kernel, math, {
          ...cells,
          load: (value) => (value === kernel.source ? fn.let(sourceAt(column)) : cells.load(value)),
        });
        const padded = (value: Vec, padding = 0): Vec => math.padded(value, count, padding);
        for (const { reduction, identity, combine, total } of accumulators)
          total.set(combine(total, padded(vectorOf(reduction.operands[0]), identity)));
        const results = kernel.stores.map(({ value }) => padded(vectorOf(value)));
        for (const [store, { target }] of kernel.stores.entries())
          fn.store(cells.address(target), results[store]);
      };

      const emitRest = (): void => emitCells(whole, columns % fn.lanes);
      if (width <= MAX_UNROLLED * step) times(whole / step, (vector) => emitCells(vector * step));
      else fn.for(firstColumn, endColumn.min(whole), step, emitCells);
      if (whole < width && width <= PANEL_BYTES) emitRest();
      else if (whole < width) fn.if(int(whole).below(endColumn), emitRest);
      for (const { reduction, combine, total } of accumulators)
        fn.store(row.start(reduction), acrossLanes(fn, total, combine), 'firstLane');
      block.set(block.add(PANEL_BYTES));
    });
  };
  return context.module.define(name, body, columns <= 4 ? 4 : columns <= 8 ? 8 : context.lanes);
}

const REDUCTIONS: Record<OpWith<'reduction'>, Pick<Accumulator, 'identity' | 'combine'>> = {
  rowSum: { identity: 0, combine: f32.add },
  rowMax: { identity: Number.NEGATIVE_INFINITY, combine: f32.max },
};

function accumulator(fn: FunctionBuilder, math: VectorMath, reduction: Tensor): Accumulator {
  const { identity, combine } = REDUCTIONS[opOf(reduction, 'reduction')];
  return { reduction, identity, combine, total: fn.let(math.float(identity)) };
}
