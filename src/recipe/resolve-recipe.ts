import { UsageError } from '../core/errors.js';
import { loneVector } from '../features/spec.js';
import type { RecipeOptions } from '../fit/options.js';
import type { Task } from '../metrics/evaluation.js';
import {
  type DataStatistics,
  PLAIN,
  type Preprocessing,
  type ProblemShape,
  presetPreprocessing,
  presetSettings,
  suitsLbfgs,
  type TrainingSettings,
} from './presets.js';
import { type LossName, type Recipe, STEP_PARTS } from './recipe.js';

/** The parts of a recipe that are settled before any preset has a say. */
export type GivenHyperparameters = Partial<Recipe>;

/** Each task's usual loss comes first. */
export const LOSSES_BY_TASK: Record<Task, readonly LossName[]> = {
  classify: ['cross-entropy', 'binary-cross-entropy', 'mse'],
  multilabel: ['binary-cross-entropy', 'mse'],
  regress: ['mse'],
};

/** Every part of a recipe, in the order that it is shown in. */
const PARTS = Object.keys({
  preset: 0,
  numbers: 0,
  vectors: 0,
  trend: 0,
  targetTransform: 0,
  hidden: 0,
  networks: 0,
  activation: 0,
  init: 0,
  dropout: 0,
  augment: 0,
  loss: 0,
  labelSmoothing: 0,
  optimizer: 0,
  lr: 0,
  rateByWidth: 0,
  momentum: 0,
  beta2: 0,
  weightDecay: 0,
  clipNorm: 0,
  schedule: 0,
  warmup: 0,
  decayRate: 0,
  decaySteps: 0,
  staircase: 0,
  batchSize: 0,
  epochs: 0,
  weightAverage: 0,
  validation: 0,
  patience: 0,
  keepBest: 0,
  rehearse: 0,
  calibrate: 0,
  seed: 0,
} satisfies Record<keyof Recipe, 0>) as (keyof Recipe)[];

/** The parts that the options set, with `'custom'` in place of code. */
export function givenHyperparameters(options: RecipeOptions): GivenHyperparameters {
  const given = pickParts(options);
  for (const part of ['loss', 'optimizer', 'schedule'] as const) {
    if (options[part] !== undefined && typeof options[part] !== 'string') given[part] = 'custom';
  }
  if (options.hidden) given.hidden = [...options.hidden];
  if (options.network) given.hidden = 'custom';
  return given as GivenHyperparameters;
}

/** What further learning takes over from a model's recipe. */
export function inheritedHyperparameters(
  { preset, numbers, vectors, trend, targetTransform, hidden, networks, activation, loss }: Recipe,
  { network }: RecipeOptions,
): GivenHyperparameters {
  // Without its code, a network runs from the stored graph, whose logits suit the task's usual loss.
  const isReplayed = hidden === 'custom' && !network;
  return {
    preset,
    numbers,
    vectors,
    trend,
    targetTransform,
    hidden,
    networks: isReplayed ? 1 : networks,
    activation,
    rehearse: false,
    ...(!isReplayed && { loss }),
  };
}

/** Whether the options leave it to `auto` or `best` to choose between a network and the linear model. */
export function leavesModelOpen(given: GivenHyperparameters): boolean {
  const parts = [...STEP_PARTS, 'hidden', 'optimizer', 'epochs', 'weightDecay', 'labelSmoothing'] as const;
  return given.preset !== 'plain' && parts.every((part) => given[part] === undefined);
}

export function resolvePreprocessing(
  given: GivenHyperparameters,
  statistics: DataStatistics,
): Preprocessing & { seed: number } {
  const { preset = 'auto', hidden, optimizer, loss, schedule, patience, calibrate } = given;
  const holdsOut = Boolean(given.validation || patience);
  const hasOwnCode = [hidden, optimizer, schedule].includes('custom') || loss !== undefined;
  const mayRehearse = given.rehearse ?? !(holdsOut || hasOwnCode || optimizer === 'lbfgs');
  const chosen = presetPreprocessing(preset, statistics, mayRehearse);
  // A table's run is long, and needs something to cut it short. With no rows held out, that is a rehearsal.
  const runsBlind = given.validation === 0 && given.epochs === undefined && chosen.validation > 0;
  const rehearse = given.rehearse ?? (chosen.rehearse || (mayRehearse && runsBlind && !statistics.isMedia));
  // Asked for by name, L-BFGS gives the optimum on all rows. Patience and calibration need rows to watch.
  const validation = rehearse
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
  };
}

