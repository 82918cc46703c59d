import { rowsOf } from '../../../graph/interpreter.js';
import { BATCH, sameShape } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import { type Kernel, type Plan, readsOf, wholeOperands, writesOf } from '../../../plan/plan.js';
import { isMatmul } from '../../../plan/roles.js';
import { type Arena, type Layout, PANEL } from './arena.js';

/** Rows this long lie on few to a page, so going down a column keeps missing the TLB, unless they are packed. */
const WIDE_COLUMNS = 500;

export interface Placement {
  readonly layouts: ReadonlyMap<Tensor, Layout>;
  /** The buffer that each of these is written over, cell by cell, by the last kernel that reads it. */
  readonly overwritten: ReadonlyMap<Tensor, Tensor>;
}

/** Gives each of a plan's buffers its place. */
export function layOut(
  plan: Plan,
  { capacity, lanes }: { capacity: number; lanes: number },
  arena: Arena,
): Placement {
  const users = plan.kernels.flatMap(({ source, computed }) => [...(source ? [source] : []), ...computed]);
  const overwritten = findOverwritten(plan, new Set(users.flatMap(wholeOperands)));
  const ownerOf = (buffer: Tensor): Tensor => {
    const earlier = overwritten.get(buffer);
    return earlier ? ownerOf(earlier) : buffer;
  };
  const byRow = new Set(users.flatMap((user) => readByRow(user, capacity)).map(ownerOf));
  const multiplied = new Set(users.filter(isMatmul).flatMap(({ operands }) => operands.map(ownerOf)));
  const layouts = new Map<Tensor, Layout>();
  for (const buffer of plan.buffers) {
    const owner = ownerOf(buffer);
    const { rows, columns } = owner;
    const gains =
      rows === BATCH ? multiplied.has(owner) : rows > 1 && (columns > 4 * PANEL || columns % PANEL === 0);
    const packed = gains && !byRow.has(owner);
    const layout = layouts.get(owner) ?? arena.matrix(rowsOf(owner, capacity), columns, lanes, packed);
    layouts.set(owner, layout).set(buffer, layout);
  }
  return { layouts, overwritten };
}

/** The operands that are not to be packed, since `user` walks or indexes along their rows. */
function readByRow(user: Tensor, capacity: number): readonly Tensor[] {
  const { op } = user.node;
  if (['rowDots', 'take', 'slice', 'tile'].includes(op)) return wholeOperands(user);
  const walked = isMatmul(user) ? user.operands.slice(0, op === 'matmul' ? 1 : 2) : [];
  return walked.filter((operand) => operand.columns < WIDE_COLUMNS || rowsOf(operand, capacity) < 32);
}

/** A chain of elementwise kernels, such as a softmax and its gradient, then keeps to one buffer's cache lines. */
function findOverwritten({ kernels, results }: Plan, readWhole: ReadonlySet<Tensor>): Map<Tensor, Tensor> {
  const lastReaders = new Map<Tensor, Kernel>();
  for (const kernel of kernels) for (const value of readsOf(kernel)) lastReaders.set(value, kernel);
  const [written, kept] = [new Set(kernels.flatMap(writesOf)), new Set(results.values())];
  const overwritten = new Map<Tensor, Tensor>();
  for (const kernel of kernels.filter(({ source, shape }) => !source && shape.rows === BATCH)) {
    const free = [...readsOf(kernel)].filter(
      (value) =>
        lastReaders.get(value) === kernel &&
        sameShape(value, kernel.shape) &&
        written.has(value) &&
        !kept.has(value) &&
        !readWhole.has(value),
    );
    for (const [at, { target }] of kernel.stores.slice(0, free.length).entries())
      overwritten.set(target, free[at]);
  }
  return overwritten;
}
