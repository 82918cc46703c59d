import { type Contender, findContenders } from '../contenders.js';
import { prepareJob, withFirstWeights } from '../data/prepare.js';
import { bestWarmEpoch, lossMismatch } from '../epochs.js';
import type { Machine } from '../machine.js';
import type { Options } from '../options.js';
import { runJson } from '../process.js';
import { formatNumber, type Section } from '../report/section.js';
import { type Times, trainingSection } from '../report/training.js';
import type { TrainingJob, TrainingRun } from '../runners/job.js';
import { classCount } from '../workloads.js';

export async function training(machine: Machine, options: Options): Promise<Section> {
  const contenders = findContenders(machine, options);
  const problems: string[] = [];
  const times: Times[] = [];
  for (const workload of options.workloads) {
    const job = await withFirstWeights(await prepareJob(workload, options));
    const race = new Race(machine, job);
    for (let round = 0; round < options.rounds; round++) {
      for (const contender of contenders) await race.time(contender);
    }
    times.push({ workload, seconds: race.seconds, loss: race.finalLoss() });
    problems.push(...race.problems);
  }
  return { ...trainingSection(times, contenders, options), problems };
}

/** One workload's runs. Only a run that reaches steepest's loss on the same rows earns a time. */
export class Race {
  readonly seconds = new Map<Contender, number>();
  readonly problems = new Set<string>();
  readonly #references = new Map<number, TrainingRun>();
  readonly #machine: Machine;
  readonly #job: TrainingJob;

  constructor(machine: Machine, job: TrainingJob) {
    this.#machine = machine;
    this.#job = job;
  }

  async time(contender: Contender): Promise<void> {
    const job = contender.shorten?.(this.#job) ?? this.#job;
    const label = `${job.name}, ${contender.title}`;
    for (const argv of contender.processes(job)) {
      try {
        const { result } = await runJson<TrainingRun>(argv);
        if (contender.node && !this.#references.has(job.rows)) this.#references.set(job.rows, result);
        const seconds = (bestWarmEpoch(result) * this.#job.rows) / job.rows;
        console.error(
          `${label}: ${formatNumber(seconds * 1000)} ms${result.setting ? ` (${result.setting})` : ''}`,
        );
        const mismatch = lossMismatch(result, await this.#reference(job.rows), classCount(job));
        if (mismatch) this.problems.add(`${label}: ${mismatch}.`);
        else this.seconds.set(contender, Math.min(seconds, this.seconds.get(contender) ?? Infinity));
      } catch (error) {
        console.error((error as Error).message);
        this.problems.add(`${label} did not finish.`);
      }
    }
  }

  finalLoss(): number {
    return this.#references.get(this.#job.rows)?.history.at(-1)?.loss ?? Number.NaN;
  }

  async #reference(rows: number): Promise<TrainingRun> {
    const run =
      this.#references.get(rows) ??
      (await runJson<TrainingRun>(this.#machine.runner('train-library', { ...this.#job, rows }))).result;
    this.#references.set(rows, run);
    return run;
  }
}
