import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { onnxNetwork } from '../data/onnx.js';
import { dataPath, prepareJob } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import { type Comparison, comparisonTable, type Section, seconds } from '../report/section.js';
import { readExamples, type TrainingJob } from '../runners/job.js';
import type { PredictionRun } from '../runners/prediction-job.js';
import { lowest } from '../statistics.js';
import { type DenseLayer, layersOf, trainWorkload } from '../steepest.js';
import { standardWorkload, type Workload } from '../workloads.js';

const ROWS = 10_000;
const TOLERANCE = 1e-4;

export async function prediction(machine: Machine, options: Options): Promise<Section> {
  const mnist = standardWorkload('mnist-small');
  const inputs: Record<string, Workload> = {
    MNIST: mnist,
    dense: { ...mnist, data: 'synthetic', rows: ROWS },
  };
  const comparisons: Comparison[] = [];
  const problems: string[] = [];
  for (const [kind, workload] of Object.entries(inputs)) {
    const job = { ...(await prepareJob(workload, options)), rows: ROWS, epochs: 1 };
    const model = await trainWorkload(job, readExamples(job));
    const path = dataPath('prediction.safetensors');
    writeFileSync(path, model.toBytes());
    const theirs = machine.has('onnx') ? await timeOnnx(machine, job, layersOf(model)) : [];
    for (const node of machine.nodes) {
      const runner = machine.runner('predict-library', { ...job, model: path }, node);
      const { result: ours } = await runJson<PredictionRun>(runner);
      const compare = (rows: string, timing: 'oneRow' | 'allRows'): Comparison => ({
        measure: `${rows}, Node ${node.major}`,
        ours: seconds(ours[timing]),
        against: 'ONNX Runtime',
        theirs: lowest(theirs.map((run) => run[timing])),
      });
      comparisons.push(compare(`One ${kind} row`, 'oneRow'), compare(`10,000 ${kind} rows`, 'allRows'));
      const gaps = theirs.flatMap((run) =>
        run.probabilities.map((p, at) => Math.abs(p - ours.probabilities[at])),
      );
      if (!gaps.every((gap) => gap <= TOLERANCE)) {
        problems.push(
          `The probabilities of ${kind} rows differ by ${Math.max(...gaps)} on Node ${node.major}.`,
        );
      }
    }
  }
  return { blocks: [comparisonTable(comparisons)], problems };
}

async function timeOnnx(machine: Machine, job: TrainingJob, layers: DenseLayer[]): Promise<PredictionRun[]> {
  // steepest's model divides pixels by 255 itself; here that costs nothing, as part of the first weights.
  const [first, ...others] = layers;
  const scale = job.data === 'synthetic' ? 1 : 1 / 255;
  const model = dataPath('prediction.onnx');
  writeFileSync(
    model,
    onnxNetwork([{ ...first, weight: first.weight.map((value) => value * scale) }, ...others]),
  );
  const runs: PredictionRun[] = [];
  for (const threads of new Set([1, availableParallelism()])) {
    runs.push(
      (await runJson<PredictionRun>(machine.runner('predict-onnx', { ...job, model, threads }))).result,
    );
  }
  return runs;
}
