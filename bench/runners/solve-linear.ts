// Encodes a table, solves softmax regression on it, and leaves the features and its probabilities for the peer.

import { train } from 'steepest';
import { readDataset } from 'steepest/node';
import { isSparse } from '../../dist/core/matrix.js';
import { labelsOf } from '../../dist/data/columns.js';
import type { StringColumn } from '../../dist/data/table.js';
import { encodeTable, fitFeatures } from '../../dist/features/index.js';
import { writeNpy } from '../data/npy.js';
import { printResult, readJob } from './job.js';

export interface SolvingRun {
  readonly seconds: number;
  readonly steps: number;
  readonly rows: number;
  readonly columns: number;
  readonly sparse: boolean;
}

const { path, target, prefix } = readJob<{ path: string; target: string; prefix: string }>();
const { train: table } = await readDataset(path);
const x = encodeTable(fitFeatures(table, undefined, { targets: [target] }), table).matrix;
const y = Int32Array.from(labelsOf(table.columns.find(({ name }) => name === target) as StringColumn).codes);

const start = performance.now();
const model = await train(
  { x, y },
  { preset: 'plain', task: 'classify', vectors: 'none', optimizer: 'lbfgs' },
);
const seconds = (performance.now() - start) / 1000;

const arrays = {
  y,
  values: x.values,
  probabilities: Float32Array.from(model.predictFlat(x).values),
  ...(isSparse(x) && { indices: Int32Array.from(x.indices), offsets: Int32Array.from(x.offsets) }),
};
for (const [name, values] of Object.entries(arrays)) writeNpy(`${prefix}-${name}.npy`, values, { copies: 1 });
printResult<SolvingRun>({
  seconds,
  steps: model.history.length,
  rows: x.rows,
  columns: x.columns,
  sparse: isSparse(x),
});
