import { DECLARATIONS } from '../../recipe/recipe.js';
import { isObject } from './schema.js';

/**
 * Brings a section of a model file, parsed but not yet checked, up to date. The other fields that version 2 added
 * keep version 1's meaning by their absence.
 */
export function migrate(version: string, name: string, section: unknown): void {
  if (!isObject(section)) return;
  const objectsIn = (list: unknown): Record<string, unknown>[] =>
    Array.isArray(list) ? list.filter(isObject) : [];
  for (const recipe of name === 'recipe' ? [section] : name === 'run' ? objectsIn(section.trials) : []) {
    for (const [key, declared] of DECLARATIONS)
      if (recipe[key] === undefined) recipe[key] = declared.earlier ?? declared.default;
  }
  if (version === '1' && name === 'features') {
    for (const column of objectsIn(section.leftOut))
      if (column.reason === 'ignored as asked') column.isIgnored = true;
  }
}
