import { UsageError } from './errors.js';
import { clipped } from './format.js';

const LONGEST_SHOWN = 60;

/** Throws unless `holds`. `expected` completes the sentence "<name> must be …". */
export function checkArgument(name: string, value: unknown, holds: boolean, expected: string): void {
  if (!holds) throw refusal(name, value, expected);
}

export function refusal(name: string, value: unknown, expected: string): UsageError {
  return new UsageError(`${name} must be ${expected}, not ${shown(value)}.`);
}

/** A wrong value, briefly: it may be a whole data set that was given in the wrong place. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(clipped(value, LONGEST_SHOWN));
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return clipped(String(value), LONGEST_SHOWN);
  const brief = (item: unknown): string => (item === Object(item) ? '…' : shown(item));
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  const items = isList
    ? Array.from(Array.prototype.slice.call(value, 0, LONGEST_SHOWN), brief)
    : Object.entries(value)
        .slice(0, LONGEST_SHOWN)
        .map(([key, item]) => `${key}: ${brief(item)}`);
  const text = clipped(items.join(', '), LONGEST_SHOWN);
  return isList ? `[${text}]` : `{ ${text} }`;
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
