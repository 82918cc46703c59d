// With few rows, none can be spared for validation. Instead, recipes are tried on folds, and the winner learns from all.

import { sampleRows } from '../core/sample.js';
import { stackRows } from '../core/stack-rows.js';
import { runAsync } from '../core/steps.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import type { Problem } from '../fit/problem.js';
import { Scorer } from '../fit/scorer.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation, Score } from '../metrics/evaluation.js';
import { evaluateLogits } from '../model/evaluate.js';
import type { Calibration, Trial, Validation } from '../model/history.js';
import type { GivenHyperparameters, Recipe } from '../recipe/recipe.js';
import { calibratedGraph, calibratedLogits } from './calibration.js';
import type { Split } from './split.js';
import { type FoldResults, foldProblems, type OnModel, trainOnFolds } from './train-on-folds.js';

export interface Selection {
  readonly problem: Problem;
  readonly calibration?: Calibration;
  readonly trials?: readonly Trial[];
  /** The winner's score, and all its metrics, on the held-out rows. */
  readonly validation?: Validation;
  readonly evaluation?: Evaluation;
}

interface Candidate extends Pick<Selection, 'problem' | 'calibration'> {
  /** Calibrated. */
  readonly logits: Logits;
  readonly score: Score;
  /** The loss to expect on new rows, some of which may repeat training rows. */
  readonly loss: number;
  readonly errorInUnits?: number;
}

const FOLDS = 5;
/** By time, the last of this many folds are used. Earlier ones learn from too little to speak for the final model. */
const TIME_FOLDS = { of: 7, last: 3 };
/** Folds are held out in turn until they have had this many rows, and this many outside the commonest class. */
const ENOUGH = { rows: 600, informative: 100 };
/**
 * Smaller differences in the held-out rows' summed log-likelihood are taken for chance. Models of one kind make much
 * the same mistakes. Different kinds do not: their losses on a row typically differ by about 0.3.
 */
const CLEAR = { withinKind: 2, perRootRow: 0.3 };
/** Where rows are many, a run of this share of the epochs tells which variant is better. */
const SHORT_RUN = 1 / 8;
/**
 * Where this share of the rows has copies, repeating is a habit of their source, and as many new rows will repeat a
 * training row. Remembering those is worth at most `mostCost` of the error on fresh rows. More copies mean oversampling.
 */
const REPEATS = { least: 0.1, most: 0.5, mostCost: 1.06 };

/**
 * Tries each kind of model from cautious to flexible, until that clearly hurts. A later one wins only if it is clearly
 * better than all before it, so put the simplest first.
 */
export async function selectModel(
  labelled: LabelledTable,
  kinds: readonly (readonly Problem[])[],
  options: TrainOptions,
  onModel?: OnModel,
): Promise<Selection> {
  const [[first]] = kinds;
  const folds = first.split.validation.length > 0 ? [first.split] : foldsOf(labelled, first);
  if (folds.length === 0) return { problem: first };
  const comparison = new CandidateComparison(labelled, first, folds, options, onModel);
  let winner: Candidate | undefined;
  let network: Recipe | undefined;
  for (const variants of kinds) {
    // A second kind of network takes the variant that suited the first, and a second variant takes its length.
    const isSuited = ({ recipe }: Problem): boolean =>
      !network || (recipe.targetTransform === network.targetTransform && recipe.trend === network.trend);
    let best: Candidate | undefined;
    for (const problem of variants.filter(isSuited)) {
      const epochs = problem.recipe.hidden.length > 0 ? (network ?? best?.problem.recipe)?.epochs : undefined;
      const candidate = await comparison.bestOf(
        problem,
        epochs ? [{ ...problem.recipe, epochs }] : grid(problem.recipe, labelled.given),
      );
      // A trend that is wrongly taken to go on does more harm with every day.
      const isBolder = problem.recipe.trend === 'extrapolate' && best?.problem.recipe.trend !== 'extrapolate';
      if (
        !best ||
        (comparison.beats(candidate, best, 'withinKind') &&
          (!isBolder || comparison.beatsOnEveryFold(candidate, best)))
      )
        best = candidate;
    }
    if (best && (!winner || comparison.beats(best, winner, 'betweenKinds'))) winner = best;
    if (best?.problem.recipe.hidden.length) network = best.problem.recipe;
  }
  const { problem, calibration, logits, score } = winner as Candidate;
  const { trials, heldRows } = comparison;
  if (!problem.recipe.rehearse)
    return { problem: { ...problem, recipe: { ...problem.recipe, epochs: first.recipe.epochs } }, trials };
  const evaluationSet = { encodedTargets: { ...problem.encodedTargets, rows: heldRows }, notes: [] };
  const evaluation = await runAsync(evaluateLogits(problem.targets, () => [logits], evaluationSet));
  return { problem, calibration, trials, validation: comparison.validationOf(score), evaluation };
}

