import { DataError, UsageError } from '../core/errors.js';
import { parseGraph, type StoredGraph, serializeGraph } from '../graph/serialize.js';
import { Trainer } from '../training/trainer.js';
import { buildStep, toLogits } from './build-step.js';
import { type Checkpoint, fingerprint, writeCheckpoint } from './checkpoint.js';
import type { Ending, EpochRecord } from './history.js';
import { Model, partsOf, weightsOf } from './model.js';
import { isWeight, type ModelParts } from './model-file.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import { Validator } from './validator.js';

type Weights = ReadonlyMap<string, Float32Array>;

interface Best {
  readonly epoch: number;
  readonly weights: Weights;
  /** On the held-out rows. Without any, the latest weights are the best. */
  readonly loss?: number;
}

/** One run of mini-batch descent: its epochs, its best weights, when it stops, and its checkpoints. */
export class Descent {
  readonly trainer: Trainer;
  readonly history: EpochRecord[] = [];
  readonly #problem: Problem;
  readonly #options: TrainOptions;
  readonly #notes: readonly string[];
  readonly #graph: StoredGraph;
  readonly #validator: Validator | undefined;
  #fingerprint: string | undefined;
  #best: Best | undefined;
  /** The epoch that `onEpoch` is hearing of, and whose weights the trainer therefore holds. */
  #reporting: number | undefined;

  /** `notes` go into the model and its checkpoints. */
  constructor(problem: Problem, options: TrainOptions, notes: readonly string[]) {
    const { recipe, targets, data, split } = problem;
    this.#problem = problem;
    this.#options = options;
    this.#notes = notes;
    this.trainer = new Trainer({
      ...buildStep(problem, options),
      data,
      seed: recipe.seed,
      totalSteps: recipe.epochs * Math.ceil(split.training.length / recipe.batchSize),
      backend: options.backend,
      threads: options.threads,
    });
    // Done now, so that a network which cannot be stored is refused before it is trained.
    this.#graph = serializeGraph(toLogits(this.trainer.output, recipe, targets.task));
    if (split.validation.length > 0) this.#validator = new Validator(problem, this.trainer, options);
  }

