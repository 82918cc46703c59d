import { UsageError } from '../core/errors.js';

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
    if (value === undefined) throw new UsageError(`${flag} takes ${expected}, not ${JSON.stringify(text)}.`);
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
  return single(placeholder, help, `a ${placeholder.toLowerCase()}`, (given) => given || undefined);
}

export function number(placeholder: string, help: string): Option<number> {
  return single(placeholder, help, 'a number', readNumber);
}

export function choice<const Choice extends string>(
  choices: readonly Choice[],
  help: string,
): Option<Choice> {
  const listed = choices.join(', ');
  return single('NAME', `${help}: ${listed}`, `one of ${listed}`, (given) =>
    choices.find((known) => known === given),
  );
}

export function repeatable<Value>(option: Option<Value>): Option<Value[]> {
  const parse = (texts: readonly string[], flag: string): Value[] =>
    texts.map((one) => option.parse([one], flag));
  return { ...option, help: `${option.help} (repeatable)`, parse };
}

export function readNumber(given: string): number | undefined {
  return given.trim() !== '' && Number.isFinite(Number(given)) ? Number(given) : undefined;
}

/** Splits `name=value` at its last equals sign, since names may hold one. */
export function readPair<Value>(
  given: string,
  read: (text: string) => Value | undefined,
): [string, Value] | undefined {
  const at = given.lastIndexOf('=');
  const value = at > 0 ? read(given.slice(at + 1)) : undefined;
  return value === undefined ? undefined : [given.slice(0, at), value];
}
