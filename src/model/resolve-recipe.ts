import { UsageError } from '../core/errors.js';
import type { Table } from '../data/table.js';
import type { Task } from '../metrics/evaluation.js';
import type { RecipeOptions } from './options.js';
import { type Preparation, type Profile, presetMethod, presetPreparation } from './presets.js';
import type { LossName, Recipe } from './recipe.js';

/** The parts of a recipe that are settled before any preset has a say. */
export type Given = Partial<Recipe>;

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
  hidden: 0,
  activation: 0,
  dropout: 0,
  loss: 0,
  labelSmoothing: 0,
  optimizer: 0,
  lr: 0,
  momentum: 0,
  weightDecay: 0,
  clipNorm: 0,
  schedule: 0,
  warmup: 0,
  decayRate: 0,
  decaySteps: 0,
  staircase: 0,
  batchSize: 0,
  epochs: 0,
  validation: 0,
  patience: 0,
  seed: 0,
} satisfies Record<keyof Recipe, 0>) as (keyof Recipe)[];

/** The parts that the options set, with `'custom'` in place of code. */
export function givenParts(options: RecipeOptions): Given {
  const given = pickParts(options);
  for (const part of ['loss', 'optimizer', 'schedule'] as const) {
    if (options[part] !== undefined && typeof options[part] !== 'string') given[part] = 'custom';
  }
  if (options.hidden) given.hidden = [...options.hidden];
  if (options.network) given.hidden = 'custom';
  return given as Given;
}

/** What further learning takes over from a model's recipe. */
export function inheritedParts(
  { preset, numbers, vectors, hidden, activation, loss }: Recipe,
  { network }: RecipeOptions,
): Given {
  // Without its code, a network runs from the stored graph, whose logits suit the task's usual loss.
  const isReplayed = hidden === 'custom' && !network;
  return { preset, numbers, vectors, hidden, activation, ...(!isReplayed && { loss }) };
}

export function resolvePreparation(given: Given, table: Table): Preparation & { seed: number } {
  const preset = presetPreparation(given.preset ?? 'auto', table);
  // Patience needs held-out rows to watch.
  const validation = preset.validation || (given.patience ? 0.1 : 0);
  return { ...preset, validation, seed: 0, ...given };
}

/** The preset's choices, adjusted to suit what the user gave, and then overridden by it. */
export function resolveRecipe(given: Given, preparation: Preparation, profile: Profile): Recipe {
  const { preset = 'auto', hidden, batchSize } = given;
  const method = presetMethod(preset, { ...profile, hidden, batchSize });
  const decays = [given.decayRate, given.decaySteps, given.staircase].some((part) => part !== undefined);
  const optimizer = given.optimizer ?? (given.momentum === undefined ? method.optimizer : 'sgd');
  const schedule =
    given.schedule ?? (optimizer === 'custom' ? 'custom' : decays ? 'exponential' : method.schedule);
  const recipe = pickParts({
    ...method,
    ...preparation,
    preset,
    loss: LOSSES_BY_TASK[profile.task][0],
    optimizer,
    schedule,
    decaySteps: Math.ceil(profile.rows / (batchSize ?? method.batchSize)),
    // A preset's rate and decay belong to its optimizer, and its warm-up to its schedule.
    ...(optimizer !== method.optimizer && { weightDecay: optimizer === 'adamw' ? 0.01 : 0 }),
    ...(optimizer === 'sgd' && { lr: given.momentum ? 0.01 : 0.1 }),
    ...(schedule !== method.schedule && { warmup: 0 }),
    ...((hidden === 'custom' || hidden?.length === 0) && { dropout: 0 }),
    ...((profile.task !== 'classify' || given.loss === 'custom') && { labelSmoothing: 0 }),
    ...given,
  }) as Recipe;
  checkAgainstTask(recipe, profile.task);
  return recipe;
}

/** A checkpoint's recipe. The run may be made longer, but nothing else may differ. */
export function resumedRecipe(given: Given, stored: Recipe): Recipe {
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

function checkAgainstTask({ loss, labelSmoothing }: Recipe, task: Task): void {
  if (loss !== 'custom' && !LOSSES_BY_TASK[task].includes(loss)) {
    throw new UsageError(
      `The task is ${task}, so \`loss\` must be ${LOSSES_BY_TASK[task].join(' or ')}, not ${loss}. Change it, or set \`task\`.`,
    );
  }
  if (labelSmoothing > 0 && task !== 'classify') {
    throw new UsageError(`\`labelSmoothing\` is for classification, and the task is ${task}; remove it.`);
  }
}
