import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Kernel } from '../../plan/plan.js';
import { opOf } from '../../plan/roles.js';
import { type Context, paddedWidth, rowCount } from './context.js';
import { tableRow } from './elementwise/indexing.js';
import { type Address, at, load } from './ir/memory.js';
import { f32, type Int, int, type Vec, vec } from './ir/values.js';
import { shareOf } from './loops.js';
import { columnOffset, FLOAT } from './memory/arena.js';
import { ROW_GRAIN, type Work } from './task.js';

/** Each share owns a range of the table's rows and takes the indices in order, so sums do not depend on the threads. */
export function scatterTask(context: Context, { source, stores: [{ target }] }: Kernel, name: string): Work {
  const op = opOf(source as Tensor, 'scatter');
  const [values, indices] = (source as Tensor).operands;
  const { rows, columns } = target;
  const run = context.module.define(`${name} scatter`, (fn, _firstRow, _endRow, share, shares) => {
    const [first, end] = shareOf(fn, int(rows), share, shares, ROW_GRAIN);
    const cell = (buffer: Tensor, row: Int, column = int(0)): Address => {
      const layout = context.layoutOf(buffer);
      return at(row.mul(layout.rowBytes).add(columnOffset(layout, column)), layout.address);
    };
    const write = (row: Int, vectorAt: (column: Int) => Vec): void =>
      fn.for(0, paddedWidth(context, columns), fn.lanes * FLOAT, (column) =>
        fn.store(cell(target, row, column), vectorAt(column)),
      );
    const forOwnRows = (vectorAt: (given: Vec, present: Vec) => Vec): void =>
      fn.for(0, rowCount(context, values), 1, (position) => {
        const row = fn.let(tableRow(cell(indices, position), rows));
        fn.if(row.sub(first).below(end.sub(first)), () =>
          write(row, (column) =>
            vectorAt(load.vector(cell(values, position, column)), load.vector(cell(target, row, column))),
          ),
        );
      });

    if (op === 'scatterAdd') fn.for(first, end, 1, (row) => write(row, () => vec.zero));
    if (op === 'scatterAddUsed') forOwnRows(() => vec.zero);
    forOwnRows(op === 'setRows' ? (given) => given : f32.add);
  });
  const written = (batchRows: number): number => rowsOf(values, batchRows) + (op === 'scatterAdd' ? rows : 0);
  return { run, byRows: false, cost: ({ batchRows }) => written(batchRows) * (10 + columns / 2) };
}
