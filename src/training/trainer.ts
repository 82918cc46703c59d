import { host } from '#host';
import type { Backend, Batch, Executable, InputMatrices } from '../backends/backend.js';
import { chooseBackend } from '../backends/choose.js';
import { checkArgument, checkCount } from '../core/checks.js';
import { DivergenceError, ModelFileError, UsageError } from '../core/errors.js';
import { firstNonFinite } from '../core/matrix.js';
import { runAsync, SLICE_MILLISECONDS, type Steps } from '../core/steps.js';
import { input } from '../graph/leaves.js';
import type { Tensor, Variable } from '../graph/tensor.js';
import type { Schedule } from '../nn/schedules.js';
import { Parameters } from '../nn/scope.js';
import { type BatchOptions, batches, checkBatch } from './batches.js';
import { type Examples, toInputMatrices } from './examples.js';
import type { RunOptions } from './predictor.js';
import { type RunningSum, type StepDefinition, type TrainingStep, traceStep } from './step.js';

export interface TrainerOptions extends StepDefinition, RunOptions {
  readonly data: Examples;
  /** Fixes the starting weights, the order of rows and all noise. Default: 0. */
  readonly seed?: number;
  /** The length of the run, for schedules that depend on it. */
  readonly totalSteps?: number;
}

export interface EpochOptions extends Omit<BatchOptions, 'seed'> {
  /** Ends the epoch early. */
  readonly signal?: AbortSignal;
  /** Called every few milliseconds with the rows done so far. */
  readonly onProgress?: (rows: number) => void;
}

/** Means over the rows since metrics were last taken, each measured as its batch was trained on. */
export interface TrainingMetrics {
  readonly rows: number;
  readonly loss: number;
  readonly accuracy?: number;
  /** Of the last step. */
  readonly learningRate: number;
}

/** All that a run needs to go on exactly. Tensors are named `0.weight`, or `0.weight:m` for its state. */
export interface TrainerState {
  readonly steps: number;
  readonly tensors: ReadonlyMap<string, Float32Array>;
}

/** A compiled training step, with the weights and optimizer state that it changes. */
export class Trainer {
  readonly backend: Backend;
  /** The checked examples, which batches are drawn from. They must not change. */
  readonly data: InputMatrices;
  /** Their `node.values` are current as of the last `takeMetrics` or `restore`. */
  readonly parameters: readonly Variable[];
  /** The network's output in prediction, from the input `x`. Give it to a `Predictor`. */
  readonly output: Tensor;
  readonly #program: TrainingStep;
  #executable!: Executable;
  readonly #schedule: Schedule;
  readonly #totalSteps: number;
  readonly #clock: { seed: number; step: number; learningRate: number };
  #rowsSeen = 0;

  /** Like `new Trainer`, but keeps the event loop turning while it draws the starting weights. */
  static async create(options: TrainerOptions): Promise<Trainer> {
    const parameters = new Parameters(options.seed, true);
    const trainer = new Trainer(options, parameters);
    await runAsync(parameters.initialize());
    trainer.#compile(options);
    return trainer;
  }

