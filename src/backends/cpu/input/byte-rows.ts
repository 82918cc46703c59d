import type { Tensor } from '../../../graph/tensor.js';
import type { ByteRows, Context } from '../context.js';
import { at, load } from '../ir/memory.js';
import { times } from '../loops.js';
import { FLOAT } from '../memory/arena.js';
import type { ParallelTask } from '../task.js';
import { inputRowStart, preloadRows, ROWS_AHEAD } from './rows.js';

/** A stand-in for `value`, if that is an input of bytes, as it is or times a number. */
export function byteRows(context: Context, value: Tensor): ByteRows | undefined {
  const { arena } = context;
  const [input] = value.operands;
  const source = context.inputs.get(input);
  const scale = Math.fround(factorOf(value));
  if (source?.bytesPerValue !== 1 || !Number.isFinite(scale)) return undefined;
  const layout = arena.matrix(context.capacity, Math.ceil(input.columns / FLOAT), context.lanes, false);
  const run = context.module.define(`gather ${layout.address}`, (fn, firstRow, endRow) => {
    preloadRows(context, fn, input, [firstRow, endRow]);
    fn.for(firstRow, endRow, 1, (row) => {
      const [from, ahead] = [row, row.add(ROWS_AHEAD)].map((each) =>
        fn.let(inputRowStart(context, input, source, each)),
      );
      const to = fn.let(row.mul(layout.rowBytes));
      fn.for(0, input.columns, fn.lanes * FLOAT, (column) => {
        if (context.hints) fn.prefetch(at(ahead.add(column)));
        fn.store(at(to.add(column), layout.address), load.vector(at(from.add(column))));
      });
    });
  });
  const table = (): Int32Array =>
    new Int32Array(Float32Array.from(times(256, (byte) => byte * scale)).buffer);
  // Most of it is waiting for main memory.
  const cost: ParallelTask['cost'] = ({ batchRows }) => 0.35 * batchRows * input.columns;
  return {
    ...layout,
    scale,
    values: arena.constant(`bytes by ${scale}`, table),
    gather: { run, reads: new Set([input]), writes: [layout], byRows: true, isStandIn: true, cost },
  };
}

/** What `value` multiplies its first operand by, or NaN if it does something else. */
function factorOf({ node, operands }: Tensor): number {
  if (node.op === 'broadcast') return 1;
  const factor = node.op === 'mul' && operands[1].node;
  return factor && factor.op === 'constant' && factor.values.length === 1 ? factor.values[0] : Number.NaN;
}
