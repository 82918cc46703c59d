import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { type Context, cell, type JobCode, rowCount, tableRow } from './context.js';

/** A thread for each cell that is written. Those of a repeated index write the same value, so none needs an atomic. */
export function scatter(context: Context, { source, stores: [{ target }] }: Kernel): JobCode {
  const { node, operands, columns } = source as Tensor;
  const [values, indices] = operands;
  const written = node.op === 'scatterAdd' ? target : values;
  const rowAt = (position: string): string => tableRow(context, indices, position, target);
  const sum = `var value = 0.0;
    for (var other = 0u; other < ${rowCount(context, values)}; other++) {
      if (${rowAt('other')} == row) { value += ${cell(context, values, 'other', 'column')}; }
    }`;
  const body = `
    let position = (group * ${context.threads}u + thread) / ${columns}u;
    let column = (group * ${context.threads}u + thread) % ${columns}u;
    if (position >= ${rowCount(context, written)}) { return; }
    let row = ${written === target ? 'position' : rowAt('position')};
    ${node.op === 'setRows' ? `let value = ${cell(context, values, 'position', 'column')};` : sum}
    ${cell(context, target, 'row', 'column')} = value;`;
  return {
    groups: Math.ceil((rowsOf(written, context.capacity) * columns) / context.threads),
    staged: 1,
    body,
  };
}
