import type { Executable } from '../backends/backend.js';
import { chooseImmediateBackend } from '../backends/choose.js';
import { input, isVariable } from '../graph/leaves.js';
import { BATCH, inOrder } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import { scoreClassification } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import { scoreMultilabel } from '../metrics/multilabel.js';
import { scoreRegression } from '../metrics/regression.js';
import { ratio } from '../metrics/scores.js';
import { oneHot } from '../nn/labels.js';
import { batches } from '../training/batches.js';
import { Predictor } from '../training/predictor.js';
import { QueuedPredictor } from '../training/queued-predictor.js';
import type { Trainer } from '../training/trainer.js';
import { buildLoss, toLogits } from './build-step.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import { LOSSES_BY_TASK } from './resolve-recipe.js';
import { outputCount } from './targets.js';
import { pickRows } from './truth.js';

/** Scores a trainer's current weights on the held-out rows, by the loss that it trains on. */
export class Validator {
  readonly #problem: Problem;
  readonly #trainer: Trainer;
  readonly #predictor: Predictor | QueuedPredictor;
  readonly #actual: Float64Array;
  readonly #weights: Float64Array | undefined;
  /** The usual losses come with the metrics. Any other is compiled. */
  readonly #ownLoss: { readonly losses: Tensor; readonly executable: Executable } | undefined;

  constructor(problem: Problem, trainer: Trainer, options: TrainOptions) {
    const { recipe, targets, truth, data, split } = problem;
    const { backend, output } = trainer;
    const { threads } = options;
    this.#problem = problem;
    this.#trainer = trainer;
    const logits = toLogits(output, recipe, targets.task);
    this.#predictor = backend.isQueued
      ? new QueuedPredictor(logits, backend)
      : new Predictor(logits, { backend, threads });
    this.#actual = pickRows(truth.values, truth.width, split.validation);
    this.#weights = data.weights && pickRows(data.weights.values, 1, split.validation);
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

  async score(): Promise<Score> {
    const { targets, data, split } = this.#problem;
    this.#predictor.refresh();
    const values = await this.#predictor.predict(data.x, split.validation);
    const logits = { rows: split.validation.length, columns: outputCount(targets), values };
    const score =
      targets.task === 'regress'
        ? scoreRegression(logits, this.#actual, targets.scales, this.#weights)
        : (targets.task === 'classify' ? scoreClassification : scoreMultilabel)(
            logits,
            this.#actual,
            this.#weights,
          );
    return this.#ownLoss
      ? { ...score, loss: this.#meanLoss(this.#ownLoss.losses, this.#ownLoss.executable) }
      : score;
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
    for (const weight of inOrder([losses]).filter(isVariable)) executable.write(weight, weight.node.values);
    const values = new Float32Array(Math.min(batchSize, rows.length));
    let [total, weight] = [0, 0];
    for (const batch of batches(this.#trainer.data, { batchSize, rows, epoch: 0, shuffle: false })) {
      executable.run(batch, { seed: 0, step: 0, learningRate: 0 });
      executable.read(losses, values);
      for (let at = 0; at < batch.rows; at++) {
        const rowWeight = this.#weights?.[batch.start + at] ?? 1;
        total += rowWeight * values[at];
        weight += rowWeight;
      }
    }
    return ratio(total, weight);
  }
}
