// With few rows, none can be spared for validation. Instead, recipes are tried on folds, and the winner learns from all.

import type { Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { sum } from '../metrics/scores.js';
import { Predictor } from '../training/predictor.js';
import { buildLearner, takeAverages, toLogits } from './build-step.js';
import { type Calibration, calibratedLogits } from './calibration.js';
import { evaluateLogits } from './evaluate.js';
import type { Trial } from './history.js';
import { Judge } from './judge.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import type { Recipe } from './recipe.js';
import type { Given } from './resolve-recipe.js';
import { foldRows, type Split } from './split.js';

export interface Rehearsal {
  readonly problem: Problem;
  readonly calibration?: Calibration;
  readonly trials: readonly Trial[];
  /** The winner's figures on the held-out rows. */
  readonly evaluation: Evaluation;
}

interface Candidate extends Pick<Rehearsal, 'problem' | 'calibration'> {
  readonly logits: Logits;
  readonly loss: number;
}

const FOLDS = 5;
/** Folds are held out in turn until they have had this many rows, and this many outside the commonest class. */
const ENOUGH = { rows: 600, informative: 100 };
/**
 * Smaller differences in the held-out rows' summed log-likelihood are taken for chance. Models of one kind make much
 * the same mistakes. Different kinds do not: their losses on a row typically differ by about 0.3.
 */
const CLEAR = { withinKind: 2, perRootRow: 0.3 };

/**
 * Tries each problem's recipe from cautious to flexible, until that clearly hurts. A later recipe wins only if it is
 * clearly better than all before it, so put the simplest problem first.
 */
export async function rehearse(
  problems: readonly Problem[],
  given: Given,
  options: TrainOptions,
): Promise<Rehearsal> {
  const folds = foldsOf(problems[0]);
  const heldRows = Uint32Array.from(folds.flatMap(({ validation }) => [...validation]));
  const judge = new Judge(problems[0], heldRows);
  const { task } = problems[0].targets;
  const beats = (loss: number, other: number, margin: number): boolean =>
    heldRows.length * (task === 'regress' ? Math.log(other / loss) / 2 : other - loss) > margin;
  const trials: Trial[] = [];
  let winner: Candidate | undefined;
  let best: Candidate | undefined;
  for (const problem of problems) {
    // A second network takes the length that suited the first.
    const earlier = best?.problem.recipe;
    const recipes = earlier?.hidden.length
      ? [{ ...problem.recipe, epochs: earlier.epochs }]
      : ladder(problem.recipe, given);
    best = undefined;
    for (const recipe of recipes) {
      const logits = await heldOutLogits({ ...problem, recipe }, folds, options);
      const { score, calibration } = judge.assess(logits, recipe.calibrate);
      const { numbers, hidden, epochs, weightDecay, optimizer } = recipe;
      const trial = {
        numbers,
        hidden,
        optimizer,
        epochs,
        weightDecay,
        rows: heldRows.length,
        validation: score,
      };
      trials.push(trial);
      options.onTrial?.(trial);
      if (!best || beats(score.loss, best.loss, CLEAR.withinKind))
        best = { problem: { ...problem, recipe }, calibration, logits, loss: score.loss };
      else if (beats(best.loss, score.loss, CLEAR.withinKind)) break;
    }
    if (!winner || (best && beats(best.loss, winner.loss, CLEAR.perRootRow * Math.sqrt(heldRows.length))))
      winner = best;
  }
  const { problem, calibration, logits } = winner as Candidate;
  const exam = { truth: { ...problem.truth, rows: heldRows }, notes: [] };
  const evaluation = evaluateLogits(
    problem.targets,
    calibration ? calibratedLogits(logits, calibration) : logits,
    exam,
  );
  return { problem, calibration, trials, evaluation };
}

/** Falling penalties for the linear model, or longer and longer runs for a network. */
function ladder(recipe: Recipe, given: Given): Recipe[] {
  const { optimizer, weightDecay, epochs } = recipe;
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

function foldsOf({ targets, truth, split: { training }, recipe }: Problem): Split[] {
  const strata = targets.task === 'classify' ? truth.values : undefined;
  const commonest = targets.task === 'classify' ? Math.max(...targets.priors) : 0;
  const needed = Math.max(ENOUGH.rows, ENOUGH.informative / (1 - commonest));
  const folds = foldRows(training, FOLDS, recipe.seed, strata, true);
  return folds
    .slice(0, Math.ceil((FOLDS * needed) / training.length))
    .filter(({ validation }) => validation.length > 0);
}

/** Each fold's outputs from a model that learned from the other folds. All folds share one compiled step. */
async function heldOutLogits(
  problem: Problem,
  folds: readonly Split[],
  options: TrainOptions,
): Promise<Logits> {
  const { recipe, targets, data } = problem;
  const { signal } = options;
  const learner = buildLearner({ ...problem, split: folds[0] }, options);
  const predictor = new Predictor(toLogits(learner.output, recipe, targets.task), {
    backend: learner.backend,
    threads: 1,
  });
  const start = learner.state();
  const rows = sum(folds.map(({ validation }) => validation.length));
  const { columns } = learner.output;
  const values = new Float32Array(rows * columns);
  let filled = 0;
  try {
    for (const { training, validation } of folds) {
      learner.restore(start);
      for (let epoch = 1; epoch <= recipe.epochs && !learner.converged; epoch++) {
        await learner.runEpoch({ epoch, batchSize: recipe.batchSize, rows: training, signal });
        signal?.throwIfAborted();
      }
      takeAverages(learner, recipe);
      predictor.refresh();
      values.set(predictor.predict(data.x, validation), filled);
      filled += validation.length * columns;
    }
  } finally {
    learner.release();
    predictor.release();
  }
  return { rows, columns, values };
}
