import { shown } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { type Option as Declaration, oneOf, parseNumber, plainText, type ValueOf } from '../recipe/option.js';

/** One flag: how help shows it, and how its text becomes a value. */
export interface Option<Value> {
  /** What stands for the value in help. A flag that takes none has none. */
  readonly placeholder?: string;
  readonly help: string;
  readonly short?: string;
  /** The flag has a twin that starts with `--no-`. */
  readonly negatable?: boolean;
  /** `texts` holds a value for each time that the flag was given. */
  parse(texts: readonly string[], flag: string): Value;
}

/** A flag with one value. `read` gives undefined for text that is not `expected`. */
export function single<Value>(
  placeholder: string,
  help: string,
  expected: string,
  read: (text: string) => Value | undefined,
): Option<Value> {
  const parse = (texts: readonly string[], flag: string): Value => {
    const text = texts[texts.length - 1];
    const value = read(text);
    if (value === undefined) throw new UsageError(`${flag} takes ${expected}, not ${shown(text)}.`);
    return value;
  };
  return { placeholder, help, parse };
}

export function toggle(
  help: string,
  more: Pick<Option<boolean>, 'short' | 'negatable'> = {},
): Option<boolean> {
  return { ...more, help, parse: (texts) => texts.at(-1) === 'true' };
}

export function text(placeholder: string, help: string): Option<string> {
  const { expected, parse } = plainText(placeholder);
  return single(placeholder, help, expected, parse);
}

export function number(placeholder: string, help: string): Option<number> {
  return single(placeholder, help, 'a number', parseNumber);
}

export function choice<const Choice extends string>(
  choices: readonly Choice[],
  help: string,
): Option<Choice> {
  return flagFor({ type: oneOf(choices), help }) as Option<Choice>;
}

/** A flag for each of the library's options. */
export function flagsFor<Declared extends Record<string, Declaration>>(
  declared: Declared,
): { [Name in keyof Declared]: Option<ValueOf<Declared[Name]>> } {
  return Object.fromEntries(
    Object.entries(declared).map(([name, option]) => [name, flagFor(option)]),
  ) as never;
}

function flagFor({ type, help, isList }: Declaration): Option<unknown> {
  if (!type.text) return toggle(help, { negatable: true });
  const { placeholder, expected, parse } = type.text;
  const flag = single(
    placeholder,
    type.choices ? `${help}: ${type.choices.join(', ')}` : help,
    expected,
    parse,
  );
  return isList ? repeatable(flag) : flag;
}

export function repeatable<Value>(option: Option<Value>): Option<Value[]> {
  const parse = (texts: readonly string[], flag: string): Value[] =>
    texts.map((one) => option.parse([one], flag));
  return { ...option, help: `${option.help} (repeatable)`, parse };
}
