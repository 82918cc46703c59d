import { readFileSync } from 'node:fs';
import { load } from 'steepest';
import { readJob } from './job.js';
import { type PredictionJob, timePrediction } from './prediction-job.js';

const job = readJob<PredictionJob>();
const model = await load(readFileSync(job.model));
await timePrediction(
  job,
  (values, rows) => model.predictFlat({ rows, columns: job.layers[0], values }),
  (answer) => answer.values,
);
