import { readDataset } from 'steepest/node';
import { printResult, readJob } from './job.js';

export interface ReadingRun {
  readonly seconds: number;
  readonly rows: number;
  /** Of the job's column, to check that both sides read the same values. */
  readonly mean: number;
}

const { path, column, width, height } = readJob<{
  path: string;
  column: string;
  width: number;
  height: number;
}>();
const start = performance.now();
const { train } = await readDataset(path, { imageSize: { width, height } });
const seconds = (performance.now() - start) / 1000;
const found = train.columns.find(({ name }) => name === column);
const values =
  found?.kind === 'vectors' ? found.values.values : found?.kind === 'numbers' ? found.values : [];
let total = 0;
for (const value of values) total += value;
printResult<ReadingRun>({ seconds, rows: train.rows, mean: total / values.length });