/** Trains recipes on the same folds, and compares them. */
class CandidateComparison {
  readonly trials: Trial[] = [];
  readonly heldRows: Uint32Array;
  readonly #labelled: LabelledTable;
  readonly #initial: Problem;
  readonly #folds: readonly Split[];
  readonly #options: TrainOptions;
  readonly #onModel: OnModel | undefined;
  readonly #independentRows: number;
  /** Rows with copies that the last fold learns from, as many beside the held-out rows as will repeat among new ones. */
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
    const { splitter, copies, encodedTargets } = labelled;
    const { kind } = initial.method;
    this.heldRows = Uint32Array.from(folds.flatMap(({ validation }) => [...validation]));
    this.#independentRows = (
      kind === 'random' ? splitter.independentRows(this.heldRows) : this.heldRows
    ).length;
    const share = kind === 'random' ? (copies.rows?.length ?? 0) / encodedTargets.rows.length : 0;
    const copied = new Set(share >= REPEATS.least && share < REPEATS.most ? copies.rows : []);
    const seen = folds[folds.length - 1].training.filter((row) => copied.has(row));
    this.#seenRows = sampleRows(seen, Math.round((this.heldRows.length * share) / (1 - share)));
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
    const { numbers, trend, targetTransform, hidden, optimizer, epochs, weightDecay } = recipe;
    const rows = this.heldRows.length;
    const trial = {
      numbers,
      trend,
      targetTransform,
      hidden,
      optimizer,
      epochs,
      weightDecay,
      rows,
      validation: score,
    };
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
    const { calibrate, targetTransform } = problem.recipe;
    const scorer = new Scorer(problem, this.heldRows);
    const fresh = scorer.assess(raw, calibrate);
    const least = Math.min(fresh.score.loss, this.#leastLosses[targetTransform] ?? Infinity);
    this.#leastLosses[targetTransform] = least;
    const mostCost = REPEATS.mostCost ** (problem.targets.task === 'regress' ? 2 : 1);
    const mixed =
      seenLogits.rows > 0 && fresh.score.loss <= mostCost * least
        ? new Scorer(problem, Uint32Array.from([...this.heldRows, ...this.#seenRows])).assess(
            stackRows(raw, seenLogits) as Logits,
            calibrate,
          )
        : fresh;
    const { calibration } = mixed;
    const logits = calibration ? calibratedLogits(raw, calibration) : raw;
    // The score that is reported is of fresh rows alone.
    const { score } = mixed === fresh ? fresh : scorer.assess(logits, false);
    return {
      problem,
      calibration,
      logits,
      score,
      loss: mixed.score.loss,
      errorInUnits: scorer.errorInUnits(logits),
    };
  }
}

/** Falling penalties for the linear model, or longer and longer runs for a network. */
function grid(recipe: Recipe, given: GivenHyperparameters): Recipe[] {
  const { optimizer, weightDecay, epochs } = recipe;
  if (!recipe.rehearse)
    return [optimizer === 'lbfgs' ? recipe : { ...recipe, epochs: Math.ceil(SHORT_RUN * epochs) }];
  if (optimizer === 'lbfgs') {
    if (given.weightDecay !== undefined) return [recipe];
    return [10, 1, 0.1, 0.01].map((factor) => ({
      ...recipe,
      weightDecay: Number((weightDecay * factor).toPrecision(2)),
    }));
  }
  // However long the full run, the first must be short enough for noisy labels.
  const parts = epochs > 128 ? [64, 16, 4, 1] : [16, 4, 1];
  const lengths = given.epochs === undefined ? parts.map((part) => Math.ceil(epochs / part)) : [epochs];
  return [...new Set(lengths)].map((length) => ({ ...recipe, epochs: length }));
}

function foldsOf(
  { splitter }: LabelledTable,
  { targets, split: { training }, recipe, method }: Problem,
): Split[] {
  const commonest = targets.task === 'classify' ? Math.max(...targets.priors) : 0;
  const share =
    Math.max(ENOUGH.rows, ENOUGH.informative / (1 - commonest)) / splitter.independentRows(training).length;
  const folds =
    method.kind === 'time'
      ? splitter
          .folds(training, TIME_FOLDS.of, recipe.seed, true)
          .slice(-Math.min(TIME_FOLDS.last, Math.ceil((TIME_FOLDS.of + 1) * share)))
      : splitter.folds(training, FOLDS, recipe.seed, true).slice(0, Math.ceil(FOLDS * share));
  return folds
    .map((fold) => ({ ...fold }))
    .filter((fold) => fold.validation.length > 0 && fold.training.length > 0);
}
