import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDataset } from 'steepest/node';
import type { Options } from '../options.js';
import { BUILD, DATA, DOWNLOADS } from '../paths.js';
import { readExamples, type TrainingJob } from '../runners/job.js';
import { layersOf, trainWorkload } from '../steepest.js';
import { classCount, type Workload } from '../workloads.js';
import { writeNpy } from './npy.js';
import { type Examples, syntheticExamples } from './synthetic.js';

/** A rate too small to move any weight. */
const STANDSTILL = 1e-30;

export function dataPath(name: string): string {
  mkdirSync(DATA, { recursive: true });
  return join(DATA, name);
}

/** Changes with a generator's code, so that a file from an older generator is never used. */
export function generatorStamp(module: string): string {
  const code = readFileSync(join(BUILD, `data/${module}.js`));
  return createHash('sha256').update(code).digest('hex').slice(0, 8);
}

/** Puts a workload's rows where every contender can read them. */
export async function prepareJob(workload: Workload, options: Options): Promise<TrainingJob> {
  const { data, rows, layers } = workload;
  if (data !== 'synthetic') {
    const job = { ...workload, ...files(data), images: options.images[data] };
    writeExamples(job, await readImages(job.images, workload));
    return job;
  }
  const shape = [rows, layers[0], classCount(workload)] as const;
  const job = { ...workload, ...files([...shape, generatorStamp('synthetic')].join('-')) };
  if (!existsSync(job.y)) writeExamples(job, syntheticExamples(...shape));
  return job;
}

/** Adds the weights that steepest starts from, for the peers to start from too. */
export async function withFirstWeights(job: TrainingJob): Promise<TrainingJob> {
  const few = readExamples({ ...job, rows: classCount(job) });
  const model = await trainWorkload(job, few, { epochs: 1, lr: STANDSTILL, threads: 1 });
  const weights = dataPath(`${job.name}-weights.f32`);
  writeFileSync(weights, Buffer.concat(layersOf(model).map(({ weight }) => new Uint8Array(weight.buffer))));
  return { ...job, weights };
}

/** Lends out a job with its rows repeated. The files are large, so they do not stay. */
export async function withCopies<Result>(
  base: TrainingJob,
  copies: number,
  use: (job: TrainingJob) => Promise<Result>,
): Promise<Result> {
  const job = { ...base, rows: base.rows * copies, ...files('copies') };
  try {
    writeExamples(job, readExamples(base), copies);
    return await use(job);
  } finally {
    for (const path of [job.x, job.y]) rmSync(path, { force: true });
  }
}

function files(name: string): { x: string; y: string } {
  return { x: dataPath(`${name}-x.npy`), y: dataPath(`${name}-y.npy`) };
}

function writeExamples(job: TrainingJob, { x, y }: Examples, copies = 1): void {
  writeNpy(job.x, x, { columns: job.layers[0], copies });
  writeNpy(job.y, y, { copies });
}

async function readImages(source: string, { data, rows, layers }: Workload): Promise<Examples> {
  const { train } = await readDataset(source, { cache: DOWNLOADS, onNote: console.error });
  const [x, y] = train.columns;
  if (x?.kind !== 'vectors' || y?.kind !== 'numbers' || x.values.values.length !== rows * layers[0]) {
    throw new Error(`${source} does not hold the ${rows} training images of ${data}.`);
  }
  return { x: x.values.values, y: Int32Array.from(y.values) };
}
