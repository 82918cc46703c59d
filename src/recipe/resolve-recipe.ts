import { UsageError } from '../core/errors.js';
import { loneVector } from '../features/spec.js';
import { isLinear } from './given.js';
import {
  type DataStatistics,
  type Preprocessing,
  type ProblemShape,
  presetPreprocessing,
  presetSettings,
} from './presets.js';
import { type GivenHyperparameters, normalised, type Recipe, validates } from './recipe.js';
import { LOSSES_BY_TASK, RULES } from './rules.js';

/** The hyperparameters that are needed before the features are fitted. */
export function resolvePreprocessing(
  given: GivenHyperparameters,
  statistics: DataStatistics,
): Preprocessing & { seed: number } {
  const { preset = 'auto', hidden, optimizer, loss, schedule, patience, calibrate } = given;
  const holdsOut = Boolean(given.validation || patience);
  const hasOwnCode = [hidden, optimizer, schedule, loss].includes('custom');
  const maySelect =
    given.rehearse ?? !(holdsOut || hasOwnCode || loss !== undefined || optimizer === 'lbfgs');
  const chosen = presetPreprocessing(preset, statistics, maySelect);
  const isEnsembleOpen =
    !hasOwnCode &&
    optimizer !== 'lbfgs' &&
    given.networks !== 1 &&
    [hidden, given.validation, patience].every((value) => value === undefined);
  const outOfFold = given.outOfFold ?? (chosen.outOfFold && isEnsembleOpen);
  // A table's run is long, and needs something to cut it short. With no rows held out, that is model selection.
  const hasNothingToStopIt =
    given.validation === 0 && given.epochs === undefined && chosen.validation > 0 && !outOfFold;
  const rehearse =
    given.rehearse ?? (chosen.rehearse || (maySelect && hasNothingToStopIt && !statistics.isMedia));
  // Asked for by name, L-BFGS gives the optimum on all rows. Patience and calibration need rows to watch.
  const validation =
    rehearse || outOfFold
      ? 0
      : (optimizer !== 'lbfgs' && chosen.validation) || (patience || calibrate ? 0.1 : 0);
  // Clipped or binned numbers would bend a linear model's straight lines.
  const numbers = isLinear(given) ? 'standard' : chosen.numbers;
  // A straight line goes on as it began. What a network does past its rows is anyone's guess.
  const trend = isLinear(given) ? 'extrapolate' : 'clamp';
  return {
    ...chosen,
    numbers,
    trend,
    targetTransform: 'none',
    validation,
    seed: 0,
    ...given,
    rehearse,
    outOfFold,
  };
}

/** The preset's choices, adjusted by the rules to suit what the user gave, and overridden by it. */
export function resolveRecipe(
  given: GivenHyperparameters,
  preprocessing: Preprocessing,
  problem: ProblemShape,
  isFineTuning = false,
): Recipe {
  const { preset: name = 'auto' } = given;
  const {
    numbers,
    vectors,
    trend,
    targetTransform,
    validation,
    rehearse = false,
    outOfFold = false,
  } = preprocessing;
  const settings = presetSettings(name, problem, preprocessing, isLinear(given));
  const preset = {
    ...settings,
    preset: name,
    numbers,
    vectors,
    trend,
    targetTransform,
    validation,
    rehearse,
    outOfFold,
  };
  const situation = { given, problem, preset, isFineTuning };
  const recipe: Recipe = { ...preset, ...given };
  for (const rule of RULES) Object.assign(recipe, rule(recipe, situation), given);
  checkAgainstData(recipe, problem);
  return normalised(recipe);
}

function checkAgainstData(recipe: Recipe, { task, features, hasValidationData }: ProblemShape): void {
  const { loss, labelSmoothing, augment, calibrate, optimizer, hidden } = recipe;
  if (recipe.outOfFold && recipe.networks < 2)
    throw new UsageError('`outOfFold` needs an ensemble; set `networks` to 2 or more.');
  if (augment > 0 && !loneVector(features)?.image)
    throw new UsageError('`augment` warps images, and these rows are not images; remove it.');
  if (calibrate && !validates(recipe) && !hasValidationData)
    throw new UsageError('`calibrate` needs held-out rows; set `validation` above 0.');
  if (optimizer === 'lbfgs' && (hidden.length > 0 || recipe.networks > 1))
    throw new UsageError('lbfgs solves a linear model, and this is a network; choose another `optimizer`.');
  if (loss !== 'custom' && !LOSSES_BY_TASK[task].includes(loss)) {
    throw new UsageError(
      `The task is ${task}, so \`loss\` must be ${LOSSES_BY_TASK[task].join(' or ')}, not ${loss}. Change it, or set \`task\`.`,
    );
  }
  if (labelSmoothing > 0 && task !== 'classify') {
    throw new UsageError(`\`labelSmoothing\` is for classification, and the task is ${task}; remove it.`);
  }
}
