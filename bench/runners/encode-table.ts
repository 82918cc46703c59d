import { readDataset } from 'steepest/node';
import { encodeTable, fitFeatures } from '../../dist/features/index.js';
import { printResult, readJob } from './job.js';

export interface EncodingRun {
  readonly seconds: number;
  readonly rows: number;
  readonly columns: number;
}

const { path, target } = readJob<{ path: string; target: string }>();
const start = performance.now();
const { train: table } = await readDataset(path);
const { rows, columns } = encodeTable(fitFeatures(table, undefined, { targets: [target] }), table).matrix;
printResult<EncodingRun>({ seconds: (performance.now() - start) / 1000, rows, columns });
