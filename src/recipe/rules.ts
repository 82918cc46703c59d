// How a preset's choices are adjusted to suit those of the user, which then override them.

import type { Task } from '../metrics/evaluation.js';
import { isLinear, leavesModelOpen } from './given.js';
import { FOLDS, type ProblemShape, suitsLbfgs } from './presets.js';
import { type GivenHyperparameters, PLAIN, type Recipe, validates } from './recipe.js';

export interface Situation {
  readonly given: GivenHyperparameters;
  readonly problem: ProblemShape;
  /** The preset's own choices. */
  readonly preset: Recipe;
  readonly isFineTuning: boolean;
}

/** Gives its changes to the recipe so far, in which the given hyperparameters already stand. */
type Rule = (recipe: Recipe, situation: Situation) => Partial<Recipe> | undefined;

/** Each task's usual loss comes first. */
export const LOSSES_BY_TASK: Record<Task, readonly Recipe['loss'][]> = {
  classify: ['cross-entropy', 'binary-cross-entropy', 'mse'],
  multilabel: ['binary-cross-entropy', 'mse'],
  regress: ['mse', 'mae'],
};

const taskHasItsUsualLoss: Rule = (_, { problem }) => ({ loss: LOSSES_BY_TASK[problem.task][0] });

const momentumImpliesSgd: Rule = (_, { given }) => (given.momentum ? { optimizer: 'sgd' } : undefined);

const smallLinearModelIsSolved: Rule = (_, { given, problem, isFineTuning }) => {
  const isOpen =
    leavesModelOpen({ ...given, hidden: undefined }) && !given.patience && given.loss !== 'custom';
  return isLinear(given) && isOpen && !isFineTuning && suitsLbfgs(problem)
    ? { optimizer: 'lbfgs' }
    : undefined;
};

const decayImpliesExponentialSchedule: Rule = ({ batchSize }, { given, problem }) => {
  const decays = [given.decayRate, given.decaySteps, given.staircase].some((value) => value !== undefined);
  return { decaySteps: Math.ceil(problem.rows / batchSize), ...(decays && { schedule: 'exponential' }) };
};

const ownOptimizerBringsItsSchedule: Rule = ({ optimizer }) =>
  optimizer === 'custom' ? { schedule: 'custom', weightAverage: 0 } : undefined;

const fineTuningTakesGentlerSteps: Rule = ({ preset: name }, { preset, isFineTuning }) =>
  isFineTuning && name !== 'plain' ? { lr: preset.lr / 4 } : undefined;

/** A preset's weight decay and learning rate belong to its optimizer. */
const otherOptimizerHasItsDefaults: Rule = ({ optimizer, momentum }, { preset }) => {
  if (optimizer === preset.optimizer) return undefined;
  if (optimizer === 'sgd') return { weightDecay: 0, lr: momentum ? 0.01 : 0.1, rateByWidth: false };
  return { weightDecay: optimizer === 'adamw' ? 0.01 : 0 };
};

const warmupBelongsToItsSchedule: Rule = ({ schedule }, { preset }) =>
  schedule === preset.schedule ? undefined : { warmup: 0 };

const constantRateIsLower: Rule = ({ schedule, optimizer }) =>
  schedule === 'constant' && optimizer !== 'sgd' ? { lr: PLAIN.lr } : undefined;

const givenRateHoldsForEveryLayer: Rule = ({ schedule }, { given }) =>
  given.lr !== undefined || schedule === 'custom' ? { rateByWidth: false } : undefined;

const givenEpochsAreAllRun: Rule = (_, { given }) =>
  given.epochs === undefined ? undefined : { patience: 0 };

const givenLayersAreTheWholeNetwork: Rule = (_, { given }) =>
  given.hidden === undefined
    ? undefined
    : {
        networks: given.outOfFold ? FOLDS : 1,
        numberEmbedding: 0,
        categoryEmbedding: 0,
        inputDecay: 0,
        blend: 0,
        ...(!isLinear(given) && { quantize: false }),
      };

/** Small inputs would keep a smooth activation to its linear part, and the decay is set for AdamW's rate. */
const inputDecayIsForReluAndAdamw: Rule = ({ activation, optimizer }) =>
  activation === 'relu' && optimizer === 'adamw' ? undefined : { inputDecay: 0 };

const ownNetworkIsLeftAsItIs: Rule = ({ hidden }, { preset }) =>
  hidden === 'custom' ? { augment: 0, rateByWidth: false, lr: Math.min(preset.lr, 0.005) } : undefined;

const givenHoldOutChoosesTheEpoch: Rule = (_, { given }) =>
  given.validation || given.patience ? { keepBest: true } : undefined;

/** Asked for by name it runs to its optimum, and as one candidate among several it need only come near. */
const lbfgsHasItsOwnSettings: Rule = ({ optimizer }, { given, problem }) =>
  optimizer === 'lbfgs'
    ? {
        hidden: [],
        networks: 1,
        labelSmoothing: 0,
        weightDecay: 1 / problem.rows,
        quantize: false,
        epochs: given.optimizer ? 1000 : 100,
        keepBest: false,
      }
    : undefined;

const blendNeedsTheUsualLoss: Rule = ({ loss }, { problem }) =>
  loss === LOSSES_BY_TASK[problem.task][0] ? undefined : { blend: 0 };

const calibrationNeedsValidationRows: Rule = (recipe, { given, problem }) => ({
  calibrate:
    recipe.calibrate &&
    validates(recipe) &&
    recipe.loss === LOSSES_BY_TASK[problem.task][0] &&
    given.optimizer !== 'lbfgs',
});

/** Label smoothing is for many classes, and leaves probabilities too timid unless they are calibrated. */
const smoothingNeedsCalibration: Rule = ({ calibrate, loss }, { problem: { task, outputs = 0 } }) =>
  calibrate && task === 'classify' && outputs > 2 && loss !== 'custom' ? undefined : { labelSmoothing: 0 };

/** In order: a rule sees the changes of those before it, and may undo them. */
export const RULES: readonly Rule[] = [
  taskHasItsUsualLoss,
  momentumImpliesSgd,
  smallLinearModelIsSolved,
  decayImpliesExponentialSchedule,
  ownOptimizerBringsItsSchedule,
  fineTuningTakesGentlerSteps,
  otherOptimizerHasItsDefaults,
  warmupBelongsToItsSchedule,
  constantRateIsLower,
  givenRateHoldsForEveryLayer,
  givenEpochsAreAllRun,
  givenLayersAreTheWholeNetwork,
  inputDecayIsForReluAndAdamw,
  ownNetworkIsLeftAsItIs,
  givenHoldOutChoosesTheEpoch,
  lbfgsHasItsOwnSettings,
  blendNeedsTheUsualLoss,
  calibrationNeedsValidationRows,
  smoothingNeedsCalibration,
];
