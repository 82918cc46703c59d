import { type Machine, PEERS } from './machine.js';
import type { Options } from './options.js';
import type { Argv } from './process.js';
import type { TrainingJob } from './runners/job.js';
import { recipeFlags } from './steepest.js';
import { stepCost, weightCount } from './workloads.js';

export interface Contender {
  readonly name: string;
  readonly title: string;
  /** Its major version of Node, for steepest. */
  readonly node?: number;
  /** The share of a job that it is timed on, where the whole would take too long. */
  readonly shorten?: (job: TrainingJob) => TrainingJob;
  /** A process for each setting to try, of which the quickest counts. None if it cannot do the job. */
  readonly processes: (job: TrainingJob) => Argv[];
}

/** Multiply-adds in a step's forward pass, above which a second core always helps JAX. */
const SMALL_STEP = 1e7;
const JAVASCRIPT_EPOCH = { multiplyAdds: 2e8, fewestSteps: 2, mostSteps: 100, epochs: 3 };

/** steepest comes first, so that the others' losses are checked against its own. */
export function findContenders(machine: Machine, options: Options): Contender[] {
  const commands = machine.nodes.map(
    (node): Contender => ({
      name: 'command',
      title: `Command, Node ${node.major}`,
      node: node.major,
      processes: (job) => [[node.path, ...trainCommand(machine, job).slice(1)]],
    }),
  );
  const libraries = machine.nodes.map(
    (node): Contender => ({
      name: 'library',
      title: `Library, Node ${node.major}`,
      node: node.major,
      processes: (job) => [machine.runner('train-library', job, node)],
    }),
  );
  const peers: Omit<Contender & { name: keyof typeof PEERS }, 'title'>[] = [
    {
      name: 'jax',
      processes: (job) => {
        const canPin = process.platform === 'linux' && weightCount(job.layers) * job.batchSize < SMALL_STEP;
        return (canPin ? [false, true] : [false]).map((oneCore) =>
          machine.python('train_jax', { ...job, oneCore }),
        );
      },
    },
    { name: 'torch', processes: (job) => [machine.python('train_torch', job)] },
    {
      name: 'sklearn',
      shorten: (job) => ({ ...job, epochs: 2 }),
      processes: (job) => (job.dropout > 0 ? [] : [machine.python('train_sklearn', job)]),
    },
    { name: 'tfjs', shorten: firstRows, processes: (job) => [machine.runner('train-tfjs', job)] },
    { name: 'jaxjs', shorten: firstRows, processes: (job) => [machine.runner('train-jaxjs', job)] },
  ];
  return [
    ...[...commands, ...libraries].filter(({ name }) => options.contenders.some((chosen) => chosen === name)),
    ...peers
      .filter(({ name }) => machine.has(name))
      .map((peer) => ({ ...peer, title: PEERS[peer.name].title })),
  ];
}

export function trainCommand(machine: Machine, job: TrainingJob, ...flags: string[]): Argv {
  const data = job.images ? [job.images] : [job.x, '--labels', job.y];
  return machine.command('train', ...data, ...recipeFlags(job), '--json', ...flags);
}

export function firstRows(job: TrainingJob): TrainingJob {
  const { multiplyAdds, fewestSteps, mostSteps, epochs } = JAVASCRIPT_EPOCH;
  const affordable = Math.round(multiplyAdds / stepCost(job));
  const steps = Math.min(Math.max(affordable, fewestSteps), mostSteps);
  return { ...job, rows: Math.min(steps * job.batchSize, job.rows), epochs };
}
