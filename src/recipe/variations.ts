// The other recipes of a blend. What helps is that they make different mistakes, more than that each is good.

import { Random } from '../core/random.js';
import { normalised, type Recipe } from './recipe.js';

const smooth = (activation: Recipe['activation']): Partial<Recipe> => ({ activation, inputDecay: 0 });

/** Each is a change to the main recipe. After these, mixtures of two are drawn by lot. */
const VARIATIONS: readonly ((recipe: Recipe) => Partial<Recipe>)[] = [
  ({ frequency }) => ({ ...smooth('silu'), frequency: frequency / 3, hidden: [128, 128, 128] }),
  ({ frequency }) => ({ ...smooth('silu'), frequency: 10 * frequency, numberEmbedding: 3 }),
  () => ({ hidden: [], labelSmoothing: 0, numberEmbedding: 1 }),
  ({ weightDecay, lr }) => ({
    ...smooth('gelu'),
    hidden: [256],
    dropout: 0.4,
    weightDecay: 3 * weightDecay,
    lr: lr / 2,
  }),
  ({ frequency }) => ({ ...smooth('tanh'), frequency: 3 * frequency, hidden: [96, 96, 96], dropout: 0.05 }),
];

/** The recipes that `recipe` is blended with. Each has a seed of its own, but must be given the main recipe's folds. */
export function variationsOf(recipe: Recipe): Recipe[] {
  const random = new Random(recipe.seed, 'variations');
  const drawn = (): Partial<Recipe> => VARIATIONS[random.below(VARIATIONS.length)](recipe);
  return Array.from({ length: recipe.blend }, (_, at) =>
    normalised({
      ...recipe,
      ...(VARIATIONS[at]?.(recipe) ?? { ...drawn(), ...drawn() }),
      seed: random.below(2 ** 30),
      blend: 0,
    }),
  );
}