/** The preset's choices, adjusted to suit what the user gave, and then overridden by it. */
export function resolveRecipe(
  given: GivenHyperparameters,
  preprocessing: Preprocessing,
  problem: ProblemShape,
  goesOn = false,
): Recipe {
  const { preset = 'auto' } = given;
  const { task, rows } = problem;
  const { validation, rehearse = false } = preprocessing;
  const settings = presetSettings(preset, problem, preprocessing, isLinear(given));
  const loss = given.loss ?? LOSSES_BY_TASK[task][0];
  const optimizer = given.optimizer ?? impliedOptimizer(given, settings, !goesOn && suitsLbfgs(problem));
  const decays = [given.decayRate, given.decaySteps, given.staircase].some((part) => part !== undefined);
  const schedule =
    given.schedule ?? (optimizer === 'custom' ? 'custom' : decays ? 'exponential' : settings.schedule);
  const calibrate =
    given.calibrate ??
    (settings.calibrate &&
      (validation > 0 || rehearse) &&
      loss === LOSSES_BY_TASK[task][0] &&
      given.optimizer !== 'lbfgs');
  const recipe = pickParts({
    ...settings,
    ...preprocessing,
    preset,
    loss,
    optimizer,
    schedule,
    rehearse,
    decaySteps: Math.ceil(rows / (given.batchSize ?? settings.batchSize)),
    // Weights that have learned already take gentler steps.
    ...(goesOn && preset !== 'plain' && { lr: settings.lr / 4 }),
    // A preset's rate and decay belong to its optimizer, and its warm-up to its schedule.
    ...(optimizer !== settings.optimizer && { weightDecay: optimizer === 'adamw' ? 0.01 : 0 }),
    ...(optimizer === 'sgd' && { lr: given.momentum ? 0.01 : 0.1 }),
    ...(schedule !== settings.schedule && { warmup: 0 }),
    ...(schedule === 'constant' && given.lr === undefined && optimizer !== 'sgd' && { lr: PLAIN.lr }),
    // A rate, a length or a shape that the user names is taken at its word.
    ...((given.lr !== undefined || optimizer === 'sgd' || schedule === 'custom') && { rateByWidth: false }),
    ...(given.epochs !== undefined && { patience: 0 }),
    ...(given.hidden !== undefined && { networks: 1 }),
    ...(given.hidden === 'custom' && {
      dropout: 0,
      augment: 0,
      rateByWidth: false,
      lr: Math.min(settings.lr, 0.005),
    }),
    ...(optimizer === 'custom' && { weightAverage: 0 }),
    ...((given.validation || given.patience) && { keepBest: true }),
    ...(optimizer === 'lbfgs' && {
      ...PLAIN,
      hidden: [],
      optimizer,
      weightDecay: 1 / rows,
      epochs: given.optimizer ? 1000 : 100,
      keepBest: false,
    }),
    // Smoothing is for many classes, and leaves probabilities too timid unless they are calibrated.
    ...(!(calibrate && task === 'classify' && (problem.outputs ?? 0) > 2 && loss !== 'custom') && {
      labelSmoothing: 0,
    }),
    calibrate,
    ...given,
  }) as Recipe;
  checkAgainstData(recipe, problem);
  return recipe;
}

function isLinear({ hidden, optimizer }: GivenHyperparameters): boolean {
  return hidden?.length === 0 || optimizer === 'lbfgs';
}

function impliedOptimizer(
  given: GivenHyperparameters,
  settings: TrainingSettings,
  maySolve: boolean,
): Recipe['optimizer'] {
  if (given.momentum !== undefined) return 'sgd';
  const { hidden: _, ...others } = given;
  const solves =
    maySolve && isLinear(given) && leavesModelOpen(others) && !given.patience && given.loss !== 'custom';
  return solves ? 'lbfgs' : settings.optimizer;
}

/** A checkpoint's recipe. The run may be made longer, but nothing else may differ. */
export function resumedRecipe(given: GivenHyperparameters, stored: Recipe): Recipe {
  const { epochs = stored.epochs, patience = stored.patience } = given;
  const recipe = { ...stored, epochs, patience };
  for (const part of PARTS) {
    const [wanted, had] = [given[part], recipe[part]].map((value) => JSON.stringify(value));
    if (wanted === undefined || wanted === had) continue;
    throw new UsageError(
      `The checkpoint was made with \`${part}\` ${had}, not ${wanted}. Leave the option out, or train without \`resume\`.`,
    );
  }
  return recipe;
}

function pickParts(source: { readonly [Part in keyof Recipe]?: unknown }): {
  -readonly [Part in keyof Recipe]?: unknown;
} {
  return Object.fromEntries(
    PARTS.filter((part) => source[part] !== undefined).map((part) => [part, source[part]]),
  );
}

function checkAgainstData(recipe: Recipe, { task, features, hasValidationData }: ProblemShape): void {
  const { loss, labelSmoothing, augment, calibrate, validation, rehearse, optimizer, hidden } = recipe;
  if (augment > 0 && !loneVector(features)?.image)
    throw new UsageError('`augment` warps images, and these rows are not images; remove it.');
  if (calibrate && validation === 0 && !rehearse && !hasValidationData)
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
