import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import type { Problem } from '../fit/problem.js';
import { Scorer } from '../fit/scorer.js';
import type { Logits } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import type { Calibration, Trial, Validation } from '../model/history.js';
import type { Recipe } from '../recipe/recipe.js';
import { calibratedGraph, calibratedLogits } from './calibration.js';
import { RepeatScorer, seenRowsOf } from './repeats.js';
import type { Split } from './split.js';
import { type FoldResults, foldProblems, type OnModel, trainOnFolds } from './train-on-folds.js';

export interface Candidate {
  readonly problem: Problem;
  readonly calibration?: Calibration;
  /** Calibrated. */
  readonly logits: Logits;
  readonly score: Score;
  /** The loss to expect on new rows, some of which may repeat training rows. */
  readonly loss: number;
  readonly errorInUnits?: number;
}

/**
 * Smaller differences in the held-out rows' summed log-likelihood are taken for chance. Models of one kind make much
 * the same mistakes. Different kinds do not: their losses on a row typically differ by about 0.3.
 */
const CLEAR = { withinKind: 2, perRootRow: 0.3 };

/** Trains recipes on the same folds, and compares them. */
export class CandidateComparison {
  readonly trials: Trial[] = [];
  readonly heldRows: Uint32Array;
  readonly #labelled: LabelledTable;
  readonly #initial: Problem;
  readonly #folds: readonly Split[];
  readonly #options: TrainOptions;
  readonly #onModel: OnModel | undefined;
  readonly #independentRows: number;
  /** Among those that the last fold learns from. */
  readonly #seenRows: Uint32Array;
  #leader: Candidate | undefined;
  readonly #leastLosses: Partial<Record<Recipe['targetTransform'], number>> = {};

  constructor(
    labelled: LabelledTable,
    initial: Problem,
    folds: readonly Split[],
    options: TrainOptions,
    onModel?: OnModel,
  ) {
    [this.#labelled, this.#initial, this.#folds, this.#options, this.#onModel] = [
      labelled,
      initial,
      folds,
      options,
      onModel,
    ];
    const { splitter } = labelled;
    const { kind } = initial.method;
    this.heldRows = Uint32Array.from(folds.flatMap(({ validation }) => [...validation]));
    this.#independentRows = (
      kind === 'random' ? splitter.independentRows(this.heldRows) : this.heldRows
    ).length;
    this.#seenRows = seenRowsOf(labelled, folds[folds.length - 1].training, this.heldRows.length);
  }

  /** Tries `recipes` in turn until one is clearly worse than the best before it. */
  async bestOf(problem: Problem, recipes: readonly Recipe[]): Promise<Candidate> {
    const problems = await foldProblems(this.#labelled, problem, this.#folds, this.#options);
    let best: Candidate | undefined;
    for (const recipe of recipes) {
      const candidate = await this.#try({ ...problem, recipe }, problems);
      if (!best || this.beats(candidate, best, 'withinKind')) best = candidate;
      else if (this.beats(best, candidate, 'withinKind')) break;
    }
    return best as Candidate;
  }

  /** Whether `one` is better than `other`, by a clear margin if one is named. */
  beats(one: Candidate, other: Candidate, margin?: 'withinKind' | 'betweenKinds'): boolean {
    const rows = this.#independentRows;
    const least =
      margin === 'betweenKinds' ? CLEAR.perRootRow * Math.sqrt(rows) : margin ? CLEAR.withinKind : 0;
    if (this.#initial.targets.task !== 'regress') return rows * (other.loss - one.loss) > least;
    // Losses of a target and of its logarithm do not compare.
    const isSameLoss = one.problem.recipe.targetTransform === other.problem.recipe.targetTransform;
    const ratio = isSameLoss
      ? Math.sqrt(other.loss / one.loss)
      : Number(other.errorInUnits) / Number(one.errorInUnits);
    return rows * Math.log(ratio) > least;
  }

  beatsOnEveryFold(one: Candidate, other: Candidate): boolean {
    let start = 0;
    return this.#folds.every(({ validation }) => {
      const [first, second] = [one, other].map(({ problem, logits: { columns, values } }) => {
        const own = {
          rows: validation.length,
          columns,
          values: values.subarray(start * columns, (start + validation.length) * columns),
        };
        const { loss, rmse = loss } = new Scorer(problem, validation).assess(own, false).score;
        return rmse;
      });
      start += validation.length;
      return first < second;
    });
  }

  validationOf(score: Score): Validation {
    return { split: this.#initial.method, rows: this.heldRows.length, folds: this.#folds.length, score };
  }

  async #try(problem: Problem, folds: readonly Problem[]): Promise<Candidate> {
    const { recipe } = problem;
    const results = await trainOnFolds(
      folds,
      recipe,
      this.#seenRows,
      this.#options,
      this.#leader ? undefined : this.#onModel,
    );
    const candidate = this.#assess(problem, results);
    const { score, calibration } = candidate;
    const trial = trialOf(recipe, this.validationOf(score));
    this.trials.push(trial);
    if (this.#onModel && (!this.#leader || this.beats(candidate, this.#leader))) {
      this.#leader = candidate;
      const { output, run, ...model } = results.model();
      this.#onModel({
        ...model,
        run: { ...run, calibration, trials: this.trials, validation: this.validationOf(score) },
        output: calibration ? calibratedGraph(output, calibration) : output,
      });
    }
    this.#options.onTrial?.(trial);
    return candidate;
  }

  #assess(problem: Problem, { logits: raw, seenLogits }: FoldResults): Candidate {
    const { targetTransform } = problem.recipe;
    const scorer = new RepeatScorer(problem, this.heldRows, this.#seenRows);
    const least = this.#leastLosses[targetTransform] ?? Infinity;
    const { score, calibration, expectedLoss: loss } = scorer.assess(raw, seenLogits, least);
    this.#leastLosses[targetTransform] = Math.min(least, score.loss);
    const logits = calibration ? calibratedLogits(raw, calibration) : raw;
    return { problem, calibration, logits, score, loss, errorInUnits: scorer.fresh.errorInUnits(logits) };
  }
}

export function trialOf(recipe: Recipe, { rows, score }: Validation): Trial {
  const { numbers, trend, targetTransform, hidden, activation, optimizer, epochs, weightDecay } = recipe;
  return {
    numbers,
    trend,
    targetTransform,
    hidden,
    activation,
    optimizer,
    epochs,
    weightDecay,
    rows,
    validation: score,
  };
}
