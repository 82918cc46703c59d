// Each primitive of a prediction graph as ONNX nodes, on float32 tensors of two axes.

import { UsageError } from '../../core/errors.js';
import { BATCH, type Op, sameShape, topologicalSort } from '../../graph/primitives.js';
import { SCALAR, type Tensor } from '../../graph/tensor.js';
import type { OnnxBuilder, Value } from './builder.js';

/** The primitives that ONNX has under another name. */
const RENAMED = {
  detach: 'Identity',
  neg: 'Neg',
  abs: 'Abs',
  floor: 'Floor',
  sqrt: 'Sqrt',
  exp: 'Exp',
  log: 'Log',
  cos: 'Cos',
  tanh: 'Tanh',
  sigmoid: 'Sigmoid',
  softplus: 'Softplus',
  add: 'Add',
  sub: 'Sub',
  mul: 'Mul',
  div: 'Div',
  matmul: 'MatMul',
  transpose: 'Transpose',
} satisfies Partial<Record<Op, string>>;

/** Adds the nodes from the encoded rows `x` to `output`. */
export function lowerGraph(onnx: OnnxBuilder, output: Tensor, x: Value): Value {
  const lowered = new Map<Tensor, Value>();
  // On demand, so that the zero of a ReLU leaves no unused constant behind.
  const nameOf = (value: Tensor): Value => {
    if (!lowered.has(value)) lowered.set(value, lower(onnx, value, x, nameOf));
    return lowered.get(value) as Value;
  };
  for (const value of topologicalSort([output])) if (value.operands.length > 0) nameOf(value);
  return nameOf(output);
}

function lower(onnx: OnnxBuilder, value: Tensor, x: Value, nameOf: (operand: Tensor) => Value): Value {
  const { node, rows, columns, operands } = value;
  if (node.op === 'max' && isZero(operands[1])) return onnx.node('Relu', [nameOf(operands[0])]);
  const inputs = operands.map(nameOf);
  const [a, b, c] = inputs;
  const whole = (...values: number[]): Value => onnx.constant('int64', values);
  const indices = (count: number): Value =>
    onnx.cast(
      onnx.node('Clip', [b, ...[0, count - 1].map((bound) => onnx.constant('float', bound))]),
      'int64',
    );
  const flat = (count: number): Value => onnx.node('Reshape', [indices(count), whole(-1)]);
  switch (node.op) {
    case 'input':
      return x;
    case 'constant':
      return onnx.constant('float', node.values, [rows, columns]);
    case 'variable':
      return onnx.constant('float', node.values, [rows, columns], node.name);
    case 'columnIndex':
      return onnx.constant('float', [...Array(columns).keys()], [1, columns]);
    case 'broadcast': {
      const height = rows === BATCH ? onnx.node('Gather', [onnx.node('Shape', [x]), whole(0)]) : whole(rows);
      return onnx.node('Expand', [a, onnx.node('Concat', [height, whole(columns)], { axis: 0 })]);
    }
    case 'max':
      return onnx.node('Max', inputs);
    case 'greater':
      return onnx.cast(onnx.node('Greater', inputs), 'float');
    case 'equal':
      return onnx.cast(onnx.node('Equal', inputs), 'float');
    case 'select':
      return onnx.node('Where', [onnx.cast(a, 'bool'), b, c]);
    case 'matmulTransposed':
      return onnx.node('Gemm', inputs, { transA: 1 });
    case 'rowSum':
      return onnx.node('ReduceSum', [a, whole(1)]);
    case 'columnSum':
      return onnx.node('ReduceSum', [a, whole(0)]);
    case 'rowMax':
      return onnx.node('ReduceMax', [a], { axes: [1] });
    case 'take':
      return operands[1].rows === 1
        ? onnx.node('Gather', [a, flat(operands[0].columns)], { axis: 1 })
        : onnx.node('GatherElements', [a, indices(operands[0].columns)], { axis: 1 });
    case 'gather':
      return onnx.node('Gather', [a, flat(operands[0].rows)], { axis: 0 });
    case 'slice': {
      const [before, after] = [-node.start, node.start + columns - operands[0].columns].map((size) =>
        Math.max(0, size),
      );
      const padded = before + after > 0 ? onnx.node('Pad', [a, whole(0, before, 0, after)]) : a;
      return onnx.node('Slice', [
        padded,
        whole(node.start + before),
        whole(node.start + before + columns),
        whole(1),
      ]);
    }
    case 'tile':
      return onnx.node('Tile', [a, whole(1, columns / operands[0].columns)]);
    case 'sumTiles': {
      const tiles = onnx.node('Reshape', [a, whole(0, operands[0].columns / columns, columns)]);
      return onnx.node('ReduceSum', [tiles, whole(1)], { keepdims: 0 });
    }
    case 'batchRows':
    case 'clock':
    case 'random':
    case 'rowDots':
    case 'scatterAdd':
    case 'scatterAddUsed':
    case 'setRows':
      throw new UsageError(`${node.op} belongs to training, and cannot be exported.`);
    default:
      return onnx.node(RENAMED[node.op], inputs);
  }
}

function isZero(value: Tensor): boolean {
  return value.node.op === 'constant' && sameShape(value, SCALAR) && value.node.values[0] === 0;
}
