// What is known of an operand's zeros before any step has run. It spares generating variants that cannot win.

import { isSparse } from '../../core/matrix.js';
import { topologicalSort } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { isConstant } from '../../plan/lower.js';
import { isMatmul } from '../../plan/roles.js';
import { nameOf } from '../backend.js';
import type { Context } from './context.js';
import type { MatmulVariant } from './matmul/variant.js';
import { sampleDensity } from './memory/transfer.js';
import type { Zeros } from './task.js';

/** How far a batch's density may lie from that of a sample of all the data. */
const MARGIN = 0.1;

/** Keeps the variants that are the cheapest at some density that their operands can have. */
export function viable(context: Context, variants: readonly MatmulVariant[]): MatmulVariant[] {
  const costs = variants.map(({ skips, cost }) =>
    (skips ? densityRange(context, skips) : [1, 1]).map((density) =>
      cost({ batchRows: context.capacity, densityOf: () => density }),
    ),
  );
  const assured = Math.min(...costs.map(([, most]) => most));
  return variants.filter((_, at) => costs[at][0] <= assured);
}

function densityRange(context: Context, { operand, blockSize }: Zeros): number[] {
  const sampled = (input: Tensor, size: number): number | undefined => {
    const matrix = context.resident?.[nameOf(input)];
    if (!matrix || isSparse(matrix)) return undefined;
    return sampleDensity(matrix.values, (row, column) => row * matrix.columns + column, matrix, size);
  };
  const density = context.bytesOf(operand) && sampled(operand.operands[0], blockSize);
  if (density !== undefined) return [Math.max(0, density - MARGIN), Math.min(1, density + MARGIN)];

  const withZeros = new Set<Tensor>();
  const hasZeros = (value: Tensor): boolean => withZeros.has(value);
  const makesZeros = (value: Tensor): boolean => {
    const { node, operands } = value;
    if (node.op === 'input') return (sampled(value, 1) ?? 0) < 1 - MARGIN;
    if (node.op === 'constant') return node.values.includes(0);
    if (node.op === 'add' || node.op === 'sub') return operands.every(hasZeros);
    if (node.op === 'max') return operands.some((each) => isConstant(each, 0));
    if (node.op === 'select') return operands.slice(1).some(hasZeros);
    if (node.op === 'greater' || node.op === 'equal' || node.op === 'floor') return true;
    return (
      ['mul', 'div', 'neg', 'abs', 'broadcast', 'take', 'slice'].includes(node.op) && operands.some(hasZeros)
    );
  };
  for (const value of topologicalSort([operand], isMatmul)) if (makesZeros(value)) withZeros.add(value);
  return [hasZeros(operand) ? 0 : 1, 1];
}
