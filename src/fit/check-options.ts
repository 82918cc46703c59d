import { BACKEND_NAMES } from '../backends/choose.js';
import { checkArgument, checkChoice, checkCount, checkFraction, checkNotNegative } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { cleanLabel } from '../data/cells/cells.js';
import { isRecord } from '../data/records.js';
import { isArrayLike } from '../model/data.js';
import { Model } from '../model/model.js';
import {
  ACTIVATIONS,
  INITS,
  LOSSES,
  OPTIMIZERS,
  PRESETS,
  SCHEDULES,
  STEP_PARTS,
  TARGET_TRANSFORMS,
  TRENDS,
} from '../recipe/recipe.js';
import { TASKS, type TrainOptions } from './options.js';

/** Throws a `UsageError` unless the value suits the option. Options come from JavaScript too, so it may be anything. */
type Check = (name: string, value: never) => void;

function must(expected: string, holds: (value: unknown) => boolean): Check {
  return (name, value) => checkArgument(name, value, holds(value), expected);
}

function choice(choices: readonly string[], isCustom?: (value: unknown) => boolean): Check {
  return (name, value) => isCustom?.(value) || checkChoice(name, value, choices);
}

const isFunction = (value: unknown): boolean => typeof value === 'function';
const isText = (value: unknown): boolean => typeof value === 'string';
const isWhole = (value: unknown, least: number): boolean =>
  Number.isSafeInteger(value) && (value as number) >= least;
const hasMethod =
  (name: string): ((value: unknown) => boolean) =>
  (value) =>
    isFunction(Object(value)[name]);
