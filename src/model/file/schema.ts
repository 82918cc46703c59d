// Checks of parsed JSON, which compose into a schema.

/** What is wrong with a value, as the rest of a sentence that starts with its name; or undefined if nothing is. */
export type Check = (value: unknown) => string | undefined;

/** Conditions across the fields of a value, each under the words that complete "… must have". */
export type Rules<Value> = Readonly<Record<string, (value: Value) => boolean>>;

export function is(expected: string, holds: (value: unknown) => boolean): Check {
  return (value) => (holds(value) ? undefined : ` must be ${expected}`);
}

export function numberThat(expected: string, holds: (value: number) => boolean): Check {
  return is(expected, (value) => Number.isFinite(value) && holds(value as number));
}

export const text = is('text', (value) => typeof value === 'string');
export const flag = is('true or false', (value) => typeof value === 'boolean');
export const number = is('a number', Number.isFinite);
export const positive = numberThat('a number above 0', (value) => value > 0);
export const notNegative = numberThat('a number of 0 or more', (value) => value >= 0);
export const fraction = numberThat('at least 0 and below 1', (value) => value >= 0 && value < 1);
export const whole = numberThat('a whole number of 0 or more', (n) => Number.isInteger(n) && n >= 0);
export const count = numberThat('a whole number of 1 or more', (n) => Number.isInteger(n) && n >= 1);

export function oneOf(...choices: readonly unknown[]): Check {
  return is(`one of ${choices.map(String).join(', ')}`, (value) => choices.includes(value));
}

export function optional(check: Check): Check {
  return (value) => (value === undefined ? undefined : check(value));
}

/** Where neither holds, the problem is `check`'s. */
export function either(check: Check, alternative: Check): Check {
  return (value) => alternative(value) && check(value);
}

export function listOf<Item>(item: Check, rules: Rules<readonly Item[]> = {}): Check {
  return (value) => {
    if (!Array.isArray(value)) return ' must be a list';
    const at = value.findIndex(item);
    return at >= 0 ? `[${at}]${item(value[at])}` : brokenRule(value, rules);
  };
}

/**
 * The compiler demands an entry for each field of `Value`. Any other field is deleted, so that no code meets a
 * value that was not checked. A null becomes NaN, which is what JSON wrote it for.
 */
export function objectOf<Value>(fields: Record<keyof Value, Check>, rules: Rules<Value> = {}): Check {
  const entries = Object.entries<Check>(fields);
  return (value) => {
    if (!isObject(value)) return ' must be an object';
    for (const name of Object.keys(value)) if (!Object.hasOwn(fields, name)) delete value[name];
    for (const [name, check] of entries) {
      if (value[name] === null) value[name] = Number.NaN;
      const problem = check(value[name]);
      if (problem) return `.${name}${problem}`;
    }
    return brokenRule(value as Value, rules);
  };
}

/** An object whose field `key` tells which of `kinds` it is. */
export function unionBy<Kind extends string>(key: string, kinds: Record<Kind, Check>): Check {
  const isKnown = oneOf(...Object.keys(kinds));
  return (value) => {
    if (!isObject(value)) return ' must be an object';
    const problem = isKnown(value[key]);
    return problem ? `.${key}${problem}` : kinds[value[key] as Kind](value);
  };
}

export function brokenRule<Value>(value: Value, rules: Rules<Value>): string | undefined {
  const broken = Object.keys(rules).find((rule) => !rules[rule](value));
  return broken && ` must have ${broken}`;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
