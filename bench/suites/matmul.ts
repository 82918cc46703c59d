import { availableParallelism } from 'node:os';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import { formatNumber, type Section, table } from '../report/section.js';
import type { MatmulJob, MatmulRun } from '../runners/multiply.js';

const JOBS: readonly MatmulJob[] = [
  { rows: 256, inputs: 1024, outputs: 1024, transposed: false },
  { rows: 2048, inputs: 2048, outputs: 2048, transposed: false },
  { rows: 1000, inputs: 1500, outputs: 700, transposed: false },
  { rows: 256, inputs: 1024, outputs: 1024, transposed: true },
  { rows: 2048, inputs: 2048, outputs: 2048, transposed: true },
];
const TOLERANCE = 1e-4;

/** Large dense matmuls, beside what all the cores can do at best. */
export async function matmul(machine: Machine, { rounds }: Options): Promise<Section> {
  const problems = new Set<string>();
  const speeds = JOBS.map(() => 0);
  let peak = 0;
  for (let round = 0; round < rounds; round++) {
    const cores = Array.from({ length: availableParallelism() }, () =>
      runJson<number>(machine.runner('peak', {})),
    );
    peak = Math.max(
      peak,
      (await Promise.all(cores)).reduce((sum, { result }) => sum + result, 0),
    );
    for (const [at, job] of JOBS.entries()) {
      const { seconds, error } = (await runJson<MatmulRun>(machine.runner('multiply', job))).result;
      if (!(error <= TOLERANCE)) problems.add(`${describe(job)} is wrong by a share of ${error}.`);
      speeds[at] = Math.max(speeds[at], (2 * job.rows * job.inputs * job.outputs) / seconds);
    }
  }
  const rows = JOBS.map((job, at) => [
    describe(job),
    formatNumber(speeds[at] / 1e9),
    `${Math.round((100 * speeds[at]) / peak)}%`,
  ]);
  return {
    blocks: [table(['Multiplication', 'GFLOPS', `Of the peak, ${formatNumber(peak / 1e9)} GFLOPS`], rows)],
    problems: [...problems],
  };
}

function describe({ rows, inputs, outputs, transposed }: MatmulJob): string {
  return `${transposed ? "The weights' gradient" : 'A forward pass'}, ${inputs} to ${outputs}, batch ${rows}`;
}