  /** Trains to the end, from `checkpoint` if one is given, and returns the best model. */
  async run(checkpoint: Checkpoint | undefined, onStart: () => void): Promise<ModelParts> {
    try {
      if (checkpoint) this.#resume(checkpoint);
      else if (this.#options.from) await this.#startFrom(partsOf(this.#options.from));
      onStart();
      let ending = this.#ending();
      for (; !ending; ending = this.#ending()) await this.#epoch();
      // Aborted before the first step, there is no model to return.
      if (!this.#best) this.#options.signal?.throwIfAborted();
      return this.#model(ending);
    } finally {
      this.trainer.release();
      this.#validator?.release();
    }
  }

  #ending(): Ending | undefined {
    const { epochs, patience } = this.#problem.recipe;
    const done = this.history.length;
    if (done >= epochs) return 'finished';
    if (patience > 0 && this.#best && done - this.#best.epoch >= patience) return 'early';
    return this.#options.signal?.aborted ? 'aborted' : undefined;
  }

  async #epoch(): Promise<void> {
    const {
      recipe: { batchSize, epochs },
      split: { training },
    } = this.#problem;
    const { signal, onProgress, onEpoch, checkpoint } = this.#options;
    const epoch = this.history.length + 1;
    const started = performance.now();
    const { rows, loss, accuracy, learningRate } = await this.trainer.runEpoch({
      epoch,
      batchSize,
      rows: training,
      signal,
      onProgress: (done) => onProgress?.({ epoch, epochs, rows: done, rowsPerEpoch: training.length }),
    });
    const seconds = (performance.now() - started) / 1000;
    const validation = await this.#validator?.score();
    this.#consider(epoch, validation?.loss);
    // Part of an epoch may give the best weights, but is no point to resume from.
    if (rows < training.length) return;
    const record = {
      epoch,
      loss,
      ...(accuracy !== undefined && { accuracy }),
      lr: learningRate,
      seconds,
      ...(validation && { validation }),
    };
    this.history.push(record);
    onProgress?.({ epoch, epochs, rows, rowsPerEpoch: rows });
    if (checkpoint) await checkpoint(this.#checkpoint());
    this.#reporting = epoch;
    await onEpoch?.(record, () => this.#snapshot(epoch));
    this.#reporting = undefined;
  }

  #consider(epoch: number, loss: number | undefined): void {
    const toBeat = this.#best?.loss;
    if (toBeat !== undefined && !(loss !== undefined && loss < toBeat)) return;
    this.#best = { epoch, weights: this.#weights(), loss: Number.isFinite(loss) ? loss : undefined };
  }

  #weights(): Weights {
    return new Map(this.trainer.parameters.map(({ node }) => [node.name, node.values.slice()]));
  }

  #snapshot(epoch: number): Model {
    if (epoch !== this.#reporting) throw new UsageError('Call `snapshot` before `onEpoch` returns.');
    const { backend, threads } = this.#options;
    return new Model(this.#model('aborted', { epoch, weights: this.#weights() }), { backend, threads });
  }

  #model(ending: Ending, { epoch, weights }: Best = this.#best as Best): ModelParts {
    const { features, targets, recipe } = this.#problem;
    const { nodes, variables } = this.#graph;
    const constants = new Map(variables.map(({ node }) => [node.name, node.values]));
    const seconds = this.history.reduce((total, record) => total + record.seconds, 0);
    return {
      features,
      targets,
      recipe,
      run: {
        history: [...this.history],
        bestEpoch: epoch,
        ending,
        notes: this.#notes,
        backend: this.trainer.backend.name,
        seconds,
      },
      output: parseGraph(nodes, (name) => weights.get(name) ?? constants.get(name)),
    };
  }

  #checkpoint(): Uint8Array {
    this.#fingerprint ??= fingerprint(this.#problem);
    const model = this.#model(this.#ending() ?? 'aborted');
    return writeCheckpoint({
      model,
      state: this.trainer.state(),
      bestLoss: this.#best?.loss,
      data: this.#fingerprint,
    });
  }

  #resume({ model, state, bestLoss, data }: Checkpoint): void {
    this.#fingerprint = fingerprint(this.#problem);
    if (data !== this.#fingerprint) {
      throw new DataError(
        'The checkpoint was made on other data. Give the same rows in the same order, with the same weights; or, to learn from new rows, use `from`.',
      );
    }
    checkSameTensors(state.tensors, this.trainer.state().tensors, 'checkpoint');
    this.trainer.restore(state);
    this.history.push(...model.run.history);
    this.#best = { epoch: model.run.bestEpoch, weights: valuesOf(model), loss: bestLoss };
  }

  async #startFrom(model: ModelParts): Promise<void> {
    const tensors = valuesOf(model);
    const needed = this.#graph.variables.filter(({ node }) => isWeight(node.name));
    checkSameTensors(tensors, new Map(needed.map(({ node }) => [node.name, node.values])), 'model');
    this.trainer.restore({ steps: 0, tensors });
    this.#consider(0, (await this.#validator?.score())?.loss);
  }
}

function valuesOf(model: ModelParts): Weights {
  return new Map([...weightsOf(model)].map(([name, { values }]) => [name, values]));
}

function checkSameTensors(stored: Weights, needed: Weights, source: string): void {
  const misfit = [...stored.keys(), ...needed.keys()].find(
    (name) => stored.get(name)?.length !== needed.get(name)?.length,
  );
  if (misfit)
    throw new UsageError(
      `The ${source} does not fit at tensor ${misfit}. Give the \`network\` and \`optimizer\` that made it.`,
    );
}
