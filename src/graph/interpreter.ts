import { randomBits, randomUnit } from '../core/random.js';
import { BATCH, type Clock, ELEMENTWISE, type Node, type Shape, topologicalSort } from './primitives.js';

/** As much of a tensor as it takes to evaluate one. */
export interface Expression extends Shape {
  readonly node: Node;
  readonly operands: readonly Expression[];
}

type Instruction = (batchRows: number, clock: Clock) => void;

/** The key of the counter-based numbers that `stream` draws in one step. */
export function streamKey(clock: Clock, stream: number): number {
  return randomBits(randomBits(clock.seed, clock.step), stream);
}

/** Evaluates a graph in plain float64, a primitive at a time. This defines what backends must compute. */
export class Interpreter {
  readonly #values = new Map<Expression, Float64Array>();
  readonly #instructions: Instruction[] = [];

  /** `capacity` is the most rows that a batch will have. */
  constructor(roots: Iterable<Expression>, capacity: number) {
    for (const value of topologicalSort(roots)) {
      const result = new Float64Array(rowsOf(value, capacity) * value.columns);
      if ('values' in value.node) result.set(value.node.values);
      this.#values.set(value, result);
      const operands = value.operands.map((operand) => this.valuesOf(operand));
      const instruction = translate(value, result, operands);
      if (instruction) this.#instructions.push(instruction);
    }
  }

  /** Row-major storage: write to it for an input or variable, and read it after `run`. */
  valuesOf(value: Expression): Float64Array {
    return this.#values.get(value) as Float64Array;
  }

