import type { Loss } from '../nn/losses.js';
import type { Optimizer } from '../nn/optimizers.js';
import type { Schedule } from '../nn/schedules.js';
import type { Layer } from '../nn/scope.js';
import { type Context, HYPERPARAMETERS, type Hyperparameter, LBFGS } from './hyperparameters.js';

type Declared = typeof HYPERPARAMETERS;
export type HyperparameterName = keyof Declared;

/** Every hyperparameter of a training run, as plain JSON. `'custom'` stands for code that the user gave. */
export type Recipe = { readonly [Name in keyof Declared]: Declared[Name]['default'] };

/** The hyperparameters that are settled before any preset has a say. */
export type GivenHyperparameters = Partial<Recipe>;

/** Each of these overrides its own part of the preset. */
export interface RecipeOptions extends Partial<Omit<Recipe, 'loss' | 'optimizer' | 'schedule'>> {
  /** In place of `hidden`: a network that ends in one logit for each class, or one value for each target. */
  readonly network?: Layer;
  /** A function is given the network's output, and one-hot rows, 0s and 1s, or standardised values. */
  readonly loss?: Recipe['loss'] | Loss;
  readonly optimizer?: Recipe['optimizer'] | Optimizer;
  readonly schedule?: Recipe['schedule'] | Schedule;
}

export const DECLARATIONS = Object.entries(HYPERPARAMETERS) as [HyperparameterName, Hyperparameter][];

/** The textbook: a constant learning rate, and nothing held out, smoothed, decayed or dropped. */
export const PLAIN = Object.fromEntries(
  DECLARATIONS.map(([name, declared]) => [name, declared.default]),
) as Recipe;

/** The hyperparameters that only training by mini-batches uses, and L-BFGS does not. Early stopping aside. */
export const STEP_PARTS: readonly HyperparameterName[] = DECLARATIONS.flatMap(([name, { idleBeside }]) =>
  idleBeside?.includes(LBFGS) && name !== 'patience' ? name : [],
);

/** What keeps a hyperparameter from having any effect, as far as `recipe` is known. */
export function obstacleTo(name: HyperparameterName, recipe: Context): string | undefined {
  return HYPERPARAMETERS[name].idleBeside?.find(({ holds }) => holds(recipe))?.name;
}

/** Whether a hyperparameter has any effect beside the rest of `recipe`. */
export function hasEffect(name: HyperparameterName, recipe: Partial<Recipe>): boolean {
  return obstacleTo(name, recipe) === undefined;
}

/** Whether any rows are scored by a model that has not learned from them. */
export function validates({ validation, rehearse, outOfFold }: Recipe): boolean {
  return validation > 0 || rehearse || outOfFold;
}

/** Whether anything learned may come before the first dense layer. */
export function embedsColumns({ numberEmbedding, categoryEmbedding, inputDecay }: Recipe): boolean {
  return numberEmbedding + categoryEmbedding + inputDecay > 0;
}

/** The recipe in its declared order, with defaults where they have no effect, so that it can be given as options again. */
export function normalised(recipe: Recipe): Recipe {
  const valueOfName = (name: HyperparameterName): unknown =>
    recipe[name] === 'custom' || hasEffect(name, recipe) ? recipe[name] : PLAIN[name];
  return Object.fromEntries(DECLARATIONS.map(([name]) => [name, valueOfName(name)])) as Recipe;
}