const isListOf = (value: unknown, holds: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.every(holds);
const isDistinct = (items: readonly unknown[]): boolean =>
  items.length > 0 && new Set(items.map(cleanLabel)).size === items.length;
const aFunction = must('a function', isFunction);
const aBoolean = must('true or false', (value) => typeof value === 'boolean');
const someData = must('records, a table or { x, y }', (value) => typeof value === 'object' && value !== null);
const aboveZero = must('a number above 0', (value) => Number.isFinite(value) && (value as number) > 0);

const CHECKS: Record<keyof TrainOptions, Check> = {
  target: must(
    'a column name, or a list of different ones',
    (value) => isText(value) || (isListOf(value, isText) && isDistinct(value)),
  ),
  task: choice(TASKS),
  ignore: must('a list of column names', (value) => isListOf(value, isText)),
  columns: must('an object with a kind for each column name', isRecord),
  classes: must(
    'a list of different labels',
    (value) =>
      isListOf(value, (label) => label !== Object(label) && cleanLabel(label) !== '') && isDistinct(value),
  ),
  classWeights: must(
    '"balanced", or an object with a number of 0 or more for each class',
    (value) =>
      value === 'balanced' ||
      (isRecord(value) &&
        !(value instanceof Map) &&
        Object.values(value).every((weight) => Number.isFinite(weight) && (weight as number) >= 0)),
  ),
  rowWeights: must('a column name, or an array of numbers', (value) => isText(value) || isArrayLike(value)),
  missing: must('a list of texts or numbers', (value) =>
    isListOf(value, (cell) => isText(cell) || Number.isFinite(cell)),
  ),
  redact: aBoolean,
  split: must('"random", { time: column } or { group: column }', (value) => {
    const [[key, column] = [], ...others] = isRecord(value) ? Object.entries(value) : [];
    return (
      value === 'random' || ((key === 'time' || key === 'group') && isText(column) && others.length === 0)
    );
  }),
  validationData: someData,
  test: someData,
  folds: must('a whole number of 2 or more', (value) => isWhole(value, 2)),
  validation: checkFraction,
  preset: choice(PRESETS),
  numbers: choice(['standard', 'robust', 'bins', 'both']),
  vectors: choice(['standard', 'shared', 'none']),
  trend: choice(TRENDS),
  targetTransform: choice(TARGET_TRANSFORMS),
  hidden: must('a list of whole numbers of 1 or more', (value) =>
    isListOf(value, (width) => isWhole(width, 1)),
  ),
  activation: choice(ACTIVATIONS),
  networks: must('a whole number from 1 to 64', (value) => isWhole(value, 1) && (value as number) <= 64),
  init: choice(INITS),
  dropout: checkFraction,
  augment: checkNotNegative,
  network: aFunction,
  loss: choice(LOSSES, isFunction),
  labelSmoothing: checkFraction,
  optimizer: choice(OPTIMIZERS, (value) => hasMethod('update')(value) && hasMethod('schedule')(value)),
  lr: aboveZero,
  rateByWidth: aBoolean,
  momentum: checkFraction,
  beta2: checkFraction,
  weightDecay: checkNotNegative,
  clipNorm: checkNotNegative,
  schedule: choice(SCHEDULES, isFunction),
  warmup: checkFraction,
  decayRate: aboveZero,
  decaySteps: aboveZero,
  staircase: aBoolean,
  batchSize: checkCount,
  epochs: checkCount,
  patience: must('a whole number of 0 or more', (value) => isWhole(value, 0)),
  weightAverage: checkFraction,
  keepBest: aBoolean,
  rehearse: aBoolean,
  calibrate: aBoolean,
  seed: must('a whole number', Number.isSafeInteger),
  backend: choice(BACKEND_NAMES, hasMethod('compile')),
  threads: checkCount,
  from: must('a model from train or load', (value) => value instanceof Model),
  checkpoint: must('a function that stores the bytes that it is given', isFunction),
  resume: must('the bytes of a checkpoint, as a Uint8Array', (value) => value instanceof Uint8Array),
  signal: must('an AbortSignal', hasMethod('throwIfAborted')),
  onFold: aFunction,
  onTrial: aFunction,
  onStart: aFunction,
  onProgress: aFunction,
  onEpoch: aFunction,
  onNote: aFunction,
};

type Name = keyof TrainOptions;
const DECAY: Name[] = ['decayRate', 'decaySteps', 'staircase'];

/** Options that would have no effect beside another, which is better refused than ignored. */
const CONFLICTS: readonly [applies: (options: TrainOptions) => unknown, idle: Name[], beside: string][] = [
  [({ network }) => network, ['hidden', 'activation', 'init', 'dropout'], 'your own `network`'],
  [
    ({ optimizer }) => typeof optimizer === 'object',
    ['lr', 'momentum', 'beta2', 'weightDecay', 'schedule', 'warmup', ...DECAY],
    'your own `optimizer`',
  ],
  [
    ({ optimizer }) => optimizer === 'lbfgs',
    [...STEP_PARTS, 'network', 'patience'],
    'lbfgs, which solves a linear model',
  ],
  [
    ({ optimizer, hidden }) => optimizer === 'lbfgs' && hidden?.length,
    ['hidden'],
    'lbfgs, which solves a linear model',
  ],
  [({ optimizer, momentum }) => optimizer === 'sgd' || momentum, ['beta2'], 'sgd'],
  [
    ({ rehearse, validation, patience }) => rehearse && (validation || patience),
    ['validation', 'patience'],
    '`rehearse`, which holds out folds',
  ],
  [({ validationData }) => validationData, ['validation'], '`validationData`'],
  [({ validationData, folds }) => validationData && !folds, ['split'], '`validationData`'],
  [({ keepBest, patience }) => keepBest === false && patience, ['patience'], 'a `keepBest` of false'],
  [({ rehearse, from }) => rehearse && from, ['rehearse'], '`from`'],
  [
    ({ optimizer }) => optimizer !== undefined && optimizer !== 'sgd',
    ['momentum'],
    'an `optimizer` other than sgd',
  ],
  [
    ({ schedule }) => typeof schedule === 'function',
    ['lr', 'warmup'],
    'your own `schedule`, which gives the rate itself',
  ],
  [
    ({ schedule }) => schedule !== undefined && schedule !== 'exponential',
    DECAY,
    'a `schedule` other than exponential',
  ],
  [({ validation, patience }) => validation === 0 && patience, ['patience'], 'a `validation` of 0'],
  [
    ({ from }) => from,
    [
      'hidden',
      'networks',
      'activation',
      'init',
      'numbers',
      'vectors',
      'trend',
      'targetTransform',
      'columns',
      'ignore',
      'missing',
      'redact',
      'classes',
    ],
    '`from`, whose network and features are fixed',
  ],
];

/** Refuses unknown options, wrong values and idle options, before any data is read. `undefined` counts as absent. */
export function checkOptions(options: TrainOptions): void {
  checkArgument('The options', options, isRecord(options), 'an object');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(CHECKS, name)) {
      throw new UsageError(
        `There is no option ${JSON.stringify(name)}. The options are ${Object.keys(CHECKS).join(', ')}.`,
      );
    }
    if (value !== undefined) CHECKS[name as Name](`\`${name}\``, value as never);
  }
  for (const [applies, idle, beside] of CONFLICTS) {
    const name = applies(options) && idle.find((candidate) => options[candidate] !== undefined);
    if (name) throw new UsageError(`\`${name}\` has no effect beside ${beside}; remove one of them.`);
  }
}
