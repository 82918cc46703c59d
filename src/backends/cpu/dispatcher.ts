import type { Generated } from './generate.js';
import { type ChunkedPhase, phaseWords } from './phase-table.js';
import { cheapestVariant, chunkCount, neededTasks, type Phase, schedule } from './schedule.js';
import type { CompiledModule } from './targets/target.js';
import type { KernelVariant, Zeros } from './task.js';
import type { ThreadAutotuner } from './threads/autotuner.js';
import { WorkerGroup } from './threads/worker-group.js';

/** Variants are reconsidered after this many cycles of work, about 50 ms, and more often at the start. */
const WORK_BETWEEN_REVIEWS = 2e8;
/** A batch this many times larger or smaller than the last needs a schedule of its own. */
const RESIZE_FACTOR = 4;

/** Runs a module's kernels, and keeps choosing the quickest way to: variants by cost, and threads by time. */
export class Dispatcher {
  readonly #generated: Generated;
  readonly #words: Int32Array;
  readonly #compiled: CompiledModule;
  readonly #workers?: WorkerGroup;
  readonly #autotuner?: ThreadAutotuner;
  readonly #densities = new Map<Zeros, number>();
  #chosen: readonly KernelVariant[];
  #phases: readonly (Phase & { readonly address: number })[] = [];
  /** Estimated cycles of a step, and of all so far. */
  #stepCost = 0;
  #work = 0;
  #scheduledRows = 0;
  #reviewAt = 0;

  constructor(generated: Generated, compiled: CompiledModule, memory: WebAssembly.Memory) {
    this.#generated = generated;
    this.#words = new Int32Array(memory.buffer);
    this.#compiled = compiled;
    this.#chosen = generated.kernels.map(([first]) => first);
    if (generated.group.threads === 1) return;
    this.#workers = new WorkerGroup(generated.group, compiled, memory);
    if (!generated.feedsAhead) this.#autotuner = generated.variants.threadAutotuner?.(generated.work);
  }

  /** One step, on a batch that is already in memory. `hostWork` is done while the workers compute, or not at all. */
  step(batchRows: number, hostWork?: () => void): void {
    const growth = batchRows / this.#scheduledRows;
    if (growth > RESIZE_FACTOR || growth < 1 / RESIZE_FACTOR) this.#reschedule(batchRows);
    const isTimed = this.#workers?.hasSpawned && batchRows === this.#generated.context.capacity;
    const autotuner = isTimed ? this.#autotuner : undefined;
    const start = autotuner ? performance.now() : 0;
    if (this.#workers && !this.#autotuner?.isAlone) this.#runPhases(this.#workers, hostWork);
    else this.#compiled.exports.alone(this.#generated.phaseTable);
    this.#work += this.#stepCost;
    autotuner?.record(performance.now() - start);
  }

  get isDueForReview(): boolean {
    return this.#work >= this.#reviewAt;
  }

  /** Picks variants anew. `measure` gives the share of blocks that the last step left non-zero. */
  review(batchRows: number, measure: (zeros: Zeros) => number): void {
    this.#reviewAt = this.#work + Math.min(this.#work, WORK_BETWEEN_REVIEWS);
    for (const zeros of this.#generated.skippable) {
      const now = measure(zeros);
      this.#densities.set(zeros, (now + (this.#densities.get(zeros) ?? now)) / 2);
    }
    this.#reschedule(batchRows);
  }

  release(): void {
    this.#workers?.release();
  }

  #runPhases(workers: WorkerGroup, hostWork?: () => void): void {
    for (const { address, cost, shared } of this.#phases) {
      if (shared) {
        workers.run(address, cost, hostWork);
        hostWork = undefined;
      } else this.#compiled.exports.alone(address);
    }
  }

  /** Schedules the cheapest variants, and writes the tasks of a whole step, and then of each phase, into memory. */
  #reschedule(batchRows: number): void {
    const { tasks, phaseTable, kernels, results, group } = this.#generated;
    const conditions = { batchRows, densityOf: (zeros: Zeros): number => this.#densities.get(zeros) ?? 1 };
    const chosen = kernels.map((variants, kernel) =>
      cheapestVariant(variants, conditions, this.#chosen[kernel]),
    );
    const isSame = chosen.every((variant, kernel) => variant === this.#chosen[kernel]);
    if (batchRows === this.#scheduledRows && isSame) return;
    this.#scheduledRows = batchRows;
    this.#chosen = chosen;
    const phases = schedule(neededTasks(chosen, results), conditions);
    let next = phaseTable;
    const write = (...list: ChunkedPhase[]): number => {
      const [address, words] = [next, phaseWords(list, tasks)];
      this.#words.set(words, address / 4);
      next += 4 * words.length;
      return address;
    };
    write(...phases.map((phase) => ({ ...phase, chunks: chunkCount(phase, batchRows) })));
    this.#phases = phases.map((phase) => ({
      ...phase,
      address: write({ ...phase, chunks: chunkCount(phase, batchRows / group.shares) }),
    }));
    this.#stepCost = phases.reduce((sum, { cost }) => sum + cost, 0);
  }
}
