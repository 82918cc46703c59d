import { availableParallelism } from 'node:os';
import { trainCommand } from '../contenders.js';
import { prepareJob } from '../data/prepare.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { outputOf, runJson } from '../process.js';
import {
  type Comparison,
  comparisonTable,
  formatNumber,
  formatQuantity,
  type Section,
  seconds,
} from '../report/section.js';
import type { TrainingJob, TrainingRun } from '../runners/job.js';
import { median } from '../statistics.js';
import { standardWorkload } from '../workloads.js';

const WORKLOADS = ['mnist-small', 'embeddings'];
const TWO_CORES = ['taskset', '--cpu-list', '0,1'];

export async function steadiness(machine: Machine, options: Options): Promise<Section> {
  const pin = availableParallelism() === 2 ? [] : TWO_CORES;
  if (pin.length > 0 && outputOf([...pin, 'true']) === undefined) {
    return { blocks: ['Not measured: this suite needs two cores, or `taskset` to choose two.'] };
  }
  const epochTimes = async (job: TrainingJob, epochs: number, ...flags: string[]): Promise<number[]> => {
    const { result } = await runJson<TrainingRun>([
      ...pin,
      ...trainCommand(machine, { ...job, epochs }, ...flags),
    ]);
    return result.history.slice(1).map((epoch) => epoch.seconds);
  };
  const [long, short] = options.small ? [7, 2] : [50, 12];
  const comparisons: Comparison[] = [];
  for (const name of WORKLOADS) {
    const job = await prepareJob(standardWorkload(name), options);
    const alone = await epochTimes(job, long);
    const usual = median(alone.slice(0, short - 1));
    const oneThread = median(await epochTimes(job, short, '--threads', '1'));
    const together = await Promise.all([epochTimes(job, short), epochTimes(job, short)]);
    comparisons.push(
      {
        measure: `${name}: epochs ${long - 2} to ${long}`,
        ours: seconds(median(alone.slice(-3))),
        against: 'epochs 2 to 4',
        theirs: median(alone.slice(0, 3)),
        asCost: true,
      },
      {
        measure: `${name}: two trainings at once`,
        ours: seconds(Math.max(...together.map(median))),
        against: 'a fair share',
        theirs: Math.min(oneThread, 2 * usual),
        asCost: true,
      },
      {
        measure: `${name}: 8 threads on two cores`,
        ours: seconds(median(await epochTimes(job, short, '--threads', '8'))),
        against: 'the default',
        theirs: usual,
        asCost: true,
      },
    );
  }
  const texts = options.small ? 2000 : 20_000;
  const pause = await runJson<{ seconds: number; inputs: number }>([
    ...pin,
    ...machine.runner('longest-pause', { texts }),
  ]);
  const pauseLine = `Training on ${formatNumber(texts)} short texts, with ${formatNumber(pause.result.inputs)} inputs, held the event loop for at most ${formatQuantity(seconds(pause.result.seconds))} at a time.`;
  return { blocks: [comparisonTable(comparisons), pauseLine] };
}
