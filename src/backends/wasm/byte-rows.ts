import type { Tensor } from '../../graph/tensor.js';
import { FLOAT } from './arena.js';
import { at, load } from './assembler/memory.js';
import { type Context, type InputSource, rowCount, shareOf } from './kernels/context.js';
import type { Operand } from './kernels/operand.js';
import { inputPrefetcher } from './kernels/prefetch.js';
import { inputRowStart } from './kernels/row.js';
import { ROW_GRAIN, type Task } from './task.js';

/** A batch of an input, gathered but not widened: a quarter of the size of the floats that it can stand in for. */
export interface ByteRows extends Operand {
  readonly scale: number;
  readonly gather: Task;
}

/** The input and the factor, if `value` is an input of bytes times a constant, or a plain copy of one. */
export function scaledBytes(
  { inputs }: Context,
  value: Tensor,
): { input: Tensor; scale: number } | undefined {
  const [input, factor] = value.operands;
  if (inputs.get(input)?.bytesPerValue !== 1 || input.columns !== value.columns) return undefined;
  if (value.node.op === 'broadcast') return { input, scale: 1 };
  const constants = value.node.op === 'mul' && factor.node.op === 'constant' ? factor.node.values : [];
  return constants.length === 1 && Number.isFinite(Math.fround(constants[0]))
    ? { input, scale: constants[0] }
    : undefined;
}

export function byteRows(context: Context, value: Tensor): ByteRows | undefined {
  const found = scaledBytes(context, value);
  if (!found) return undefined;
  const { input, scale } = found;
  const source = context.inputs.get(input) as InputSource;
  const layout = context.arena.matrix(context.capacity, Math.ceil(input.columns / 16) * FLOAT, FLOAT, false);
  const run = context.module.define(`gather ${layout.address}`, (fn, share, shares, _scratch) => {
    const rows = shareOf(fn, rowCount(context, input), share, shares, ROW_GRAIN);
    fn.call(inputPrefetcher(context, input, source), ...rows);
    fn.for(...rows, 1, (row) => {
      const [from, to] = [
        fn.let(inputRowStart(context, input, source, row)),
        fn.let(row.mul(layout.rowBytes)),
      ];
      fn.for(0, input.columns, 16, (column) =>
        fn.store(at(to.add(column), layout.address), load.vector(at(from.add(column)))),
      );
    });
  });
  // Most of it is waiting for main memory.
  const cost: Task['cost'] = ({ batchRows }) => 0.35 * batchRows * input.columns;
  return { ...layout, scale, gather: { run, reads: new Set([input]), writes: [layout], byRows: true, cost } };
}
