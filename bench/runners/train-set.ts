// Trains a preset on a public set as a user would, and measures the model that comes out.

import { type Recipe, train } from 'steepest';
import { exportJs } from 'steepest/export';
import { readDataset } from 'steepest/node';
import { cellText } from '../../dist/inspection/rows.js';
import type { PublicSet } from '../public-sets.js';
import { printResult, readJob } from './job.js';
import { latency } from './latency.js';

export interface SetJob extends PublicSet {
  readonly files: readonly [training: string, test: string];
  readonly preset: Recipe['preset'];
  readonly seed: number;
  /** Whether to time one row, which takes most of a second. */
  readonly timesRow: boolean;
}

export interface SetResult {
  readonly seconds: number;
  /** The log loss or the RMSE. */
  readonly error: number;
  readonly accuracy?: number;
  readonly fileBytes: number;
  readonly exportBytes: number;
  readonly rowSeconds?: number;
}

const { files, target, task, codes = [], preset, seed, timesRow } = readJob<SetJob>();
const [rows, test] = await Promise.all(files.map(async (file) => (await readDataset(file)).train));
const columns = Object.fromEntries(codes.map((name) => [name, 'category' as const]));
const model = await train(rows, { target, task, columns, test, preset, seed });
const metrics = model.test as { loss: number; rmse?: number; accuracy?: number };
const records = Array.from({ length: 100 }, (_, row) =>
  Object.fromEntries(
    test.columns.map((column) => [
      column.name,
      column.kind === 'numbers' ? column.values[row] : cellText(column, row),
    ]),
  ),
);
printResult<SetResult>({
  seconds: model.seconds,
  error: metrics.rmse ?? metrics.loss,
  accuracy: metrics.accuracy,
  fileBytes: model.toBytes().length,
  exportBytes: Buffer.byteLength(exportJs(model).code),
  rowSeconds: timesRow ? await latency((call) => model.predict(records[call % records.length])) : undefined,
});
