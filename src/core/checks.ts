import { UsageError } from './errors.js';

/** Throws unless `holds`. `expected` completes the sentence "<name> must be …". */
export function checkArgument(name: string, value: unknown, holds: boolean, expected: string): void {
  if (holds) return;
  const shown = typeof value === 'string' ? JSON.stringify(value) : String(value);
  throw new UsageError(`${name} must be ${expected}, not ${shown}.`);
}

export function checkCount(name: string, value: number): void {
  checkArgument(name, value, Number.isInteger(value) && value >= 1, 'a whole number of 1 or more');
}

export function checkFraction(name: string, value: number): void {
  checkArgument(name, value, typeof value === 'number' && value >= 0 && value < 1, 'at least 0 and below 1');
}

export function checkNotNegative(name: string, value: number): void {
  checkArgument(name, value, Number.isFinite(value) && value >= 0, 'a number of 0 or more');
}

export function checkChoice(name: string, value: string, choices: readonly string[]): void {
  checkArgument(name, value, choices.includes(value), `one of ${choices.join(', ')}`);
}

/** A misspelt option would otherwise leave its default in force, unseen. */
export function checkOptionNames(owner: string, options: object, names: readonly string[]): void {
  checkArgument(`The options of ${owner}`, options, typeof options === 'object', 'an object');
  for (const name of Object.keys(options)) checkChoice(`An option of ${owner}`, name, names);
}
