// Settles what one run cannot: the kind of model, the target's logarithm, a trend, and without early stopping, the length.

import { runAsync } from '../core/steps.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import type { Problem } from '../fit/problem.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { evaluateLogits } from '../model/evaluate.js';
import type { Calibration, Trial, Validation } from '../model/history.js';
import { FOLDS } from '../recipe/presets.js';
import type { GivenHyperparameters, Recipe } from '../recipe/recipe.js';
import { type Candidate, CandidateComparison } from './comparison.js';
import type { Split } from './split.js';
import type { OnModel } from './train-on-folds.js';

export interface Selection {
  readonly problem: Problem;
  readonly calibration?: Calibration;
  readonly trials?: readonly Trial[];
  /** The winner's score, and all its metrics, on the held-out rows. */
  readonly validation?: Validation;
  readonly evaluation?: Evaluation;
}

/** A candidate, and the problem that it is a short run of, or one point in the grid of. */
interface Finalist extends Candidate {
  readonly full: Problem;
}

/** By time, the last of this many folds are used. Earlier ones learn from too little to speak for the final model. */
const TIME_FOLDS = { of: 7, last: 3 };
/** Folds are held out in turn until they have had this many rows, and this many outside the commonest class. */
const ENOUGH = { rows: 600, informative: 100 };
/** Where the real run chooses its own epoch, a run of this share of the epochs tells which variant is better. */
const SHORT_RUN = 1 / 16;
/** A full ensemble's loss is about this share of its pilot's. */
const PILOT_GAIN = 0.9;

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
  if (folds.length === 0 || (kinds.flat().length === 1 && first.recipe.outOfFold)) return { problem: first };
  const comparison = new CandidateComparison(labelled, first, folds, options, onModel);
  const finalists: Finalist[] = [];
  for (const variants of kinds) finalists.push(await bestVariant(comparison, variants, labelled.given));
  const { problem, full, calibration, logits, score } = finalists.reduce((winner, next) =>
    overtakes(comparison, next, winner) ? next : winner,
  );
  const { trials, heldRows } = comparison;
  if (choosesItsEpoch(full.recipe)) return { problem: full, trials };
  const evaluation = await evaluateHeldOut(problem, heldRows, logits);
  return { problem, calibration, trials, validation: comparison.validationOf(score), evaluation };
}

export function evaluateHeldOut(
  { targets, encodedTargets }: Problem,
  rows: Uint32Array,
  logits: Logits,
): Promise<Evaluation> {
  return runAsync(
    evaluateLogits(targets, () => [logits], { encodedTargets: { ...encodedTargets, rows }, notes: [] }),
  );
}

async function bestVariant(
  comparison: CandidateComparison,
  [first, ...others]: readonly Problem[],
  given: GivenHyperparameters,
): Promise<Finalist> {
  let best = { ...(await comparison.bestOf(first, grid(first, given))), full: first };
  for (const problem of others) {
    const [{ hidden, trend, targetTransform }, leader] = [problem.recipe, best.problem.recipe];
    const recipes = grid(problem, given);
    // A second variant of a network takes the length that suited the first.
    const candidate = await comparison.bestOf(
      problem,
      hidden.length > 0 ? [{ ...recipes[0], epochs: leader.epochs }] : recipes,
    );
    if (!comparison.beats(candidate, best, 'withinKind')) continue;
    // A trend that is wrongly taken to go on does more harm with every day.
    if (trend === 'extrapolate' && leader.trend !== trend && !comparison.beatsOnEveryFold(candidate, best))
      continue;
    // A logarithm must not buy its lower typical error with a higher RMSE.
    const addsLog = targetTransform === 'log' && leader.targetTransform !== 'log';
    if (!addsLog || Number(candidate.score.rmse) <= Number(best.score.rmse))
      best = { ...candidate, full: problem };
  }
  return best;
}

/** A real run will do better than its pilot, which therefore needs no clear lead. */
function overtakes(comparison: CandidateComparison, next: Finalist, winner: Finalist): boolean {
  const { recipe } = next.full;
  if (!choosesItsEpoch(recipe)) return comparison.beats(next, winner, 'betweenKinds');
  const gain = recipe.outOfFold ? PILOT_GAIN : 1;
  const errorInUnits = next.errorInUnits && Math.sqrt(gain) * next.errorInUnits;
  return comparison.beats({ ...next, loss: gain * next.loss, errorInUnits }, winner);
}

function choosesItsEpoch({ rehearse, outOfFold }: Recipe): boolean {
  return outOfFold || !rehearse;
}

/** Falling penalties for the linear model; for a network, one short pilot run, or longer and longer runs. */
function grid({ recipe, features }: Problem, given: GivenHyperparameters): Recipe[] {
  const { optimizer, weightDecay, epochs } = recipe;
  if (choosesItsEpoch(recipe)) {
    const pilot = {
      networks: 1,
      outOfFold: false,
      weightAverage: 0,
      epochs: Math.ceil(Math.max(SHORT_RUN * epochs, Math.min(3, epochs / 4))),
    };
    return [optimizer === 'lbfgs' ? recipe : { ...recipe, ...pilot }];
  }
  if (optimizer === 'lbfgs') {
    if (given.weightDecay !== undefined) return [recipe];
    return [10, 1, 0.1, 0.01].map((factor) => ({
      ...recipe,
      weightDecay: Number((weightDecay * factor).toPrecision(2)),
    }));
  }
  // However long the full run, the first must be short enough for noisy labels. Text is learned within a few epochs.
  const parts = features.sparse && epochs <= 32 ? [8, 4, 2, 1] : epochs > 128 ? [64, 16, 4, 1] : [16, 4, 1];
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
