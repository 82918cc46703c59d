import { DataError } from '../core/errors.js';
import { copyRow, type MatrixLike, toMatrix } from '../core/matrix.js';
import { BATCH, type Shape } from './primitives.js';
import { SCALAR, Tensor, type Variable } from './tensor.js';

/** A tensor from rows of numbers, from one row, or from one number. */
export function tensor(source: number | ArrayLike<number> | MatrixLike): Tensor {
  if (typeof source === 'number') return tensor([[source]]);
  if ('length' in source && typeof source[0] === 'number') return tensor([source as ArrayLike<number>]);
  const matrix = toMatrix(source as MatrixLike, 'the tensor');
  const { rows, columns } = matrix;
  if (rows * columns === 0) throw new DataError('A tensor needs at least one value.');
  const values = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    // Arrays are read directly, to keep the digits that float32 drops.
    if (Array.isArray(source)) values.set(source[row], row * columns);
    else copyRow(matrix, row, values, row * columns);
  }
  return new Tensor({ op: 'constant', values }, [], matrix);
}

/** A batch of the rows that a step is given under `name`. */
export function input(name: string, columns: number): Tensor {
  return new Tensor({ op: 'input', name }, [], { rows: BATCH, columns });
}

export function variable(
  name: string,
  shape: Shape,
  values: Float32Array = new Float32Array(shape.rows * shape.columns),
): Variable {
  return new Tensor({ op: 'variable', name, values }, [], shape) as Variable;
}

export function isVariable(value: Tensor): value is Variable {
  return value.node.op === 'variable';
}

/** The row 0, 1, 2, … */
export function columnIndex(columns: number): Tensor {
  return new Tensor({ op: 'columnIndex' }, [], { rows: 1, columns });
}

/** Uniform numbers between 0 and 1, fixed by the seed, the step, the stream and the position. */
export function random(shape: Shape, stream: number): Tensor {
  return new Tensor({ op: 'random', stream }, [], shape);
}

export function clock(field: 'step' | 'learningRate'): Tensor {
  return new Tensor({ op: 'clock', field }, [], SCALAR);
}
