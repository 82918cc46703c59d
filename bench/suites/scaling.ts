import { trainCommand } from '../contenders.js';
import { prepareJob, withCopies } from '../data/prepare.js';
import { bestWarmEpoch } from '../epochs.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { run, runJson } from '../process.js';
import { type Comparison, comparisonTable, mebibytes, type Section, seconds } from '../report/section.js';
import type { TrainingJob, TrainingRun } from '../runners/job.js';
import { standardWorkload } from '../workloads.js';

export async function scaling(machine: Machine, options: Options): Promise<Section> {
  const workload = standardWorkload('embeddings');
  const base = await prepareJob(options.small ? { ...workload, rows: 1000 } : workload, options);
  const rowsOf = ({ rows }: TrainingJob): string => `${rows.toLocaleString('en')} rows`;
  const epoch = async (job: TrainingJob): Promise<number> =>
    bestWarmEpoch((await runJson<TrainingRun>(trainCommand(machine, job))).result);
  const time = await withCopies(
    base,
    10,
    async (job): Promise<Comparison> => ({
      measure: `An epoch of ${rowsOf(job)}`,
      ours: seconds(await epoch(job)),
      against: rowsOf(base),
      theirs: await epoch(base),
      asCost: true,
    }),
  );
  const memory = await withCopies({ ...base, epochs: 1 }, 50, async (job): Promise<Comparison[]> => {
    const peak = (face: string, used: number): Comparison => ({
      measure: `Peak memory of the ${face}, ${rowsOf(job)} of ${job.layers[0]} floats`,
      ours: mebibytes(used),
      against: 'the rows',
      theirs: (job.rows * job.layers[0] * Float32Array.BYTES_PER_ELEMENT) / 2 ** 20,
    });
    return [
      peak('command', (await run(trainCommand(machine, job))).mebibytes),
      peak('library', (await run(machine.runner('train-library', job))).mebibytes),
    ];
  });
  return { blocks: [comparisonTable([time, ...memory])] };
}
