import { host } from '#host';
import type { Executable } from '../backends/backend.js';
import { chooseImmediateBackend } from '../backends/choose.js';
import { runAsync } from '../core/steps.js';
import { input, isVariable } from '../graph/leaves.js';
import { BATCH, topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import { ratio } from '../metrics/scores.js';
import { oneHot } from '../nn/labels.js';
import { LOSSES_BY_TASK } from '../recipe/resolve-recipe.js';
import { outputCount } from '../targets/spec.js';
import { batches } from '../training/batches.js';
import { Predictor } from '../training/predictor.js';
import { QueuedPredictor } from '../training/queued-predictor.js';
import { buildLoss, type Learner, toLogits } from './build-learner.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import { Scorer, type ValidationResult } from './scorer.js';

/** Scores a trainer's current weights on the held-out rows, by the loss that it trains on. */
export class Validator {
  readonly #problem: Problem;
  readonly #trainer: Learner;
  readonly #predictor: Predictor | QueuedPredictor;
  readonly #scorer: Scorer;
  /** The usual losses come with the metrics. Any other is compiled. */
  readonly #ownLoss: { readonly losses: Tensor; readonly executable: Executable } | undefined;

  constructor(problem: Problem, trainer: Learner, options: TrainOptions) {
    const { recipe, targets, data, split } = problem;
    const { backend, output } = trainer;
    const { threads } = options;
    this.#problem = problem;
    this.#trainer = trainer;
    const logits = toLogits(output, recipe, targets.task);
    this.#predictor = backend.isQueued
      ? new QueuedPredictor(logits, backend)
      : new Predictor(logits, { backend, threads });
    this.#scorer = new Scorer(problem, split.validation);
    if (recipe.loss === LOSSES_BY_TASK[targets.task][0]) return;
    const y = input('y', data.y.columns);
    const target = targets.task === 'classify' ? oneHot(y, output.columns) : y;
    const losses = buildLoss(recipe, targets.task, options)(output, target, { reduction: 'none' }).broadcast({
      rows: BATCH,
      columns: 1,
    });
    this.#ownLoss = {
      losses,
      executable: chooseImmediateBackend(backend).compile(
        { outputs: [losses], updates: new Map() },
        { threads },
      ),
    };
  }

  async assess(): Promise<ValidationResult> {
    const { recipe, targets, data, split } = this.#problem;
    if (this.#predictor instanceof Predictor)
      await runAsync(this.#predictor.prepare(data.x, split.validation));
    this.#predictor.refresh();
    await host.nextTurn();
    const values = await this.#predictor.predict(data.x, split.validation);
    const logits = { rows: split.validation.length, columns: outputCount(targets), values };
    const result = this.#scorer.assess(logits, recipe.calibrate);
    if (!this.#ownLoss) return result;
    const loss = this.#meanLoss(this.#ownLoss.losses, this.#ownLoss.executable);
    return { ...result, score: { ...result.score, loss } };
  }

  release(): void {
    this.#predictor.release();
    this.#ownLoss?.executable.release();
  }

  #meanLoss(losses: Tensor, executable: Executable): number {
    const {
      recipe: { batchSize },
      split: { validation: rows },
    } = this.#problem;
    for (const weight of topologicalSort([losses]).filter(isVariable))
      executable.write(weight, weight.node.values);
    const values = new Float32Array(Math.min(batchSize, rows.length));
    let [total, weight] = [0, 0];
    for (const batch of batches(this.#trainer.data, { batchSize, rows, epoch: 0, shuffle: false })) {
      executable.run(batch, { seed: 0, step: 0, learningRate: 0 });
      executable.read(losses, values);
      for (let at = 0; at < batch.rows; at++) {
        const rowWeight = this.#scorer.weights?.[batch.start + at] ?? 1;
        total += rowWeight * values[at];
        weight += rowWeight;
      }
    }
    return ratio(total, weight);
  }
}
