/** What each elementwise primitive means, in float64. Operands broadcast. */
export const ELEMENTWISE = {
  broadcast: (x: number): number => x,
  detach: (x: number): number => x,
  neg: (x: number): number => -x,
  abs: Math.abs,
  floor: Math.floor,
  sqrt: Math.sqrt,
  exp: Math.exp,
  log: Math.log,
  cos: Math.cos,
  tanh: Math.tanh,
  sigmoid: (x: number): number => 1 / (1 + Math.exp(-x)),
  softplus: (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
  add: (a: number, b: number): number => a + b,
  sub: (a: number, b: number): number => a - b,
  mul: (a: number, b: number): number => a * b,
  div: (a: number, b: number): number => a / b,
  max: Math.max,
  greater: (a: number, b: number): number => (a > b ? 1 : 0),
  equal: (a: number, b: number): number => (a === b ? 1 : 0),
  select: (condition: number, a: number, b: number): number => (condition !== 0 ? a : b),
} as const;

export type ElementwiseOp = keyof typeof ELEMENTWISE;

/**
 * - `matmul` is A B, and `matmulTransposed` is Aᵀ B, so the batch never has to run along columns.
 * - `rowSum` and `rowMax` give a value a row; `columnSum` gives a value a column.
 * - `take` picks, within each row of its first operand, the columns that its second names.
 * - `slice` gives the columns from its `start` on, and zeros where its operand has none. So it also pads.
 * - `tile` repeats its operand side by side, and `sumTiles` adds such parts up.
 * - `gather` picks the rows of a table that its second operand names, and `scatterAdd` adds rows up into a table.
 */
const STRUCTURAL_ARITY = {
  matmul: 2,
  matmulTransposed: 2,
  transpose: 1,
  rowSum: 1,
  rowMax: 1,
  columnSum: 1,
  take: 2,
  slice: 1,
  tile: 1,
  sumTiles: 1,
  gather: 2,
  scatterAdd: 2,
};

export type StructuralOp = keyof typeof STRUCTURAL_ARITY;

/**
 * Only a training step or its lowering makes these, so they are never differentiated, stored or exported.
 * - `rowDots` is A Bᵀ.
 * - `scatterAddUsed` is a `scatterAdd` that leaves the rows which no index names undefined.
 * - `setRows` is a variable, its third operand, with new values in the named rows. It is only ever a whole update.
 */
export type PlanOp = 'rowDots' | 'scatterAddUsed' | 'setRows';

/** What changes from one step to the next, beside the data. `step` counts from 0. */
export interface Clock {
  readonly seed: number;
  readonly step: number;
  readonly learningRate: number;
}

/** For a graph that does not read the clock, such as a prediction. */
export const ZERO_CLOCK: Clock = { seed: 0, step: 0, learningRate: 0 };

export interface VariableNode {
  readonly op: 'variable';
  readonly name: string;
  /** The values that a backend starts from. It works on its own copy. */
  readonly values: Float32Array;
}

export type Node =
  | { readonly op: ElementwiseOp | Exclude<StructuralOp, 'slice'> | PlanOp | 'columnIndex' | 'batchRows' }
  | { readonly op: 'slice'; readonly start: number }
  | { readonly op: 'constant'; readonly values: Float64Array }
  | { readonly op: 'input'; readonly name: string }
  | { readonly op: 'clock'; readonly field: 'step' | 'learningRate' }
  | { readonly op: 'random'; readonly stream: number }
  | VariableNode;

export type Op = Node['op'];

/** Stands for the number of rows in a batch, which is known only when a step runs. */
export const BATCH = -1;

export interface Shape {
  readonly rows: number;
  readonly columns: number;
}

export function isStructural(op: string): op is StructuralOp {
  return Object.hasOwn(STRUCTURAL_ARITY, op);
}

export function isElementwise(op: string): op is ElementwiseOp {
  return Object.hasOwn(ELEMENTWISE, op);
}

/** How many operands a primitive takes. A leaf, or a name that is no primitive, gives undefined. */
export function arityOf(op: string): number | undefined {
  if (isElementwise(op)) return ELEMENTWISE[op].length;
  return isStructural(op) ? STRUCTURAL_ARITY[op] : undefined;
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.rows === b.rows && a.columns === b.columns;
}

export function describeShape({ rows, columns }: Shape): string {
  return `${rows === BATCH ? 'batch' : rows} x ${columns}`;
}

/** `roots` and all that they depend on, each after its operands. What `isKnown` is neither listed nor entered. */
export function topologicalSort<T extends { readonly operands: readonly T[] }>(
  roots: Iterable<T>,
  isKnown?: (item: T) => boolean,
): T[] {
  const seen = new Set<T>();
  const order: T[] = [];
  // An explicit stack, since a loop in a user's code can make a chain deeper than the call stack.
  const pending = [...roots].reverse().map((item) => ({ item, expanded: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { item, expanded } = next;
    if (expanded) order.push(item);
    else if (!seen.has(item) && !isKnown?.(item)) {
      seen.add(item);
      pending.push({ item, expanded: true });
      for (const operand of item.operands.toReversed()) pending.push({ item: operand, expanded: false });
    }
  }
  return order;
}
