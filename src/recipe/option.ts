// How an option is declared. Its checks, its flag, its help and its controls all follow from that.

import { refusal } from '../core/checks.js';

export interface OptionType<Value> {
  /** Completes the sentence "<name> must be …". */
  readonly expected: string;
  accepts(value: unknown): boolean;
  readonly choices?: readonly string[];
  /** Whether a value is the user's own code. */
  isCode?(value: unknown): boolean;
  /** How a command line spells it. A boolean needs no text, and code has none. */
  readonly text?: {
    readonly placeholder: string;
    /** Completes "<flag> takes …". */
    readonly expected: string;
    /** Gives undefined for text that is not `expected`. */
    parse(text: string): Value | undefined;
  };
}

export interface Option<Value = unknown> {
  readonly type: OptionType<Value>;
  readonly help: string;
  /** Its flag may be given several times, for a list of values. */
  readonly isList?: boolean;
}

export type ValueOf<Declared> =
  Declared extends Option<infer Value> ? (Declared extends { isList: true } ? Value[] : Value) : never;

export function typeOf<Value>(
  expected: string,
  accepts: (value: unknown) => boolean,
  text?: OptionType<Value>['text'],
): OptionType<Value> {
  return { expected, accepts, text };
}

export function numberThat(
  placeholder: string,
  expected: string,
  holds: (value: number) => boolean,
): OptionType<number> {
  const accepts = (value: unknown): boolean => Number.isFinite(value) && holds(value as number);
  return typeOf(expected, accepts, { placeholder, expected: 'a number', parse: parseNumber });
}

export function wholeNumber(least: number, most = Infinity): OptionType<number> {
  const expected =
    most < Infinity ? `a whole number from ${least} to ${most}` : `a whole number of ${least} or more`;
  return numberThat('N', expected, (value) => Number.isSafeInteger(value) && value >= least && value <= most);
}

export const FRACTION = numberThat('FRACTION', 'at least 0 and below 1', (value) => value >= 0 && value < 1);
export const BOOLEAN = typeOf<boolean>('true or false', (value) => typeof value === 'boolean');

export function positive(placeholder: string): OptionType<number> {
  return numberThat(placeholder, 'a number above 0', (value) => value > 0);
}

export function notNegative(placeholder: string): OptionType<number> {
  return numberThat(placeholder, 'a number of 0 or more', (value) => value >= 0);
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): OptionType<Choice> {
  const expected = `one of ${choices.join(', ')}`;
  const parse = (given: unknown): Choice | undefined => choices.find((known) => known === given);
  return {
    ...typeOf(expected, (value) => parse(value) !== undefined, { placeholder: 'NAME', expected, parse }),
    choices,
  };
}

/** Also takes code, and `'custom'`, which a stored recipe has in its place. Training then asks for the code again. */
export function orCode<Value>(
  type: OptionType<Value>,
  isCode?: (value: unknown) => boolean,
): OptionType<Value | 'custom'> {
  return {
    ...type,
    isCode,
    accepts: (value) => type.accepts(value) || value === 'custom' || !!isCode?.(value),
  };
}

/** The spelling of a name, such as a column's or a file's. */
export function plainText(placeholder: string): NonNullable<OptionType<string>['text']> {
  return { placeholder, expected: `a ${placeholder.toLowerCase()}`, parse: (given) => given || undefined };
}

export function parseNumber(given: string): number | undefined {
  return given.trim() !== '' && Number.isFinite(Number(given)) ? Number(given) : undefined;
}

/** Splits `name=value` at its last equals sign, since names may hold one. */
export function parsePair<Value>(
  given: string,
  parse: (text: string) => Value | undefined,
): [string, Value] | undefined {
  const at = given.lastIndexOf('=');
  const value = at > 0 ? parse(given.slice(at + 1)) : undefined;
  return value === undefined ? undefined : [given.slice(0, at), value];
}

export function checkOption(name: string, { expected, accepts }: OptionType<unknown>, value: unknown): void {
  if (!accepts(value)) throw refusal(`\`${name}\``, value, expected);
}
