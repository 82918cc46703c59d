import type { Generated } from './generate.js';
import { cheapestMethod, neededTasks, type Phase, schedule } from './schedule.js';
import type { SoloTrial } from './solo-trial.js';
import type { Method, Zeros } from './task.js';
import { Team } from './team.js';

/** Methods are reconsidered after this many cycles of work, about 50 ms, and more often at the start. */
const WORK_BETWEEN_REVIEWS = 2e8;
/** A batch this many times larger or smaller than the last needs a schedule of its own. */
const RESIZE_FACTOR = 4;

/** Runs a module's kernels, and keeps choosing the quickest way to: methods by cost, and threads by time. */
export class Conductor {
  /** Estimated cycles spent so far. */
  work = 0;
  readonly #generated: Generated;
  readonly #words: Int32Array;
  readonly #alone: (phase: number) => void;
  readonly #team?: Team;
  readonly #trial?: SoloTrial;
  readonly #densities = new Map<Zeros, number>();
  #methods: readonly Method[];
  #phases: readonly (Phase & { readonly address: number })[] = [];
  #scheduledRows = 0;
  #reviewAt = 0;

  constructor(generated: Generated, memory: WebAssembly.Memory) {
    const module = new WebAssembly.Module(generated.bytes);
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    const { alone, post, finish } = exports as Record<string, (...parameters: number[]) => void>;
    this.#generated = generated;
    this.#words = new Int32Array(memory.buffer);
    this.#alone = alone;
    this.#methods = generated.methods.map(([first]) => first);
    if (generated.team.members === 1) return;
    this.#team = new Team(generated.team, { module, memory }, { post, finish });
    if (!generated.feedsAhead) this.#trial = generated.repertoire.soloTrial?.(generated.work);
  }

  /** One step, on a batch that is already in memory. `errand` is done while the team works, or not at all. */
  step(batchRows: number, errand?: () => void): void {
    const growth = batchRows / this.#scheduledRows;
    if (growth > RESIZE_FACTOR || growth < 1 / RESIZE_FACTOR) this.#reschedule(batchRows);
    const trial =
      this.#team?.hasHired && batchRows === this.#generated.context.capacity ? this.#trial : undefined;
    const start = trial ? performance.now() : 0;
    this.runPhases(errand);
    trial?.record(performance.now() - start);
  }

  runPhases(errand?: () => void): void {
    const team = this.#trial?.isAlone ? undefined : this.#team;
    for (const { address, cost, shared } of this.#phases) {
      if (shared && team) {
        team.run(address, cost, errand);
        errand = undefined;
      } else this.#alone(address);
      this.work += cost;
    }
  }

  get isDueForReview(): boolean {
    return this.work >= this.#reviewAt;
  }

  /** Picks methods anew. `measure` gives the share of runs that the last step left non-zero. */
  review(batchRows: number, measure: (zeros: Zeros) => number): void {
    this.#reviewAt = this.work + Math.min(this.work, WORK_BETWEEN_REVIEWS);
    for (const zeros of this.#generated.skippable) {
      const now = measure(zeros);
      this.#densities.set(zeros, (now + (this.#densities.get(zeros) ?? now)) / 2);
    }
    this.#reschedule(batchRows);
  }

  release(): void {
    this.#team?.dismiss();
  }

  /** Schedules the cheapest methods, and writes the phases where the module reads them. */
  #reschedule(batchRows: number): void {
    const { tasks, phaseTable, methods, results } = this.#generated;
    const conditions = {
      batchRows,
      densityOf: (zeros: Zeros): number => this.#densities.get(zeros) ?? 1,
    };
    const chosen = methods.map((choices, kernel) =>
      cheapestMethod(choices, conditions, this.#methods[kernel]),
    );
    if (
      batchRows === this.#scheduledRows &&
      chosen.every((method, kernel) => method === this.#methods[kernel])
    )
      return;
    this.#scheduledRows = batchRows;
    this.#methods = chosen;
    let next = phaseTable;
    this.#phases = schedule(neededTasks(chosen, results), conditions).map((phase) => {
      const address = next;
      this.#words.set([...phase.tasks.map((task) => tasks.indexOf(task)), -1], address / 4);
      next += 4 * (phase.tasks.length + 1);
      return { ...phase, address };
    });
  }
}
