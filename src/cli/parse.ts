import { parseArgs } from 'node:util';
import { UsageError } from '../core/errors.js';
import type { Command } from './commands.js';
import { type Flags, flagOf, OPTIONS, type OptionName } from './options.js';

/** Reads what follows a command's name. */
export function parseArguments(
  name: string,
  command: Command,
  args: readonly string[],
): { operands: string[]; flags: Flags } {
  const known = new Map<string, OptionName>();
  const config: Record<string, { type: 'string' | 'boolean'; short?: string }> = {};
  for (const option of [...command.options, 'help' as const]) {
    const { placeholder, short, negatable } = OPTIONS[option];
    const long = flagOf(option).slice(2);
    config[long] = { type: placeholder ? 'string' : 'boolean', ...(short && { short }) };
    known.set(long, option);
    if (negatable) known.set(`no-${long}`, option);
  }
  // Not strict, so that the messages are ours and can list the choices.
  const { tokens, positionals } = parseArgs({
    args: [...args],
    options: config,
    strict: false,
    tokens: true,
  });
  const texts = new Map<OptionName, string[]>();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { rawName, value, inlineValue } = token;
    const option = known.get(token.name);
    if (!option)
      throw unknownOption(
        rawName,
        name,
        [...known.keys()].map((long) => `--${long}`),
      );
    const { placeholder } = OPTIONS[option];
    if (placeholder && (value === undefined || (!inlineValue && value.startsWith('--')))) {
      throw new UsageError(`${rawName} needs a value: ${rawName} ${placeholder}.`);
    }
    if (!placeholder && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    texts.set(option, [...(texts.get(option) ?? []), value ?? String(!token.name.startsWith('no-'))]);
  }
  if (texts.has('help')) return { operands: [], flags: { help: true } };
  checkOperands(name, command, positionals);
  const values = [...texts].map(([option, given]) => [option, OPTIONS[option].parse(given, flagOf(option))]);
  return { operands: positionals, flags: Object.fromEntries(values) };
}

function checkOperands(name: string, { operands }: Command, given: readonly string[]): void {
  const usage = `Usage: steepest ${[name, ...operands].join(' ')} [options]`;
  if (given.length < operands.length)
    throw new UsageError(`${operands[given.length].replace('...', '')} is missing. ${usage}`);
  if (given.length > operands.length && !operands.at(-1)?.endsWith('...')) {
    throw new UsageError(`${JSON.stringify(given[operands.length])} is one argument too many. ${usage}`);
  }
}

function unknownOption(flag: string, command: string, choices: readonly string[]): UsageError {
  // A slip or an abbreviation usually keeps the first three letters.
  const near = choices.filter((choice) => choice.startsWith(flag.slice(0, 5)));
  const guess = near.length > 0 && near.length <= 3 ? ` Did you mean ${near.join(' or ')}?` : '';
  return new UsageError(`${command} has no option ${flag}.${guess} Its options are ${choices.join(', ')}.`);
}
