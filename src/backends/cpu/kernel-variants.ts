import { UsageError } from '../../core/errors.js';
import { BATCH } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, readsOf, writesOf } from '../../plan/plan.js';
import { isMatmul } from '../../plan/roles.js';
import { forBlocks } from './blocks.js';
import { type Context, paddedWidth } from './context.js';
import { mapCost, transposeCost } from './costs.js';
import { mapFunction } from './elementwise/map.js';
import { preloadRows } from './input/rows.js';
import type { SparseIndex } from './input/sparse-index.js';
import type { FunctionBuilder } from './ir/function.js';
import { type Int, int } from './ir/values.js';
import { shareOf } from './loops.js';
import { indexedMatmul } from './matmul/sparse.js';
import { matmulTasks } from './matmul/tasks.js';
import { transposeBlock } from './matmul/transpose.js';
import { operandsOf } from './matmul/variant.js';
import { columnOffset, FLOAT, PANEL } from './memory/arena.js';
import { type KernelVariant, ROW_GRAIN, type Work } from './task.js';
import type { VariantSet } from './variant-set.js';

/** Generates every way to run a kernel. `index` holds a matmul's left side that is a sparse input. */
export function variantsOf(
  context: Context,
  variants: VariantSet,
  kernel: Kernel,
  name: string,
  index?: SparseIndex,
): KernelVariant[] {
  const { source } = kernel;
  if (source && isMatmul(source)) {
    const matmuls = index
      ? [indexedMatmul(context, operandsOf(source), index)]
      : variants.matmuls(context, source);
    return (variants.viable?.(context, matmuls) ?? matmuls).map((matmul) =>
      matmulTasks(context, kernel, name, matmul),
    );
  }
  const task = !source
    ? mapTask(context, kernel, name)
    : source.node.op === 'transpose'
      ? transposeTask(context, source, name)
      : variants.scatter?.(context, kernel, name);
  if (!task) throw new UsageError('scatterAdd belongs to training, and cannot be part of a prediction.');
  const writes = writesOf(kernel).flatMap((buffer) => [buffer, context.overwritten.get(buffer) ?? []].flat());
  return [[{ ...task, reads: readsOf(kernel), writes }]];
}

function mapTask(context: Context, kernel: Kernel, name: string): Work {
  const { shape } = kernel;
  const map = mapFunction(context, kernel, `${name} map`);
  const call = (fn: FunctionBuilder, ...rows: Int[]): void => {
    for (const value of readsOf(kernel)) preloadRows(context, fn, value, rows);
    fn.call(map, ...rows, 0, paddedWidth(context, shape.columns), 0);
  };
  const run = context.module.define(
    name,
    shape.rows === BATCH
      ? (fn, firstRow, endRow) => call(fn, firstRow, endRow)
      : (fn, _firstRow, _endRow, share, shares) =>
          call(fn, ...shareOf(fn, int(shape.rows), share, shares, ROW_GRAIN)),
  );
  const cost = mapCost(context, kernel);
  return {
    run,
    byRows: shape.rows === BATCH,
    cost: ({ batchRows }) => cost(batchRows),
  };
}

function transposeTask(context: Context, result: Tensor, name: string): Work {
  const [shape] = result.operands;
  const [source, target] = [shape, result].map(context.layoutOf);
  const transpose = transposeBlock(context, source.rowBytes, target.rowBytes);
  const run = context.module.define(`${name} transpose`, (fn, _firstRow, _endRow, share, shares) => {
    forBlocks(context, fn, { shape, share, shares }, ({ row, rows, column }) => {
      const from = row.mul(source.rowBytes).add(columnOffset(source, column)).add(source.address);
      const to = column
        .shr(2)
        .mul(target.rowBytes)
        .add(columnOffset(target, row.mul(FLOAT)))
        .add(target.address);
      // The padding of a source row can be wider than the result has spare rows.
      fn.call(transpose, from, to, rows, fn.let(int(shape.columns).sub(column.shr(2))).min(PANEL));
    });
  });
  return { run, byRows: false, cost: () => transposeCost(shape.rows * shape.columns) };
}
