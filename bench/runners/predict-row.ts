import { train } from 'steepest';
import { readDataset } from 'steepest/node';
import { printResult, readJob } from './job.js';
import { latency } from './latency.js';

export interface RowRun {
  readonly seconds: number;
  readonly prediction: unknown;
}

interface RowJob {
  readonly path: string;
  readonly target: string;
  readonly hidden: number[];
  readonly row: Record<string, string | number>;
}

const { path, target, hidden, row } = readJob<RowJob>();
const model = await train((await readDataset(path)).train, { target, hidden });
printResult<RowRun>({
  seconds: await latency(() => model.predict(row)),
  prediction: model.predict(row).prediction,
});