  constructor(options: TrainerOptions, deferred?: Parameters) {
    const { seed = 0, totalSteps = Number.POSITIVE_INFINITY, threads, classes, clipNorm } = options;
    checkArgument('seed', seed, Number.isSafeInteger(seed), 'a whole number');
    if (threads !== undefined) checkCount('threads', threads);
    if (clipNorm !== undefined) checkArgument('clipNorm', clipNorm, clipNorm > 0, 'above 0');
    this.data = toInputMatrices(options.data, classes);
    const { x, y, weights } = this.data;
    const parameters = deferred ?? new Parameters(seed);
    this.backend = chooseBackend(options.backend);
    this.#program = traceStep(
      options,
      { inputs: x.columns, targets: y.columns, weighted: !!weights },
      parameters,
      this.backend,
    );
    this.parameters = parameters.all;
    this.output = options.network(input('x', x.columns), parameters.scope(false));
    if (parameters.all.length !== this.parameters.length) {
      throw new UsageError('The network has parameters in prediction that it lacks in training.');
    }
    if (!deferred) this.#compile(options);
    this.#schedule = options.optimizer.schedule;
    this.#totalSteps = totalSteps;
    this.#clock = { seed, step: 0, learningRate: 0 };
  }

  /** Takes one step on a batch from `batches(trainer.data, …)`. */
  step(batch: Batch): void {
    checkBatch(batch, this.data);
    const clock = this.#clock;
    const learningRate = this.#schedule(clock.step, this.#totalSteps);
    if (!(learningRate >= 0))
      throw new UsageError(`The schedule gave a learning rate of ${learningRate} at step ${clock.step}.`);
    clock.learningRate = learningRate;
    this.#executable.run(batch, clock);
    clock.step++;
    this.#rowsSeen += batch.rows;
  }

  /** One shuffled pass, during which the event loop keeps turning. */
  async runEpoch(options: EpochOptions): Promise<TrainingMetrics> {
    let pauseAt = performance.now() + SLICE_MILLISECONDS;
    for (const batch of batches(this.data, { ...options, seed: this.#clock.seed })) {
      const preparing = batch.start === 0 && this.#executable.prepare?.(batch);
      if (preparing) await runAsync(preparing);
      this.step(batch);
      const backlog = this.#executable.backlog?.();
      if (backlog) await backlog;
      if (performance.now() < pauseAt) continue;
      options.onProgress?.(batch.start + batch.rows);
      await host.nextTurn();
      if (options.signal?.aborted) break;
      pauseAt = performance.now() + SLICE_MILLISECONDS;
    }
    await host.nextTurn();
    return this.takeMetrics(`in epoch ${options.epoch}`);
  }

  /** Returns and resets the metrics, and brings `parameters` up to date. Throws if training overflowed. */
  async takeMetrics(when = `by step ${this.#clock.step}`): Promise<TrainingMetrics> {
    await this.#executable.settle();
    return runAsync(this.#takeMetrics(when));
  }

  *#takeMetrics(when: string): Steps<TrainingMetrics> {
    const { totals } = this.#program;
    const { learningRate } = this.#clock;
    const rows = this.#rowsSeen;
    this.#rowsSeen = 0;
    const loss = this.#take(totals.loss) / rows;
    const accuracy = totals.correct && this.#take(totals.correct) / rows;
    const weights: Float32Array[] = [];
    let overflowed = rows > 0 && !Number.isFinite(loss);
    for (const parameter of this.parameters) {
      const values = this.#read(parameter);
      weights.push(values);
      yield;
      overflowed ||= firstNonFinite(values) >= 0;
      yield;
    }
    if (overflowed) {
      throw new DivergenceError(
        `Training overflowed ${when}, at a learning rate of ${Number(learningRate.toPrecision(3))}. ` +
          'Try a tenth of that rate, or inputs of a smaller scale.',
      );
    }
    for (const [at, parameter] of this.parameters.entries()) parameter.node.values.set(weights[at]);
    return { rows, loss, accuracy, learningRate };
  }

  /** A copy of the weights and the optimizer's state, or of those whose names end in `suffix`. Call it after `runEpoch` or `takeMetrics`. */
  state(suffix = ''): TrainerState {
    const wanted = this.#variables().filter(({ node }) => node.name.endsWith(suffix));
    const tensors = new Map(wanted.map((value) => [value.node.name, this.#read(value)]));
    return { steps: this.#clock.step, tensors };
  }

  /** Goes on from `state`. Tensors that it lacks stay as they are, so weights alone can be given. */
  restore(state: TrainerState): void {
    for (const value of this.#variables()) {
      const { name, values } = value.node;
      const stored = state.tensors.get(name);
      if (!stored) continue;
      if (stored.length !== values.length)
        throw new ModelFileError(`The stored ${name} does not fit this network.`);
      values.set(stored);
      this.#executable.write(value, stored);
    }
    this.#clock.step = state.steps;
  }

  /** Lets threads go now. Without this call they go after a moment of idleness. */
  release(): void {
    this.#executable.release();
  }

  /** A backend may copy the weights now, so they must be drawn. */
  #compile({ threads }: TrainerOptions): void {
    this.#executable = this.backend.compile(this.#program, { threads, resident: this.data });
  }

  #variables(): Variable[] {
    return [...this.parameters, ...this.#program.optimizerState];
  }

  #read(value: Variable): Float32Array {
    const values = new Float32Array(value.rows * value.columns);
    this.#executable.read(value, values);
    return values;
  }

  #take({ sum, excess }: RunningSum): number {
    const total = this.#read(sum)[0] - this.#read(excess)[0];
    for (const part of [sum, excess]) this.#executable.write(part, new Float32Array(1));
    return total;
  }
}
