import { host } from '#host';
import { chooseImmediateBackend } from '../backends/choose.js';
import { runAsync } from '../core/steps.js';
import { input } from '../graph/leaves.js';
import { BATCH } from '../graph/primitives.js';
import { ratio } from '../metrics/scores.js';
import { oneHot } from '../nn/labels.js';
import { LOSSES_BY_TASK } from '../recipe/rules.js';
import { outputCount } from '../targets/spec.js';
import { ForwardPass, largestBatch } from '../training/forward-pass.js';
import { Predictor } from '../training/predictor.js';
import { buildLoss, type Learner, toLogits } from './build-learner.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';
import { Scorer, type ValidationResult } from './scorer.js';

/** Scores a trainer's current weights on the validation rows, by the loss that it trains on. */
export class Validator {
  readonly #problem: Problem;
  readonly #trainer: Learner;
  readonly #predictor: Predictor | ForwardPass;
  readonly #scorer: Scorer;
  /** The usual losses come with the metrics. Any other is compiled. */
  readonly #ownLoss: ForwardPass | undefined;

  constructor(problem: Problem, trainer: Learner, options: TrainOptions) {
    const { recipe, targets, data, split } = problem;
    const { backend, output } = trainer;
    const { threads } = options;
    this.#problem = problem;
    this.#trainer = trainer;
    const logits = toLogits(output, recipe, targets.task);
    // Each wait for a queued backend is slow, so its batches are large.
    this.#predictor = backend.isQueued
      ? new ForwardPass(logits, backend, largestBatch(logits))
      : new Predictor(logits, { backend, threads });
    this.#scorer = new Scorer(problem, split.validation);
    if (recipe.loss === LOSSES_BY_TASK[targets.task][0]) return;
    const y = input('y', data.y.columns);
    const target = targets.task === 'classify' ? oneHot(y, output.columns) : y;
    const losses = buildLoss(recipe, targets.task, options)(output, target, { reduction: 'none' }).broadcast({
      rows: BATCH,
      columns: 1,
    });
    this.#ownLoss = new ForwardPass(losses, chooseImmediateBackend(backend), recipe.batchSize, threads);
  }

  async assess(): Promise<ValidationResult> {
    const { recipe, targets, data, split } = this.#problem;
    const predictor = this.#predictor;
    if (predictor instanceof Predictor) await runAsync(predictor.prepare(data.x, split.validation));
    predictor.refresh();
    await host.nextTurn();
    const values =
      predictor instanceof Predictor
        ? predictor.predict(data.x, split.validation)
        : await predictor.runQueued({ x: data.x }, split.validation);
    const logits = { rows: split.validation.length, columns: outputCount(targets), values };
    const result = this.#scorer.assess(logits, recipe.calibrate);
    if (!this.#ownLoss) return result;
    const loss = this.#meanLoss(this.#ownLoss);
    return { ...result, score: { ...result.score, loss } };
  }

  release(): void {
    this.#predictor.release();
    this.#ownLoss?.release();
  }

  #meanLoss(pass: ForwardPass): number {
    pass.refresh();
    const losses = pass.run(this.#trainer.data, this.#problem.split.validation);
    let [total, weight] = [0, 0];
    for (let at = 0; at < losses.length; at++) {
      const rowWeight = this.#scorer.weights?.[at] ?? 1;
      total += rowWeight * losses[at];
      weight += rowWeight;
    }
    return ratio(total, weight);
  }
}
