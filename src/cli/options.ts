// The command's own flags, beside those that follow from the library's options. A flag's name is its key in kebab case.

import { CHANNEL_ORDERS } from '../export/torch-channels.js';
import { COLUMN_KINDS } from '../features/choose-kinds.js';
import { DATA_OPTIONS, READING_OPTIONS, RUNNING_OPTIONS } from '../fit/options.js';
import { NETWORK_HYPERPARAMETERS, TRAINING_HYPERPARAMETERS } from '../recipe/hyperparameters.js';
import { parseNumber, parsePair } from '../recipe/option.js';
import { choice, flagsFor, number, type Option, repeatable, single, text, toggle } from './option-kinds.js';

export const OPTION_GROUPS = {
  Data: {
    ...flagsFor(DATA_OPTIONS),
    labels: text('FILE', 'Labels for a matrix: .npy, IDX, or one label a line'),
    test: text('DATA', 'Rows to evaluate the finished model on'),
    testLabels: text('FILE', 'Labels for the --test matrix'),
    column: repeatable(
      single(
        'NAME=KIND',
        `Set a column's kind: ${COLUMN_KINDS.join(', ')}`,
        `NAME=KIND with a kind among ${COLUMN_KINDS.join(', ')}`,
        (given) => parsePair(given, (kind) => COLUMN_KINDS.find((known) => known === kind)),
      ),
    ),
    validationData: text('DATA', 'Rows to validate on, in place of any of the training rows'),
    validationLabels: text('FILE', 'Labels for the --validation-data matrix'),
    imageSize: single(
      'WxH',
      'The size to bring image files to, such as 32x32',
      'a size such as 32x32',
      readImageSize,
    ),
  },
  Reading: {
    delimiter: single(
      'SIGN',
      'What parts the cells of a CSV file; "tab" for a tab',
      'one character, or "tab"',
      readDelimiter,
    ),
    header: toggle('Whether the first row of a CSV file names the columns', { negatable: true }),
    quotes: toggle('Whether quote marks enclose cells in a CSV file', { negatable: true }),
    decimal: single('SIGN', 'The decimal mark in a CSV file: "." or ","', '"." or ","', (given) =>
      given === '.' || given === ',' ? given : undefined,
    ),
    encoding: text('NAME', 'The encoding of text files, where it is not UTF-8'),
    ...flagsFor(READING_OPTIONS),
    sheet: text('NAME', 'The sheet to read in a workbook'),
    mirror: text('URL', 'Where to download mnist and fashion-mnist from'),
  },
  Network: flagsFor(NETWORK_HYPERPARAMETERS),
  Training: flagsFor(TRAINING_HYPERPARAMETERS),
  Running: {
    ...flagsFor(RUNNING_OPTIONS),
    checkpoint: text('FILE', 'Save the whole state of training here after each epoch'),
    resume: text('FILE', 'Go on from a checkpoint, with the same data'),
    from: text('MODEL', 'Go on training this model, on new rows'),
  },
  Import: {
    classes: single(
      'NAMES',
      "The outputs' names, in order (default 0,1,2,…)",
      'a list such as cat,dog',
      (given) => (given ? given.split(',') : undefined),
    ),
    channels: choice(CHANNEL_ORDERS, "Where a colour image's channels were, when it was flattened"),
    center: single(
      'NUMBERS',
      'Subtracted from the inputs: one number, or one for each input or channel',
      'numbers such as 0.5,2',
      readNumbers,
    ),
    scale: single(
      'NUMBERS',
      'The inputs are then multiplied by this; 1/255 for pixels',
      'numbers such as 1/255',
      readNumbers,
    ),
  },
  Playground: {
    port: single('N', 'The port to listen on; 0 for any that is free', 'a port from 0 to 65535', (given) =>
      /^\d+$/.test(given) && Number(given) < 65536 ? Number(given) : undefined,
    ),
    site: text('FOLDER', 'Write the page here as a static site, rather than serve it'),
    include: repeatable(text('NAME', 'A data set to put in the site: mnist or fashion-mnist')),
  },
  Output: {
    to: choice(['js', 'onnx'], 'The format, by default from the extension of --out'),
    out: { ...text('FILE', 'Where to write the model, the predictions or the PNG sheet'), short: 'o' },
    model: text('FILE', 'Show the rows that this model gets most wrong'),
    count: number('N', 'How many images, mistakes or columns to show'),
    report: single(
      'FILE',
      'Write an HTML page with charts, mistakes and the recipe',
      'a name that ends in .html',
      (given) => (/\.html?$/i.test(given) ? given : undefined),
    ),
    format: choice(['csv', 'jsonl'], 'The form of the predictions (default csv)'),
    keep: repeatable(text('COLUMN', 'An input column to copy beside the predictions')),
    allClasses: toggle('List every class, where only the weakest would be'),
    json: toggle('Print the result as one JSON object'),
    quiet: toggle('Show no progress', { short: 'q' }),
    help: toggle('Show this help', { short: 'h' }),
  },
} satisfies Record<string, Record<string, Option<unknown>>>;

type Groups = typeof OPTION_GROUPS;
type Options = Groups['Data'] &
  Groups['Reading'] &
  Groups['Network'] &
  Groups['Training'] &
  Groups['Running'] &
  Groups['Import'] &
  Groups['Playground'] &
  Groups['Output'];

export type OptionName = keyof Options;
export type Flags = { readonly [Name in OptionName]?: ReturnType<Options[Name]['parse']> };

export const OPTIONS: Record<OptionName, Option<unknown>> = Object.assign(
  {},
  ...Object.values(OPTION_GROUPS),
);

export function namesIn<Group extends keyof Groups>(...groups: Group[]): OptionName[] {
  return groups.flatMap((group) => Object.keys(OPTION_GROUPS[group]) as OptionName[]);
}

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** The library's messages name options in backticks; the command's users know them as flags. */
export function withFlagNames(message: string): string {
  return message.replace(/`(\w+)`/g, (quoted, name) => {
    const own = name === 'columns' ? 'column' : name;
    return Object.hasOwn(OPTIONS, own) ? flagOf(own) : quoted;
  });
}

/** One number or a list, each perhaps a fraction. */
function readNumbers(given: string): number | number[] | undefined {
  const numbers = given.split(',').map((item) => {
    const [, above = item, below = '1'] = /^(.*)\/(.*)$/.exec(item) ?? [];
    return Number(parseNumber(above)) / Number(parseNumber(below));
  });
  if (!numbers.every(Number.isFinite)) return undefined;
  return numbers.length === 1 ? numbers[0] : numbers;
}

function readDelimiter(given: string): string | undefined {
  if (given === 'tab' || given === '\\t') return '\t';
  return given.length === 1 ? given : undefined;
}

function readImageSize(given: string): { width: number; height: number } | undefined {
  const [, width, height = width] = /^([1-9]\d*)(?:x([1-9]\d*))?$/.exec(given) ?? [];
  return width ? { width: Number(width), height: Number(height) } : undefined;
}
