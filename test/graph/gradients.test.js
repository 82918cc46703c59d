import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gather, grad, gradients, scatterAdd, sumTiles, tensor, tile } from 'steepest';
import { DERIVATIVES } from '../../dist/graph/derivatives.js';
import { input } from '../../dist/graph/leaves.js';
import { ELEMENTWISE } from '../../dist/graph/primitives.js';
import { parseGraph, serializeGraph } from '../../dist/graph/serialize.js';
import { apply } from '../../dist/graph/tensor.js';
import { assertNear, randomMatrix } from '../support/programs.js';

const STEP = 1e-6;
const [FULL, ROW, COLUMN, ONE] = [
  [3, 4],
  [1, 4],
  [3, 1],
  [1, 1],
];
const BY_ARITY = {
  1: [[FULL]],
  2: [
    [FULL, FULL],
    [FULL, ROW],
    [COLUMN, FULL],
    [ROW, COLUMN],
    [ONE, FULL],
  ],
  3: [
    [FULL, FULL, FULL],
    [FULL, ROW, ONE],
    [COLUMN, ONE, ROW],
  ],
};
const STRUCTURAL_SHAPES = { matmul: [[FULL, [4, 2]]], matmulTransposed: [[FULL, [3, 2]]] };

const INDICES = tensor([[2], [0], [2]]);
/** The primitives that take more than tensors to differentiate. */
const CALLS = {
  broadcast: (x) => x.broadcast({ rows: 3, columns: 4 }),
  slice: (x) => x.slice(1, 3),
  tile: (x) => tile(x, 3),
  sumTiles: (x) => sumTiles(x, 2),
  gather: (x) => gather(x, INDICES),
  scatterAdd: (x) => scatterAdd(x, INDICES, 5),
};

function rowsOf(seed, [rows, columns]) {
  const { values } = randomMatrix(seed, rows, columns);
  return Array.from({ length: rows }, (_, row) => [...values.subarray(row * columns, (row + 1) * columns)]);
}

function finiteDifferences(f, operands, which) {
  const at = (row, column, change) => {
    const moved = structuredClone(operands);
    moved[which][row][column] += change;
    return f(moved.map(tensor)).toNumber();
  };
  return operands[which].map((cells, row) =>
    cells.map((_, column) => (at(row, column, STEP) - at(row, column, -STEP)) / (2 * STEP)),
  );
}

// These two are defined not to follow the function's slope, and have tests of their own.
for (const op of Object.keys(DERIVATIVES).filter((name) => name !== 'detach' && name !== 'take')) {
  test(`the derivative of ${op} agrees with finite differences`, () => {
    const prepare = ([first, ...rest]) => {
      if (op === 'log' || op === 'sqrt') return [first.abs()];
      return [op === 'select' ? first.greater(0) : first, ...rest];
    };
    const f = (operands) => {
      const result = CALLS[op]?.(operands[0]) ?? apply(op, ...prepare(operands));
      return result.mul(tensor(rowsOf(7, [result.rows, result.columns]))).sum();
    };
    const cases =
      op === 'broadcast'
        ? [[ROW], [COLUMN], [ONE]]
        : (STRUCTURAL_SHAPES[op] ?? BY_ARITY[ELEMENTWISE[op]?.length ?? 1]);
    for (const shapes of cases) {
      const operands = shapes.map((shape, at) => rowsOf(at, shape));
      const tensors = operands.map(tensor);
      for (const [which, gradient] of gradients(f(tensors), tensors).entries()) {
        assertNear(
          gradient.toArray(),
          finiteDifferences(f, operands, which),
          1e-6,
          `operand ${which} of ${shapes}`,
        );
      }
    }
  });
}

test('detach stops a gradient, and take refuses one', () => {
  assert.deepEqual(grad((x) => x.mul(x.detach()).sum())(tensor([2, 3])).toArray(), [[2, 3]]);
  assert.throws(() => grad((x) => x.take(tensor([0])).sum())(tensor([2, 3])), /take has no derivative/);
});

test('grad is with respect to the first argument alone, and can be taken twice', () => {
  const x = tensor(3);
  assert.equal(grad((a, b) => a.mul(b))(x, x).toNumber(), 3);
  assert.equal(grad(grad((a) => a.square().mul(a)))(x).toNumber(), 18);
  assert.equal(grad(() => tensor(1))(x).toNumber(), 0);
});

test('a chain deeper than the call stack is differentiated', () => {
  const f = (x) => Array.from({ length: 20_000 }).reduce((value) => value.add(x), x);
  assert.equal(grad(f)(tensor(1)).toNumber(), 20_001);
});

test('mistakes in shapes and values are named', () => {
  const a = tensor([
    [1, 2, 3],
    [4, 5, 6],
  ]);
  assert.throws(() => a.matmul(a), /2 x 3 and 2 x 3/);
  assert.throws(() => a.add(tensor([1, 2])), /sizes must be equal or 1/);
  assert.throws(() => a.sum(1), /per 'row' or per 'column'/);
  assert.throws(() => a.add([1, 2, 3]), /Wrap arrays in tensor/);
  assert.throws(() => grad((x) => x)(a), /Take its mean/);
  assert.throws(() => tensor([[1, 2], [3]]), /row 2.*has 1 values/);
  assert.throws(() => tensor([[1, null]]), /row 1, column 2.*null/);
  assert.throws(() => tensor([]), /at least one value/);
  assert.throws(() => input('x', 3).toArray(), /part of a training step/);
});

test('a stored graph gives the same values, and one that mixes rows cannot be stored', () => {
  const output = tensor([
    [1, -2],
    [3, 4],
  ])
    .max(Number.NEGATIVE_INFINITY)
    .matmul(tensor([[0.5], [0.25]]))
    .exp();
  const { nodes, variables } = serializeGraph(output);
  const valuesOf = (name) => variables.find(({ node }) => node.name === name)?.node.values;
  assert.deepEqual(parseGraph(JSON.parse(JSON.stringify(nodes)), valuesOf).toArray(), output.toArray());
  assert.throws(() => parseGraph(nodes, () => undefined), /Node 0 .* is not valid/);
  const x = input('x', 2);
  assert.throws(() => serializeGraph(x.sub(x.mean('column'))), /its own row alone/);
});
