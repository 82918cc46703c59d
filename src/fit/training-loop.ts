import { host } from '#host';
import { DataError, UsageError } from '../core/errors.js';
import { parseGraph, type StoredGraph, serializeGraph } from '../graph/serialize.js';
import type { Tensor } from '../graph/tensor.js';
import { isWeight, weightsOf } from '../graph/weights.js';
import type { Logits } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import type { Calibration, Ending, EpochRecord, Run } from '../model/history.js';
import { Model } from '../model/model.js';
import type { ModelParts } from '../model/parts.js';
import { calibratedGraph, calibratedLogits } from '../selection/calibration.js';
import { buildLearner, finishWeights, type Learner, toLogits } from './build-learner.js';
import { type Checkpoint, fingerprint, writeCheckpoint } from './checkpoint.js';
import { type TrainedEpoch, trainEpochs } from './epochs.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';
import type { ValidationResult } from './scorer.js';
import { Validator } from './validator.js';

/**
 * Folds score one network at a time. The networks grow apart as they train, so by the end of a run their mean gains
 * about this share of the loss more than at its start. It gains more where rows repeat, since there each network must
 * overfit to remember them.
 */
const AVERAGING_GAIN = { usual: 0.04, withRepeats: 0.12 };

type Weights = ReadonlyMap<string, Float32Array>;

interface Best {
  readonly epoch: number;
  readonly weights: Weights;
  /** On the validation set. Without any, the latest weights are the best. */
  readonly loss?: number;
  readonly score?: Score;
  readonly calibration?: Calibration;
}

/** What was found before the run, and goes into the model and its checkpoints. */
export type EarlierResults = Pick<Run, 'notes' | 'calibration' | 'trials' | 'validation' | 'crossValidation'>;

/** One training run: its epochs, its best weights, when it stops, and its checkpoints. */
export class TrainingLoop {
  readonly trainer: Learner;
  readonly history: EpochRecord[] = [];
  /** Once an out-of-fold ensemble has been run: its calibrated outputs for the `heldOutRows`. */
  outOfFold: Logits | undefined;
  readonly #problem: Problem;
  readonly #options: TrainOptions;
  readonly #earlier: EarlierResults;
  readonly #graph: StoredGraph;
  readonly #validator: Validator | undefined;
  #fingerprint: string | undefined;
  #best: Best | undefined;
  #lastEpoch: number | undefined;
  /** The epoch that `onEpoch` is hearing of, and whose weights the trainer therefore holds. */
  #reporting: number | undefined;

  static async create(
    problem: Problem,
    options: TrainOptions,
    earlier: EarlierResults,
  ): Promise<TrainingLoop> {
    return new TrainingLoop(problem, await buildLearner(problem, options), options, earlier);
  }

  private constructor(problem: Problem, trainer: Learner, options: TrainOptions, earlier: EarlierResults) {
    const { recipe, targets, split } = problem;
    this.#problem = problem;
    this.#options = options;
    this.#earlier = earlier;
    this.trainer = trainer;
    // Done now, so that a network which cannot be stored is refused before it is trained.
    this.#graph = serializeGraph(toLogits(this.trainer.output, recipe, targets.task));
    if (problem.folds || split.validation.length > 0)
      this.#validator = new Validator(problem, this.trainer, options);
  }

