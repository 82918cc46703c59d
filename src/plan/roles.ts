import type { Op } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';

/**
 * What becomes of each operation in a plan. The tables of lowering and of the backends take their keys from here,
 * so an operation that one of them lacks fails to compile.
 * - A `leaf` is loaded, and an `expanded` one is rewritten in terms of others.
 * - A `matmul`, `transpose` or `scatter` starts a kernel, a `cell` is computed at each position, and a `reduction` ends a row.
 */
const ROLES = {
  constant: 'leaf',
  variable: 'leaf',
  input: 'leaf',
  clock: 'leaf',
  batchRows: 'leaf',
  columnIndex: 'leaf',
  detach: 'expanded',
  sigmoid: 'expanded',
  softplus: 'expanded',
  tanh: 'expanded',
  cos: 'expanded',
  sumTiles: 'expanded',
  columnSum: 'expanded',
  matmul: 'matmul',
  matmulTransposed: 'matmul',
  rowDots: 'matmul',
  transpose: 'transpose',
  scatterAdd: 'scatter',
  scatterAddUsed: 'scatter',
  setRows: 'scatter',
  broadcast: 'cell',
  neg: 'cell',
  abs: 'cell',
  floor: 'cell',
  sqrt: 'cell',
  exp: 'cell',
  log: 'cell',
  add: 'cell',
  sub: 'cell',
  mul: 'cell',
  div: 'cell',
  max: 'cell',
  greater: 'cell',
  equal: 'cell',
  select: 'cell',
  take: 'cell',
  slice: 'cell',
  tile: 'cell',
  gather: 'cell',
  random: 'cell',
  rowSum: 'reduction',
  rowMax: 'reduction',
} as const satisfies Record<
  Op,
  'leaf' | 'expanded' | 'matmul' | 'transpose' | 'scatter' | 'cell' | 'reduction'
>;

type Role = (typeof ROLES)[Op];

export type OpWith<R extends Role> = { [O in Op]: (typeof ROLES)[O] extends R ? O : never }[Op];

export function hasRole<R extends Role>(op: Op, role: R): op is OpWith<R> {
  return ROLES[op] === role;
}

/** The operation of a value that a plan has put in the given role. */
export function opOf<R extends Role>({ node: { op } }: Tensor, role: R): OpWith<R> {
  if (!hasRole(op, role)) throw new Error(`The plan has ${op} in place of a ${role}.`);
  return op;
}

export function isMatmul({ node }: Tensor): boolean {
  return hasRole(node.op, 'matmul');
}

/** Whether it starts a kernel. */
export function isSource(value: Tensor): boolean {
  return isMatmul(value) || value.node.op === 'transpose' || hasRole(value.node.op, 'scatter');
}

export function isReduction({ node }: Tensor): boolean {
  return hasRole(node.op, 'reduction');
}
