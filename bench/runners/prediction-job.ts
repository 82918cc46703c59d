import { printResult, readExamples, type TrainingJob } from './job.js';
import { latency } from './latency.js';

export interface PredictionJob extends TrainingJob {
  readonly model: string;
  readonly threads?: number;
}

export interface PredictionRun {
  readonly oneRow: number;
  readonly allRows: number;
  /** The first rows' probabilities, from one call with all the rows. */
  readonly probabilities: readonly number[];
}

const DISTINCT_ROWS = 100;

/** Times `predict` on one row, a different one from call to call, and on all of the job's rows. */
export async function timePrediction<Answer>(
  job: PredictionJob,
  predict: (values: Float32Array, rows: number) => Answer | Promise<Answer>,
  probabilitiesOf: (answer: Answer) => ArrayLike<number>,
): Promise<void> {
  const all = Float32Array.from(readExamples(job).x);
  const [columns, classes] = [job.layers[0], job.layers[job.layers.length - 1]];
  const single = Array.from({ length: DISTINCT_ROWS }, (_, row) =>
    all.slice(row * columns, (row + 1) * columns),
  );
  printResult<PredictionRun>({
    oneRow: await latency((call) => predict(single[call % DISTINCT_ROWS], 1)),
    allRows: await latency(() => predict(all, job.rows)),
    probabilities: Array.from(probabilitiesOf(await predict(all, job.rows))).slice(
      0,
      DISTINCT_ROWS * classes,
    ),
  });
}
