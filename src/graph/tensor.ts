import { UsageError } from '../core/errors.js';
import { Interpreter } from './interpreter.js';
import {
  BATCH,
  type ElementwiseOp,
  type Node,
  type Shape,
  type StructuralOp,
  sameShape,
  topologicalSort,
  type VariableNode,
  ZERO_CLOCK,
} from './primitives.js';
import { resultShape } from './shapes.js';

export type Operand = Tensor | number;

/** What a reduction gives one value for. Named by the result, so that there is no axis number to mix up. */
export type Per = 'row' | 'column';

/**
 * A matrix, row, column or scalar. A tensor records how it is computed and holds no resources:
 * `toArray` works it out, and training compiles it.
 */
export class Tensor implements Shape {
  readonly node: Node;
  readonly operands: readonly Tensor[];
  /** A count, or `BATCH`. */
  readonly rows: number;
  readonly columns: number;

  constructor(node: Node, operands: readonly Tensor[], shape: Shape) {
    this.node = node;
    this.operands = operands;
    this.rows = shape.rows;
    this.columns = shape.columns;
  }

  add(other: Operand): Tensor {
    return apply('add', this, other);
  }

  sub(other: Operand): Tensor {
    return apply('sub', this, other);
  }

  mul(other: Operand): Tensor {
    return apply('mul', this, other);
  }

  div(other: Operand): Tensor {
    return apply('div', this, other);
  }

  /** The larger of each pair. At a tie, the gradient goes to `other`. */
  max(other: Operand): Tensor {
    return apply('max', this, other);
  }

  min(other: Operand): Tensor {
    return this.neg().max(toTensor(other).neg()).neg();
  }

  /** 1 where this is greater, else 0. */
  greater(other: Operand): Tensor {
    return apply('greater', this, other);
  }

  /** 1 where the two are equal, else 0. */
  equal(other: Operand): Tensor {
    return apply('equal', this, other);
  }

  neg(): Tensor {
    return apply('neg', this);
  }

  abs(): Tensor {
    return apply('abs', this);
  }

  floor(): Tensor {
    return apply('floor', this);
  }

  square(): Tensor {
    return this.mul(this);
  }

  sqrt(): Tensor {
    return apply('sqrt', this);
  }

  exp(): Tensor {
    return apply('exp', this);
  }

  log(): Tensor {
    return apply('log', this);
  }

  cos(): Tensor {
    return apply('cos', this);
  }

  /** The same values, with no gradient flowing back. */
  detach(): Tensor {
    return apply('detach', this);
  }

  /** Repeats a row, column or scalar to fill `shape`. */
  broadcast(shape: Shape): Tensor {
    const filled = resultShape('broadcast', [this, shape]);
    return sameShape(this, filled) ? this : new Tensor({ op: 'broadcast' }, [this], filled);
  }

  matmul(other: Tensor): Tensor {
    return apply('matmul', this, other);
  }

  /** The matrix product of this tensor's transpose and `other`. */
  matmulTransposed(other: Tensor): Tensor {
    return apply('matmulTransposed', this, other);
  }

  transpose(): Tensor {
    return apply('transpose', this);
  }

  /** The columns from `start` up to, but without, `end`. */
  slice(start: number, end = this.columns): Tensor {
    if (!(Number.isInteger(start) && start >= 0 && end <= this.columns))
      throw new UsageError(`Columns ${start} to ${end} are not within a tensor of ${this.columns} columns.`);
    return applySized({ op: 'slice', start }, [this], end - start);
  }

  /** From each row, the columns that the same row of `indices`, or its only row, names. They are clamped to the row. */
  take(indices: Tensor): Tensor {
    return apply('take', this, indices);
  }

  /** The sum of each row, of each column, or of everything. */
  sum(per?: Per): Tensor {
    if (per === undefined) return this.sum('row').sum('column');
    if (per === 'row') return this.columns === 1 ? this : apply('rowSum', this);
    if (per === 'column') return this.rows === 1 ? this : apply('columnSum', this);
    throw new UsageError(`A sum or mean is per 'row' or per 'column', not ${JSON.stringify(per)}.`);
  }

  /** The mean of each row, of each column, or of everything. A short batch divides by its own size. */
  mean(per?: Per): Tensor {
    const rows = this.rows === BATCH ? new Tensor({ op: 'batchRows' }, [], SCALAR) : scalar(this.rows);
    const count = toTensor(per === 'row' ? 1 : rows).mul(per === 'column' ? 1 : this.columns);
    return this.sum(per).div(count);
  }

  /** The largest value of each row. */
  rowMax(): Tensor {
    return this.columns === 1 ? this : apply('rowMax', this);
  }

  /** Works the values out, in float64. */
  toArray(): number[][] {
    if (topologicalSort<Tensor>([this]).some(({ rows, node }) => rows === BATCH || node.op === 'clock')) {
      throw new UsageError('This tensor is part of a training step, so it has no values outside of one.');
    }
    const interpreter = new Interpreter([this], 0);
    interpreter.run(0, ZERO_CLOCK);
    const values = interpreter.valuesOf(this);
    return Array.from({ length: this.rows }, (_, row) => [
      ...values.subarray(row * this.columns, (row + 1) * this.columns),
    ]);
  }

  /** The value of a 1 x 1 tensor. */
  toNumber(): number {
    if (!sameShape(this, SCALAR)) throw new UsageError('toNumber needs a single value; use toArray.');
    return this.toArray()[0][0];
  }
}

/** A tensor that a step may replace: a weight, or an optimizer's state. */
export type Variable = Tensor & { readonly node: VariableNode };

export const SCALAR: Shape = { rows: 1, columns: 1 };

export function apply(op: ElementwiseOp | Exclude<StructuralOp, 'slice'>, ...operands: Operand[]): Tensor {
  return applySized({ op }, operands);
}

/** For a primitive whose operands leave the `size` of one side open. */
export function applySized(node: Node, operands: readonly Operand[], size?: number): Tensor {
  const tensors = operands.map(toTensor);
  return new Tensor(node, tensors, resultShape(node.op as StructuralOp, tensors, size));
}

export function scalar(value: number): Tensor {
  return new Tensor({ op: 'constant', values: Float64Array.of(value) }, [], SCALAR);
}

export function toTensor(operand: Operand): Tensor {
  if (operand instanceof Tensor) return operand;
  if (typeof operand === 'number') return scalar(operand);
  throw new UsageError(`Expected a tensor or a number, not ${typeof operand}. Wrap arrays in tensor().`);
}

/** `a` where `condition` is not 0, else `b`. */
export function select(condition: Tensor, a: Operand, b: Operand): Tensor {
  return apply('select', condition, a, b);
}
