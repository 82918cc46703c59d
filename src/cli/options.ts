// Every flag, once. A flag's name is its key in kebab case, and the key is the library's name for the option.

import { CHANNEL_ORDERS } from '../export/torch-channels.js';
import { COLUMN_KINDS } from '../features/choose-kinds.js';
import { BACKENDS, TASKS } from '../fit/options.js';
import {
  ACTIVATIONS,
  INITS,
  LOSSES,
  OPTIMIZERS,
  PRESETS,
  SCHEDULES,
  TARGET_TRANSFORMS,
  TRENDS,
} from '../recipe/recipe.js';
import type { SplitOption } from '../selection/splitter.js';
import {
  choice,
  number,
  type Option,
  readNumber,
  readPair,
  repeatable,
  single,
  text,
  toggle,
} from './option-kinds.js';

export const OPTION_GROUPS = {
  Data: {
    target: repeatable(text('COLUMN', 'The column to predict')),
    labels: text('FILE', 'Labels for a matrix: .npy, IDX, or one label a line'),
    test: text('DATA', 'Rows to evaluate the finished model on'),
    testLabels: text('FILE', 'Labels for the --test matrix'),
    ignore: repeatable(text('COLUMN', 'A column to leave out')),
    column: repeatable(
      single(
        'NAME=KIND',
        `Set a column's kind: ${COLUMN_KINDS.join(', ')}`,
        `NAME=KIND with a kind among ${COLUMN_KINDS.join(', ')}`,
        (given) => readPair(given, (kind) => COLUMN_KINDS.find((known) => known === kind)),
      ),
    ),
    task: choice(TASKS, 'By default chosen from the targets'),
    validation: number('FRACTION', 'The share of rows held out to choose the best epoch and calibrate'),
    split: single(
      'HOW',
      'How validation rows and folds are drawn: random, time:COLUMN or group:COLUMN',
      'random, time:COLUMN or group:COLUMN',
      readSplit,
    ),
    validationData: text('DATA', 'Rows to validate on, in place of any of the training rows'),
    validationLabels: text('FILE', 'Labels for the --validation-data matrix'),
    folds: number('K', 'Cross-validate on K folds first, for a mean score and its spread'),
    classWeights: single(
      'WEIGHTS',
      '"balanced", or a list such as fraud=19,fine=1',
      '"balanced" or a list such as fraud=19,fine=1',
      readClassWeights,
    ),
    rowWeights: text('COLUMN', "The column that holds each row's weight"),
    redact: toggle('Keep personal columns, rare values and addresses out of the model', { negatable: true }),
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
    missing: repeatable(text('VALUE', 'Another spelling of a missing cell')),
    sheet: text('NAME', 'The sheet to read in a workbook'),
    mirror: text('URL', 'Where to download mnist and fashion-mnist from'),
  },
  Network: {
    preset: choice(PRESETS, 'The recipe that the other flags override (default auto)'),
    numbers: choice(['standard', 'robust', 'bins', 'both'], 'How columns of numbers are scaled'),
    vectors: choice(['standard', 'shared', 'none'], 'How vectors are scaled'),
    trend: choice(TRENDS, "What a date's trend does past the training rows"),
    targetTransform: choice(TARGET_TRANSFORMS, "What a regression learns in its target's place"),
    hidden: single(
      'WIDTHS',
      'The hidden layers, such as 256,128; "none" for a linear model',
      'widths such as 256,128, or "none"',
      readWidths,
    ),
    networks: number('N', 'Train this many side by side, and average them'),
    activation: choice(ACTIVATIONS, 'After each hidden layer'),
    init: choice(INITS, 'The starting weights'),
    dropout: number('FRACTION', 'The share of hidden units dropped in training'),
    augment: number('STRENGTH', 'Warp images at random, fading to none; 1 is usual, 0 is off'),
    loss: choice(LOSSES, 'What training lowers'),
    labelSmoothing: number('FRACTION', 'The share of each label spread over all classes'),
  },
  Training: {
    optimizer: choice(OPTIMIZERS, 'How the weights move'),
    lr: number('RATE', 'The learning rate; under a schedule, its peak'),
    rateByWidth: toggle("Scale each layer's rate by the root of 256 over its inputs", { negatable: true }),
    clipNorm: number('NORM', 'Scale gradients down to at most this norm; 0 never does'),
    momentum: number('FRACTION', 'For sgd'),
    beta2: number('FRACTION', 'For adam and adamw'),
    weightDecay: number('AMOUNT', 'Decoupled for adamw; otherwise an L2 penalty'),
    schedule: choice(SCHEDULES, 'How the rate changes'),
    warmup: number('FRACTION', 'The share of steps over which the rate first rises'),
    decayRate: number('FACTOR', 'The exponential schedule multiplies the rate by this'),
    decaySteps: number('N', '... over this many steps'),
    staircase: toggle('... in jumps rather than smoothly'),
    batchSize: number('N', 'The rows in one step'),
    epochs: number('N', 'The passes over the training rows'),
    patience: number('N', 'Stop after this many epochs with no better one; 0 never does'),
    weightAverage: number('FRACTION', 'Keep a mean of the weights over about this share of the steps'),
    keepBest: toggle('Keep the best epoch on the held-out rows, not the last', { negatable: true }),
    rehearse: toggle('Try recipes on folds first, then train on all rows', { negatable: true }),
    calibrate: toggle('Fit the confidence of answers to held-out rows', { negatable: true }),
    seed: number('N', 'Fixes every random choice'),
  },
  Running: {
    threads: number('N', 'By default, as many as help'),
    backend: choice(BACKENDS, 'What runs the kernels'),
    wideVectors: toggle('256-bit kernels, on by default on x64 with Node 24 or later', { negatable: true }),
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

function readSplit(given: string): SplitOption | undefined {
  const [, kind, column] = /^(time|group):(.+)$/s.exec(given) ?? [];
  return given === 'random'
    ? given
    : kind === 'time'
      ? { time: column }
      : kind
        ? { group: column }
        : undefined;
}

function readWidths(given: string): number[] | undefined {
  if (given === 'none') return [];
  return /^\d+(\s*,\s*\d+)*$/.test(given) ? given.split(',').map(Number) : undefined;
}

/** One number or a list, each perhaps a fraction. */
function readNumbers(given: string): number | number[] | undefined {
  const numbers = given.split(',').map((item) => {
    const [, above = item, below = '1'] = /^(.*)\/(.*)$/.exec(item) ?? [];
    return Number(readNumber(above)) / Number(readNumber(below));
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

function readClassWeights(given: string): 'balanced' | Record<string, number> | undefined {
  if (given === 'balanced') return given;
  const pairs = given.split(',').map((pair) => readPair(pair, readNumber));
  return pairs.every((pair) => pair !== undefined) ? Object.fromEntries(pairs) : undefined;
}
