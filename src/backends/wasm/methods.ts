import { BATCH } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Kernel, readsOf, writesOf } from '../../plan/plan.js';
import { isMatmul } from '../../plan/roles.js';
import { columnOffset, FLOAT } from './arena.js';
import { forBlocks } from './blocks.js';
import { mapCost, transposeCost } from './costs.js';
import { type Context, rowCount, shareOf } from './kernels/context.js';
import type { Lists } from './kernels/lists.js';
import { mapFunction, paddedWidth } from './kernels/map.js';
import { inputPrefetcher } from './kernels/prefetch.js';
import { transposeBlock } from './kernels/transpose.js';
import { formOf } from './multipliers/multiplier.js';
import { inputMultiplier } from './multipliers/sparse.js';
import { productMethod } from './product.js';
import type { Repertoire } from './repertoire.js';
import { type Method, ROW_GRAIN, type Task } from './task.js';

/** Generates every way to run a kernel. `inputLists` hold a product's left side that is a sparse input. */
export function methodsOf(
  context: Context,
  repertoire: Repertoire,
  kernel: Kernel,
  name: string,
  inputLists?: Lists,
): Method[] {
  const { source } = kernel;
  if (source && isMatmul(source)) {
    const multipliers = inputLists
      ? [inputMultiplier(context, formOf(source), inputLists)]
      : repertoire.multipliers(context, source);
    return multipliers.map((multiplier) => productMethod(context, kernel, name, multiplier));
  }
  const task = source ? transposeTask(context, source, name) : mapTask(context, kernel, name);
  return [[{ ...task, reads: readsOf(kernel), writes: writesOf(kernel) }]];
}

type Work = Omit<Task, 'reads' | 'writes'>;

function mapTask(context: Context, kernel: Kernel, name: string): Work {
  const { shape } = kernel;
  const map = mapFunction(context, kernel, `${name} map`);
  const run = context.module.define(name, (fn, share, shares, scratch) => {
    const rows = shareOf(fn, rowCount(context, shape), share, shares, ROW_GRAIN);
    for (const [input, source] of context.inputs)
      if (readsOf(kernel).has(input)) fn.call(inputPrefetcher(context, input, source), ...rows);
    fn.call(map, ...rows, 0, paddedWidth(context, shape.columns), scratch);
  });
  return {
    run,
    byRows: shape.rows === BATCH,

    cost: ({ batchRows }) => mapCost(context, kernel, batchRows),
  };
}

function transposeTask(context: Context, result: Tensor, name: string): Work {
  const [shape] = result.operands;
  const [source, target] = [shape, result].map(context.layoutOf);
  const transpose = transposeBlock(context, source.rowBytes, target.rowBytes);
  const run = context.module.define(`${name} transpose`, (fn, share, shares, _scratch) => {
    forBlocks(context, fn, { shape, byRows: false, share, shares }, ({ row, rows, column, bytes }) => {
      const from = row.mul(source.rowBytes).add(columnOffset(source, column)).add(source.address);
      const to = column
        .shr(2)
        .mul(target.rowBytes)
        .add(columnOffset(target, row.mul(FLOAT)))
        .add(target.address);
      fn.call(transpose, from, to, rows, bytes.shr(2));
    });
  });
  return { run, byRows: false, cost: () => transposeCost(shape.rows * shape.columns) };
}
