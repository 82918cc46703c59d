import { checkArgument, shown } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import { cleanLabel } from '../data/cells/cells.js';
import { isRecord } from '../data/records.js';
import { Model } from '../model/model.js';
import { givenHyperparameters } from '../recipe/given.js';
import { HYPERPARAMETERS } from '../recipe/hyperparameters.js';
import { checkOption, type OptionType, typeOf } from '../recipe/option.js';
import { DECLARATIONS, obstacleTo } from '../recipe/recipe.js';
import {
  areDistinct,
  DATA_OPTIONS,
  type FlaggedOption,
  isListOf,
  READING_OPTIONS,
  RUNNING_OPTIONS,
  type TrainOptions,
} from './options.js';

type Name = keyof TrainOptions;

const FUNCTION = typeOf('a function', (value) => typeof value === 'function');
const ROWS = typeOf('records, a table or { x, y }', (value) => typeof value === 'object' && value !== null);

/** The types of the other options. They take data or code, so any flag for one is the command's own. */
const CODE_OPTIONS: Record<Exclude<Name, FlaggedOption>, OptionType<unknown>> = {
  columns: typeOf('an object with a kind for each column name', isRecord),
  classes: typeOf(
    'a list of different labels',
    (value) =>
      isListOf(value, (label) => label !== Object(label) && cleanLabel(label) !== '') && areDistinct(value),
  ),
  validationData: ROWS,
  test: ROWS,
  network: FUNCTION,
  from: typeOf('a model from train or load', (value) => value instanceof Model),
  checkpoint: { ...FUNCTION, expected: 'a function that stores the bytes that it is given' },
  resume: typeOf('the bytes of a checkpoint, as a Uint8Array', (value) => value instanceof Uint8Array),
  signal: typeOf('an AbortSignal', (value) => FUNCTION.accepts(Object(value).throwIfAborted)),
  onFold: FUNCTION,
  onTrial: FUNCTION,
  onStart: FUNCTION,
  onProgress: FUNCTION,
  onEpoch: FUNCTION,
  onNote: FUNCTION,
};

const DECLARED = { ...DATA_OPTIONS, ...READING_OPTIONS, ...HYPERPARAMETERS, ...RUNNING_OPTIONS };
const TYPES = new Map<string, OptionType<unknown>>([
  ...Object.entries(DECLARED).map(([name, { type }]) => [name, type] as const),
  ...Object.entries(CODE_OPTIONS),
]);

/** Options that exclude each other, beyond what each hyperparameter declares. */
const CONFLICTS: readonly [applies: (options: TrainOptions) => unknown, idle: Name[], beside: string][] = [
  [({ network, hidden }) => network && hidden !== 'custom', ['hidden'], 'your own `network`'],
  [({ optimizer }) => optimizer === 'lbfgs', ['network'], 'lbfgs, which solves a linear model'],
  [
    ({ optimizer, hidden }) => optimizer === 'lbfgs' && hidden?.length,
    ['hidden'],
    'lbfgs, which solves a linear model',
  ],
  [({ rehearse, validation }) => rehearse && validation, ['validation'], '`rehearse`, which holds out folds'],
  [({ outOfFold, validation }) => outOfFold && validation, ['validation'], '`outOfFold`'],
  [({ outOfFold, validationData }) => outOfFold && validationData, ['outOfFold'], '`validationData`'],
  [
    ({ rehearse, patience, outOfFold }) => rehearse && patience && !outOfFold,
    ['patience'],
    '`rehearse`, which holds out folds',
  ],
  [({ validationData, validation }) => validationData && validation, ['validation'], '`validationData`'],
  [({ validationData, folds }) => validationData && !folds, ['split'], '`validationData`'],
  [({ keepBest, patience }) => keepBest === false && patience, ['patience'], 'a `keepBest` of false'],
  [
    ({ validation, validationData, outOfFold, patience }) =>
      validation === 0 && !validationData && !outOfFold && patience,
    ['patience'],
    'a `validation` of 0',
  ],
  [({ rehearse, from }) => rehearse && from, ['rehearse'], '`from`'],
  [
    ({ from }) => from,
    [
      'hidden',
      'networks',
      'numberEmbedding',
      'frequency',
      'categoryEmbedding',
      'inputDecay',
      'blend',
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

/** Refuses unknown options, wrong values and options with no effect, before any data is read. `undefined` counts as absent. */
export function checkOptions(options: TrainOptions): void {
  checkArgument('The options', options, isRecord(options), 'an object');
  for (const [name, value] of Object.entries(options)) {
    const type = TYPES.get(name);
    if (!type)
      throw new UsageError(
        `There is no option ${shown(name)}. The options are ${[...TYPES.keys()].join(', ')}.`,
      );
    if (value !== undefined) checkOption(name, type, value);
  }
  const given = givenHyperparameters(options);
  for (const [name, declared] of DECLARATIONS) {
    // A whole recipe has every hyperparameter, with defaults for those that have no effect.
    const isNeutral = [undefined, declared.default, 'custom'].includes(options[name]);
    const obstacle = !isNeutral && obstacleTo(name, given);
    if (obstacle) throw noEffect(name, obstacle);
  }
  for (const [applies, idle, beside] of CONFLICTS) {
    const name = applies(options) && idle.find((candidate) => options[candidate] !== undefined);
    if (name) throw noEffect(name as string, beside);
  }
}

function noEffect(name: string, beside: string): UsageError {
  return new UsageError(`\`${name}\` has no effect beside ${beside}; remove one of them.`);
}
