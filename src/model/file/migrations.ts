import type { Recipe } from '../../recipe/recipe.js';
import { isObject } from './schema.js';

/** What version 1 always did, where version 2 has a choice. Its other new fields mean that by their absence. */
const VERSION_1_RECIPE: Partial<Recipe> = { trend: 'extrapolate', targetTransform: 'none' };

/** Brings a section of a model file, parsed but not yet checked, up to version 2. */
export function migrateFromVersion1(name: string, section: unknown): void {
  if (!isObject(section)) return;
  const objectsIn = (list: unknown): Record<string, unknown>[] =>
    Array.isArray(list) ? list.filter(isObject) : [];
  if (name === 'recipe') Object.assign(section, VERSION_1_RECIPE);
  if (name === 'run') for (const trial of objectsIn(section.trials)) Object.assign(trial, VERSION_1_RECIPE);
  if (name === 'features') {
    for (const column of objectsIn(section.leftOut))
      if (column.reason === 'ignored as asked') column.isIgnored = true;
  }
}
