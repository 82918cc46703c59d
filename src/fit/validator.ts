import { host } from '#host';
import { chooseImmediateBackend } from '../backends/choose.js';
import { stackRows } from '../core/stack-rows.js';
import { runAsync } from '../core/steps.js';
import { input } from '../graph/leaves.js';
import { BATCH } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import type { Logits } from '../metrics/classification.js';
import { ratio } from '../metrics/scores.js';
import { membersOf } from '../nn/average.js';
import { oneHot } from '../nn/labels.js';
import { LOSSES_BY_TASK } from '../recipe/rules.js';
import { RepeatScorer } from '../selection/repeats.js';
import { outputCount } from '../targets/spec.js';
import { ForwardPass, largestBatch } from '../training/forward-pass.js';
import { Predictor } from '../training/predictor.js';
import { buildLoss, type Learner, toLogits } from './build-learner.js';
import type { TrainOptions } from './options.js';
import { heldOutRows, type Problem } from './problem.js';
import type { ValidationResult } from './scorer.js';

/** Some rows, and the network that has not learned from them. */
interface Part {
  readonly rows: Uint32Array;
  readonly predictor: Predictor | ForwardPass;
  /** The usual losses come with the metrics. Any other is compiled. */
  readonly ownLoss?: ForwardPass;
}

/** Scores a trainer's current weights, by the loss that it trains on: on the validation set, or each network on its fold. */
export class Validator {
  readonly rows: Uint32Array;
  readonly #problem: Problem;
  readonly #trainer: Learner;
  readonly #parts: readonly Part[];
  readonly #scorer: RepeatScorer;

  constructor(problem: Problem, trainer: Learner, options: TrainOptions) {
    const { folds, split } = problem;
    const outputs = folds ? membersOf(trainer.output) : [trainer.output];
    this.rows = heldOutRows(problem);
    this.#problem = problem;
    this.#trainer = trainer;
    this.#parts = (folds ?? [split.validation]).map((rows, at) => this.#partOf(outputs[at], rows, options));
    this.#scorer = new RepeatScorer(problem, this.rows, problem.seenRows);
  }

  /** `leastLoss` is the lowest of the earlier epochs. */
  async assess(leastLoss = Infinity): Promise<ValidationResult> {
    const { seenRows = new Uint32Array(0) } = this.#problem;
    const held = await this.logits();
    const seen = await this.#predict({ ...(this.#parts.at(-1) as Part), rows: seenRows });
    const { expectedLoss, ...result } = this.#scorer.assess(held, seen, leastLoss);
    if (!this.#parts[0].ownLoss) return { ...result, expectedLoss };
    return { ...result, score: { ...result.score, loss: this.#meanOwnLoss() } };
  }

  /** For each of `rows`, before calibration. */
  async logits(): Promise<Logits> {
    const found: Logits[] = [];
    for (const part of this.#parts) {
      const { predictor, rows } = part;
      if (predictor instanceof Predictor) await runAsync(predictor.prepare(this.#problem.data.x, rows));
      predictor.refresh();
      await host.nextTurn();
      found.push(await this.#predict(part));
    }
    return found.reduce((top, bottom) => stackRows(top, bottom) as Logits);
  }

  release(): void {
    for (const { predictor, ownLoss } of this.#parts) {
      predictor.release();
      ownLoss?.release();
    }
  }

  async #predict({ rows, predictor }: Part): Promise<Logits> {
    const {
      targets,
      data: { x },
    } = this.#problem;
    const values =
      predictor instanceof Predictor ? predictor.predict(x, rows) : await predictor.runQueued({ x }, rows);
    return { rows: rows.length, columns: outputCount(targets), values };
  }

  #partOf(output: Tensor, rows: Uint32Array, options: TrainOptions): Part {
    const { recipe, targets, data } = this.#problem;
    const [{ backend }, { threads }] = [this.#trainer, options];
    const logits = toLogits(output, recipe, targets.task);
    // Each wait for a queued backend is slow, so its batches are large.
    const predictor = backend.isQueued
      ? new ForwardPass(logits, backend, largestBatch(logits))
      : new Predictor(logits, { backend, threads });
    if (recipe.loss === LOSSES_BY_TASK[targets.task][0]) return { rows, predictor };
    const y = input('y', data.y.columns);
    const target = targets.task === 'classify' ? oneHot(y, output.columns) : y;
    const losses = buildLoss(recipe, targets.task, options)(output, target, { reduction: 'none' }).broadcast({
      rows: BATCH,
      columns: 1,
    });
    const ownLoss = new ForwardPass(losses, chooseImmediateBackend(backend), recipe.batchSize, threads);
    return { rows, predictor, ownLoss };
  }

  #meanOwnLoss(): number {
    let [total, weight, at] = [0, 0, 0];
    for (const { rows, ownLoss } of this.#parts) {
      ownLoss?.refresh();
      for (const loss of ownLoss?.run(this.#trainer.data, rows) ?? []) {
        const rowWeight = this.#scorer.fresh.weights?.[at++] ?? 1;
        total += rowWeight * loss;
        weight += rowWeight;
      }
    }
    return ratio(total, weight);
  }
}