  /** Trains to the end, from `checkpoint` if one is given, and returns the best model. */
  async run(checkpoint?: Checkpoint, onStart?: () => void): Promise<ModelParts> {
    try {
      if (checkpoint) this.#resume(checkpoint);
      else if (this.#options.from) await this.#startFrom(this.#options.from.graph);
      onStart?.();
      const { signal, onProgress } = this.#options;
      const range = { first: this.history.length + 1, last: this.#lastEpoch, signal, onProgress };
      if (!this.#ending())
        for await (const trained of trainEpochs(this.trainer, this.#problem, range)) {
          await this.#record(trained);
          if (this.#ending()) break;
        }
      // Aborted before the first step, there is no model to return.
      if (!this.#best) signal?.throwIfAborted();
      if (this.#problem.folds) this.outOfFold = await this.#bestLogits();
      return this.#model(this.#ending() ?? 'aborted');
    } finally {
      this.trainer.release();
      this.#validator?.release();
    }
  }

  /** Trains for `epochs` of the recipe's schedule, and returns the latest weights unless it is aborted. */
  async runFor(epochs: number): Promise<ModelParts | undefined> {
    this.#lastEpoch = epochs;
    const model = await this.run();
    return model.run.ending === 'aborted' ? undefined : model;
  }

  async #bestLogits(): Promise<Logits> {
    const { weights, calibration } = this.#best as Best;
    for (const { node } of this.trainer.parameters) node.values.set(weights.get(node.name) as Float32Array);
    const logits = await (this.#validator as Validator).logits();
    return calibration ? calibratedLogits(logits, calibration) : logits;
  }

  #ending(): Ending | undefined {
    const { epochs, patience } = this.#problem.recipe;
    const done = this.history.length;
    if (this.trainer.converged) return 'converged';
    if (done >= (this.#lastEpoch ?? epochs)) return 'finished';
    if (patience > 0 && this.#best && done - this.#best.epoch >= patience) return 'early';
    return this.#options.signal?.aborted ? 'aborted' : undefined;
  }

  /** Validates the epoch, keeps its weights if they are the best, and tells of it. */
  async #record({ epoch, rows, loss, accuracy, learningRate, seconds }: TrainedEpoch): Promise<void> {
    const { epochs } = this.#problem.recipe;
    const { training } = this.#problem.split;
    const { onProgress, onEpoch, checkpoint } = this.#options;
    finishWeights(this.trainer, this.#problem.recipe);
    await host.nextTurn();
    const leastLoss = this.history.reduce(
      (least, each) => Math.min(least, each.validation?.loss ?? least),
      Infinity,
    );
    const result = await this.#validator?.assess(leastLoss);
    const validation = result?.score;
    await host.nextTurn();
    this.#consider(epoch, result);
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
    await onEpoch?.(record, () => this.#snapshot(epoch, result));
    this.#reporting = undefined;
  }

  #consider(epoch: number, result: ValidationResult | undefined): void {
    const loss = this.#rank(epoch, result);
    const toBeat = this.#problem.recipe.keepBest ? this.#best?.loss : undefined;
    if (toBeat !== undefined && !(loss !== undefined && loss < toBeat)) return;
    this.#best = this.#latest(epoch, result);
  }

  /** The loss by which epochs compare. */
  #rank(epoch: number, result: ValidationResult | undefined): number | undefined {
    const { folds, seenRows, recipe } = this.#problem;
    const gain = AVERAGING_GAIN[seenRows?.length ? 'withRepeats' : 'usual'];
    const credit = folds ? (gain * epoch) / recipe.epochs : 0;
    return result && (result.expectedLoss ?? result.score.loss) * (1 - credit);
  }

  #latest(epoch: number, result: ValidationResult | undefined): Best {
    const loss = this.#rank(epoch, result);
    return {
      epoch,
      weights: new Map(this.trainer.parameters.map(({ node }) => [node.name, node.values.slice()])),
      loss: Number.isFinite(loss) ? loss : undefined,
      ...result,
    };
  }

  #snapshot(epoch: number, result: ValidationResult | undefined): Model {
    if (epoch !== this.#reporting) throw new UsageError('Call `snapshot` before `onEpoch` returns.');
    const { backend, threads } = this.#options;
    return new Model(this.#model('aborted', this.#latest(epoch, result)), { backend, threads });
  }

  #model(ending: Ending, best: Best = this.#best as Best): ModelParts {
    const { features, targets, recipe, folds, method } = this.#problem;
    const { epoch, weights, score } = best;
    // What folds found holds for a finished run. A validation set tells of these very weights.
    const { calibration: planned, validation: expected, ...earlier } = this.#earlier;
    const { calibration, validation } = this.#validator
      ? {
          ...best,
          validation: score && {
            split: method,
            rows: this.#validator.rows.length,
            folds: folds?.length ?? 1,
            score,
          },
        }
      : ending === 'aborted'
        ? { calibration: undefined, validation: undefined }
        : this.#earlier;
    const { nodes, variables } = this.#graph;
    const constants = new Map(variables.map(({ node }) => [node.name, node.values]));
    const seconds = this.history.reduce((total, record) => total + record.seconds, 0);
    const output = parseGraph(nodes, (name) => weights.get(name) ?? constants.get(name));
    return {
      features,
      targets,
      recipe,
      run: {
        ...earlier,
        calibration,
        validation,
        split: method,
        ...(ending === 'aborted' &&
          !this.#validator && { planned: { calibration: planned, validation: expected } }),
        history: [...this.history],
        bestEpoch: epoch,
        ending,
        backend: this.trainer.backend.name,
        seconds,
      },
      output: calibration ? calibratedGraph(output, calibration) : output,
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
    const { bestEpoch: epoch, calibration, history } = model.run;
    const score = model.run.validation?.score ?? history[epoch - 1]?.validation;
    this.#best = { epoch, weights: valuesOf(model.output), loss: bestLoss, score, calibration };
  }

  async #startFrom(graph: Tensor): Promise<void> {
    const tensors = valuesOf(graph);
    const needed = this.#graph.variables.filter(({ node }) => isWeight(node.name));
    checkSameTensors(tensors, new Map(needed.map(({ node }) => [node.name, node.values])), 'model');
    this.trainer.restore({ steps: 0, tensors });
    finishWeights(this.trainer, { ...this.#problem.recipe, weightAverage: 0 });
    this.#consider(0, await this.#validator?.assess());
  }
}

function valuesOf(graph: Tensor): Weights {
  return new Map([...weightsOf(graph)].map(([name, { values }]) => [name, values]));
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
