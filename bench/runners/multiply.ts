// Times one dense matmul as a whole step, with the gathering of its rows and the storing of its result.

import { chooseBackend } from '../../dist/backends/choose.js';
import { Random } from '../../dist/core/random.js';
import { input, variable } from '../../dist/graph/leaves.js';
import { ZERO_CLOCK } from '../../dist/graph/primitives.js';
import { printResult, readJob } from './job.js';
import { latency } from './latency.js';

export interface MatmulJob {
  readonly rows: number;
  readonly inputs: number;
  readonly outputs: number;
  /** Xᵀ Y, as for a gradient, in place of X W. */
  readonly transposed: boolean;
}

export interface MatmulRun {
  readonly seconds: number;
  /** Of the last cell, against float64. */
  readonly error: number;
}

const { rows, inputs, outputs, transposed } = readJob<MatmulJob>();
const random = new Random(0);
const draw = (height: number, columns: number): { rows: number; columns: number; values: Float32Array } => ({
  rows: height,
  columns,
  values: Float32Array.from({ length: height * columns }, () => random.uniform()),
});
const [left, right] = [draw(rows, inputs), draw(transposed ? rows : inputs, outputs)];
const x = input('x', inputs);
const product = transposed
  ? x.matmulTransposed(input('y', outputs))
  : x.matmul(variable('w', right, right.values));
const data = { x: left, y: right };
const executable = chooseBackend().compile({ outputs: [product], updates: new Map() }, { resident: data });
const seconds = await latency(() => executable.run({ data, start: 0, rows }, ZERO_CLOCK));

const found = new Float32Array((transposed ? inputs : rows) * outputs);
executable.read(product, found);
let expected = 0;
for (let k = 0; k < right.rows; k++)
  expected +=
    left.values[transposed ? (k + 1) * inputs - 1 : (rows - 1) * inputs + k] *
    right.values[(k + 1) * outputs - 1];
printResult<MatmulRun>({ seconds, error: Math.abs(found[found.length - 1] / expected - 1) });
