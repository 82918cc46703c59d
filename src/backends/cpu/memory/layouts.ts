import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import { type Plan, wholeOperands } from '../../../plan/plan.js';
import { isMatmul } from '../../../plan/roles.js';
import { type Arena, type Layout, PANEL } from './arena.js';

/** Gives each of a plan's buffers its place. */
export function layOut(
  plan: Plan,
  { capacity, lanes }: { capacity: number; lanes: number },
  arena: Arena,
): Map<Tensor, Layout> {
  const byRow = readByRow(plan);
  return new Map(
    [...plan.buffers].map((buffer) => {
      const { rows, columns } = buffer;
      const packed = rows > 1 && !byRow.has(buffer) && (columns > 4 * PANEL || columns % PANEL === 0);
      return [buffer, arena.matrix(rowsOf(buffer, capacity), columns, lanes, packed)];
    }),
  );
}

/** The buffers whose rows must be contiguous, since something walks or indexes along them. */
function readByRow({ kernels }: Plan): Set<Tensor> {
  const users = kernels.flatMap(({ source, computed }) => [
    ...(source && isMatmul(source) ? [source] : []),
    ...computed,
  ]);
  return new Set(users.flatMap((user) => wholeOperands(user).slice(0, user.node.op === 'matmul' ? 1 : 2)));
}
