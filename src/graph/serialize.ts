import { ModelFileError, UsageError } from '../core/errors.js';
import { excessiveCost } from './cost.js';
import { columnIndex, input, isVariable, variable } from './leaves.js';
import {
  arityOf,
  BATCH,
  type ElementwiseOp,
  type Node,
  type Op,
  type Shape,
  type StructuralOp,
  sameShape,
  topologicalSort,
} from './primitives.js';
import { applySized, SCALAR, scalar, type Tensor, type Variable } from './tensor.js';

/** One node as JSON. `operands` are positions of earlier nodes, and a batch's `rows` are -1. */
export interface StoredNode extends Shape {
  readonly op: string;
  readonly operands?: readonly number[];
  /** Of an input, or of the tensor that holds a variable's values. */
  readonly name?: string;
  /** Of a slice. */
  readonly start?: number;
  /** Of a scalar constant. It is text because JSON has no infinity. */
  readonly value?: string;
}

export interface StoredGraph {
  /** The last node is the output. */
  readonly nodes: readonly StoredNode[];
  /** The values that nodes refer to by name. */
  readonly variables: readonly Variable[];
}

type ValuesOf = (name: string) => Float32Array | undefined;

type LeafReader = (stored: StoredNode, valuesOf: ValuesOf) => Tensor | undefined;

/** How to read each node that `apply` does not make. One with no reader cannot be stored. */
const READERS: Record<Exclude<Op, ElementwiseOp | StructuralOp>, LeafReader | undefined> = {
  input: ({ name = '', columns }) => input(name, columns),
  constant: ({ value }) => scalar(Number(value)),
  columnIndex: ({ columns }) => columnIndex(columns),
  variable: ({ name = '', rows, columns }, valuesOf) => {
    const values = valuesOf(name);
    return values?.length === rows * columns ? variable(name, { rows, columns }, values) : undefined;
  },
  random: undefined,
  clock: undefined,
  batchRows: undefined,
  rowDots: undefined,
  scatterAddUsed: undefined,
  setRows: undefined,
};

/** Only training scatters, so a page that predicts is spared its kernel. */
function storedArity(op: string): number | undefined {
  return op === 'scatterAdd' ? undefined : arityOf(op);
}

function readerOf(op: string): LeafReader | undefined {
  return Object.hasOwn(READERS, op) ? READERS[op as keyof typeof READERS] : undefined;
}

/** A prediction graph as JSON and named tensors, so that it runs without the code that built it. */
export function serializeGraph(output: Tensor): StoredGraph {
  // What `load` would refuse must never be trained or saved.
  const excess = excessiveCost(output);
  if (excess) throw new UsageError(`The network ${excess}. Use fewer or narrower operations.`);
  const order = topologicalSort([output]);
  const positions = new Map(order.map((value, at) => [value, at]));
  const variables: Variable[] = [];
  const nodes = order.map((original, at): StoredNode => {
    const isTable = original.node.op === 'constant' && !sameShape(original, SCALAR);
    const value = isTable
      ? variable(`constant.${at}`, original, Float32Array.from(original.node.values))
      : original;
    const { node, rows, columns } = value;
    const isStorable = storedArity(node.op) !== undefined || readerOf(node.op) !== undefined;
    if (!isStorable || mixesRows(value)) {
      throw new UsageError(
        'A prediction must depend on its own row alone. Use noise and batch statistics only where scope.training is true.',
      );
    }
    if (isVariable(value)) variables.push(value);
    const shared = { op: node.op, rows, columns };
    if ('name' in node) return { ...shared, name: node.name };
    if (node.op === 'constant') return { ...shared, value: String(node.values[0]) };
    return {
      ...node,
      ...shared,
      operands: value.operands.map((operand) => positions.get(operand) as number),
    };
  });
  return { nodes, variables };
}

/** The inverse of `serializeGraph`. `valuesOf` looks a stored tensor up by name. */
export function parseGraph(nodes: readonly StoredNode[], valuesOf: ValuesOf): Tensor {
  const built: Tensor[] = [];
  for (const stored of nodes) {
    const operands = (stored.operands ?? []).map((at) => built[at]);
    const value = operands.every(Boolean) ? parseNode(stored, operands, valuesOf) : undefined;
    if (!value || !sameShape(value, stored) || mixesRows(value)) {
      throw new ModelFileError(
        `Node ${built.length} of the model's graph (${JSON.stringify(stored.op)}) is not valid.`,
      );
    }
    built.push(value);
  }
  const output = built.at(-1);
  if (!output) throw new ModelFileError("The model's graph is empty.");
  return output;
}

function mixesRows(value: Tensor): boolean {
  return value.rows !== BATCH && value.operands.some((operand) => operand.rows === BATCH);
}

function parseNode(stored: StoredNode, operands: Tensor[], valuesOf: ValuesOf): Tensor | undefined {
  const { op, start = 0, columns } = stored;
  const read = readerOf(op);
  if (read) return read(stored, valuesOf);
  if (operands.length !== storedArity(op)) return undefined;
  try {
    return op === 'broadcast'
      ? operands[0].broadcast(stored)
      : applySized((op === 'slice' ? { op, start } : { op }) as Node, operands, columns);
  } catch {
    // Operands that do not fit: the caller names the node.
    return undefined;
  }
}
