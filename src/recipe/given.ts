// The hyperparameters that the options, an earlier model or a checkpoint settle.

import { UsageError } from '../core/errors.js';
import {
  DECLARATIONS,
  type GivenHyperparameters,
  type Recipe,
  type RecipeOptions,
  STEP_PARTS,
} from './recipe.js';

/** Those that the options set, with `'custom'` in place of code. */
export function givenHyperparameters(options: RecipeOptions): GivenHyperparameters {
  const given: Record<string, unknown> = {};
  for (const [name, { type }] of DECLARATIONS) {
    const value = options[name];
    if (value !== undefined)
      given[name] = type.isCode?.(value) ? 'custom' : Array.isArray(value) ? [...value] : value;
  }
  if (options.network) given.hidden = 'custom';
  return given;
}

/** What fine-tuning takes over from a model's recipe. */
export function inheritedHyperparameters(recipe: Recipe, { network }: RecipeOptions): GivenHyperparameters {
  const { preset, numbers, vectors, trend, targetTransform, networks, activation, loss } = recipe;
  const { numberEmbedding, categoryEmbedding, inputDecay, quantize } = recipe;
  // No one recipe describes a blend.
  const hidden = recipe.blend > 0 ? 'custom' : recipe.hidden;
  // Without its code, a network runs from the stored graph, whose logits suit the task's usual loss.
  const isReplayed = hidden === 'custom' && !network;
  const fixed = {
    preset,
    numbers,
    vectors,
    trend,
    targetTransform,
    hidden,
    activation,
    quantize,
    rehearse: false,
  };
  return isReplayed
    ? { ...fixed, networks: 1 }
    : { ...fixed, numberEmbedding, categoryEmbedding, inputDecay, networks, loss };
}

/** A checkpoint's recipe. The run may be made longer, but nothing else may differ. */
export function resumedRecipe(given: GivenHyperparameters, stored: Recipe): Recipe {
  const { epochs = stored.epochs, patience = stored.patience } = given;
  const recipe = { ...stored, epochs, patience };
  for (const [name] of DECLARATIONS) {
    const [wanted, had] = [given[name], recipe[name]].map((value) => JSON.stringify(value));
    if (wanted === undefined || wanted === had) continue;
    throw new UsageError(
      `The checkpoint was made with \`${name}\` ${had}, not ${wanted}. Leave the option out, or train without \`resume\`.`,
    );
  }
  return recipe;
}

/** Whether the options leave it to `auto` or `best` to choose between a network and the linear model. */
export function leavesModelOpen(given: GivenHyperparameters): boolean {
  const names = [...STEP_PARTS, 'hidden', 'optimizer', 'epochs', 'weightDecay', 'labelSmoothing'] as const;
  // No momentum is what every optimizer but sgd has anyway.
  return (
    given.preset !== 'plain' &&
    names.every((name) => given[name] === undefined || (name === 'momentum' && given[name] === 0))
  );
}

export function isLinear({ hidden, optimizer }: GivenHyperparameters): boolean {
  return hidden?.length === 0 || optimizer === 'lbfgs';
}