  run(batchRows: number, clock: Clock): void {
    for (const instruction of this.#instructions) instruction(batchRows, clock);
  }
}

export function rowsOf(shape: Shape, batchRows: number): number {
  return shape.rows === BATCH ? batchRows : shape.rows;
}

function translate(
  value: Expression,
  result: Float64Array,
  operands: Float64Array[],
): Instruction | undefined {
  const { node, columns } = value;
  const [a, b, base] = operands;
  const [first, second] = value.operands;
  const fill =
    (cell: (row: number, column: number, batchRows: number, clock: Clock) => number): Instruction =>
    (batchRows, clock) => {
      for (let row = 0, rows = rowsOf(value, batchRows); row < rows; row++) {
        for (let column = 0; column < columns; column++) {
          result[row * columns + column] = cell(row, column, batchRows, clock);
        }
      }
    };
  switch (node.op) {
    case 'constant':
    case 'variable':
    case 'input':
      return undefined;
    case 'columnIndex':
      return fill((_, column) => column);
    case 'batchRows':
      return fill((_row, _column, batchRows) => batchRows);
    case 'clock':
      return fill((_row, _column, _batchRows, clock) => clock[node.field]);
    case 'random':
      return fill((row, column, _, clock) =>
        randomUnit(streamKey(clock, node.stream), row * columns + column),
      );
    case 'transpose':
      return fill((row, column) => a[column * first.columns + row]);
    case 'take':
      return fill(
        (row, column) =>
          a[
            row * first.columns + clamped(b[(second.rows === 1 ? 0 : row * columns) + column], first.columns)
          ],
      );
    case 'slice':
      return fill((row, column) => {
        const from = column + node.start;
        return from >= 0 && from < first.columns ? a[row * first.columns + from] : 0;
      });
    case 'tile':
      return fill((row, column) => a[row * first.columns + (column % first.columns)]);
    case 'sumTiles':
      return fill((row, column) =>
        fold(ELEMENTWISE.add, a, row * first.columns + column, columns, first.columns / columns),
      );
    case 'gather':
      return fill((row, column) => a[clamped(b[row], first.rows) * columns + column]);
    case 'scatterAdd':
    case 'scatterAddUsed':
    case 'setRows':
      return (batchRows) => {
        if (base) result.set(base);
        else result.fill(0);
        for (let at = 0; at < rowsOf(first, batchRows) * columns; at++) {
          const cell = clamped(b[Math.floor(at / columns)], value.rows) * columns + (at % columns);
          result[cell] = base ? a[at] : result[cell] + a[at];
        }
      };
    case 'rowSum':
      return fill((row) => fold(ELEMENTWISE.add, a, row * first.columns, 1, first.columns));
    case 'rowMax':
      return fill((row) => fold(ELEMENTWISE.max, a, row * first.columns, 1, first.columns));
    case 'columnSum':
      return fill((_, column, batchRows) =>
        fold(ELEMENTWISE.add, a, column, columns, rowsOf(first, batchRows)),
      );
    case 'matmul':
    case 'matmulTransposed':
      return matmul(value, result, a, b);
    case 'rowDots':
      return fill((row, column) => {
        let sum = 0;
        for (let k = 0; k < first.columns; k++)
          sum += a[row * first.columns + k] * b[column * first.columns + k];
        return sum;
      });
    default:
      return elementwise(value, ELEMENTWISE[node.op], result, operands);
  }
}

/** An index as a whole number below `count`. */
export function clamped(index: number, count: number): number {
  return Math.min(Math.max(Math.trunc(index) || 0, 0), count - 1);
}

const { add, sub, mul, div, sqrt, max, greater, select } = ELEMENTWISE;

function elementwise(
  value: Expression,
  compute: (...values: number[]) => number,
  result: Float64Array,
  [a, b = a, c = a]: Float64Array[],
): Instruction {
  const { columns } = value;
  // A step's uniforms, which are worked out anew for every step.
  if (value.rows === 1 && columns === 1) {
    return () => {
      result[0] = compute(a[0], b[0], c[0]);
    };
  }
  const strides = value.operands.map((shape) => [
    shape.rows === 1 ? 0 : shape.columns,
    shape.columns === 1 ? 0 : 1,
  ]);
  const [[aRow, aColumn], [bRow, bColumn] = [0, 0], [cRow, cColumn] = [0, 0]] = strides;
  return (batchRows) => {
    for (let row = 0, at = 0, rows = rowsOf(value, batchRows); row < rows; row++) {
      for (let column = 0; column < columns; column++, at++) {
        const x = a[row * aRow + column * aColumn];
        const y = b[row * bRow + column * bColumn];
        const z = c[row * cRow + column * cColumn];
        // An engine inlines only a call that always has the same callee, so the commonest primitives each get one.
        if (compute === mul) result[at] = mul(x, y);
        else if (compute === add) result[at] = add(x, y);
        else if (compute === sub) result[at] = sub(x, y);
        else if (compute === div) result[at] = div(x, y);
        else if (compute === select) result[at] = select(x, y, z);
        else if (compute === greater) result[at] = greater(x, y);
        else if (compute === max) result[at] = max(x, y);
        else if (compute === sqrt) result[at] = sqrt(x);
        else result[at] = compute(x, y, z);
      }
    }
  };
}

function fold(
  combine: (a: number, b: number) => number,
  values: Float64Array,
  start: number,
  stride: number,
  count: number,
): number {
  let total = values[start];
  for (let at = 1; at < count; at++) total = combine(total, values[start + at * stride]);
  return total;
}

function matmul(value: Expression, result: Float64Array, a: Float64Array, b: Float64Array): Instruction {
  const { columns } = value;
  const [left, right] = value.operands;
  const [rowStride, innerStride] = value.node.op === 'matmul' ? [left.columns, 1] : [1, left.columns];
  return (batchRows) => {
    const rows = rowsOf(value, batchRows);
    const depth = rowsOf(right, batchRows);
    result.fill(0, 0, rows * columns);
    for (let row = 0; row < rows; row++) {
      for (let inner = 0; inner < depth; inner++) {
        const factor = a[row * rowStride + inner * innerStride];
        if (factor === 0) continue;
        for (let column = 0; column < columns; column++) {
          result[row * columns + column] += factor * b[inner * columns + column];
        }
      }
    }
  };
}
