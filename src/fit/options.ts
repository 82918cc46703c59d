// The options of `train` that are no hyperparameters: their types, and one declaration of each.

import { BACKEND_NAMES } from '../backends/choose.js';
import { cleanLabel } from '../data/cells/cells.js';
import { isRecord } from '../data/records.js';
import type { ColumnKind, ColumnSummary } from '../features/index.js';
import { type Label, TASKS, type Task } from '../metrics/evaluation.js';
import { type Data, isArrayLike } from '../model/data.js';
import type { EpochRecord, FoldRecord, Progress, SplitMethod, Trial } from '../model/history.js';
import type { Model } from '../model/model.js';
import {
  BOOLEAN,
  notNegative,
  type Option,
  oneOf,
  parseNumber,
  parsePair,
  plainText,
  typeOf,
  wholeNumber,
} from '../recipe/option.js';
import type { Recipe, RecipeOptions } from '../recipe/recipe.js';
import type { SplitOption } from '../selection/splitter.js';
import type { WeightOptions } from '../targets/row-weights.js';
import type { RunOptions } from '../training/predictor.js';

/** What `train` has settled on, before the first step. */
export interface TrainingPlan {
  readonly task: Task;
  readonly targets: readonly string[];
  readonly classes?: readonly Label[];
  readonly columns: readonly ColumnSummary[];
  readonly recipe: Recipe;
  readonly trainingRows: number;
  readonly validationRows: number;
  /** How validation rows are drawn, here and in any folds. */
  readonly split: SplitMethod;
  /** The numbers of the rows that the finished model will not have been trained on. */
  readonly heldOut: Uint32Array;
  /** In an out-of-fold ensemble, the numbers of the rows that each network leaves out. */
  readonly folds?: readonly Uint32Array[];
  /** The network's input and output widths, and its count of weights. */
  readonly inputs: number;
  readonly outputs: number;
  readonly parameters: number;
  readonly backend: string;
  /** The epochs that a resumed run has behind it. */
  readonly epochsDone: number;
}

export interface TrainOptions<Key extends string = string>
  extends RecipeOptions,
    WeightOptions<Key>,
    RunOptions {
  /** The column or columns to predict. A labelled matrix needs none. */
  readonly target?: Key | readonly Key[];
  /** By default chosen from the targets, and stated in a note where they could mean either. */
  readonly task?: Task;
  /** Columns to leave out. */
  readonly ignore?: readonly Key[];
  /** The kind of each named column, in place of the kind that its cells suggest. */
  readonly columns?: { readonly [Name in Key]?: ColumnKind };
  /** More spellings of a missing cell, in any column. The model remembers them. */
  readonly missing?: readonly (string | number)[];
  /** Set it to false to let the model store personal columns, rare values, and the addresses in texts. */
  readonly redact?: boolean;
  /** The classes in their order, where they are known ahead. Any other label is then an error. */
  readonly classes?: readonly Label[];
  /** How every hold-out and fold is drawn. By default by time if the rows are in the order of a date, or else at random. */
  readonly split?: SplitOption<Key>;
  /** Rows to validate on, in place of any of the training rows. */
  readonly validationData?: Data;
  /** Rows to evaluate the finished model on. They have no effect on training. */
  readonly test?: Data;
  /** Cross-validates on this many folds first, into `model.crossValidation`. The model itself does not change. */
  readonly folds?: number;

  /** A model to fine-tune. Its network, features and classes stay as they are. */
  readonly from?: Model<unknown, unknown>;
  /** Is given a checkpoint after every epoch. Training waits for it. */
  readonly checkpoint?: (bytes: Uint8Array) => unknown;
  /** A checkpoint to go on from. It brings its own recipe, and needs the same data. */
  readonly resume?: Uint8Array;
  /** Ends training soon. `train` then returns the best model so far. */
  readonly signal?: AbortSignal;

  /** These two are called before `onStart`, since the recipe may depend on the trials. */
  readonly onFold?: (record: FoldRecord) => void;
  readonly onTrial?: (trial: Trial) => void;
  readonly onStart?: (plan: TrainingPlan) => void;
  readonly onProgress?: (progress: Progress) => void;
  /** Training waits for it. Until it returns, `snapshot()` gives a model with this epoch's weights. */
  readonly onEpoch?: (record: EpochRecord, snapshot: () => Model) => unknown;
  /** Is given each of the model's `notes` as it arises. */
  readonly onNote?: (note: string) => void;
}

const isText = (value: unknown): boolean => typeof value === 'string';
export const isListOf = (value: unknown, holds: (item: unknown) => boolean): value is unknown[] =>
  Array.isArray(value) && value.every(holds);
export const areDistinct = (items: readonly unknown[]): boolean =>
  items.length > 0 && new Set(items.map(cleanLabel)).size === items.length;

const CLASS_WEIGHTS = typeOf<NonNullable<WeightOptions['classWeights']>>(
  '"balanced", or an object with a number of 0 or more for each class',
  (value) =>
    value === 'balanced' ||
    (isRecord(value) && !(value instanceof Map) && Object.values(value).every(notNegative('').accepts)),
  {
    placeholder: 'WEIGHTS',
    expected: '"balanced" or a list such as fraud=19,fine=1',
    parse: (text) => {
      const pairs = text.split(',').map((pair) => parsePair(pair, parseNumber));
      return text === 'balanced'
        ? text
        : pairs.every((pair) => pair !== undefined)
          ? Object.fromEntries(pairs)
          : undefined;
    },
  },
);

const SPLIT = typeOf<SplitOption>(
  '"random", { time: column } or { group: column }',
  (value) => {
    const [[key, column] = [], ...others] = isRecord(value) ? Object.entries(value) : [];
    return (
      value === 'random' || ((key === 'time' || key === 'group') && isText(column) && others.length === 0)
    );
  },
  {
    placeholder: 'HOW',
    expected: 'random, time:COLUMN or group:COLUMN',
    parse: (text) => {
      const [, kind, column] = /^(time|group):(.+)$/s.exec(text) ?? [];
      return text === 'random'
        ? text
        : kind === 'time'
          ? { time: column }
          : kind
            ? { group: column }
            : undefined;
    },
  },
);

/** These three groups have flags of the same names, which the command passes on as they are. */
export const DATA_OPTIONS = {
  target: {
    type: typeOf(
      'a column name, or a list of different ones',
      (value) => isText(value) || (isListOf(value, isText) && areDistinct(value)),
      plainText('COLUMN'),
    ),
    help: 'The column to predict',
    isList: true,
  },
  task: { type: oneOf(TASKS), help: 'By default chosen from the targets' },
  ignore: {
    type: typeOf('a list of column names', (value) => isListOf(value, isText), plainText('COLUMN')),
    help: 'A column to leave out',
    isList: true,
  },
  redact: { type: BOOLEAN, help: 'Keep personal columns, rare values and addresses out of the model' },
  classWeights: { type: CLASS_WEIGHTS, help: '"balanced", or a list such as fraud=19,fine=1' },
  rowWeights: {
    type: typeOf(
      'a column name, or an array of numbers',
      (value) => isText(value) || isArrayLike(value),
      plainText('COLUMN'),
    ),
    help: "The column that holds each row's weight",
  },
  split: {
    type: SPLIT,
    help: 'How validation rows and folds are drawn: random, time:COLUMN or group:COLUMN',
  },
  folds: {
    type: wholeNumber(2),
    help: 'Cross-validate on this many folds first, for a mean score and its spread',
  },
} as const satisfies Declarations;

export const READING_OPTIONS = {
  missing: {
    type: typeOf(
      'a list of texts or numbers',
      (value) => isListOf(value, (cell) => isText(cell) || Number.isFinite(cell)),
      plainText('VALUE'),
    ),
    help: 'Another spelling of a missing cell',
    isList: true,
  },
} as const satisfies Declarations;

const BACKEND = oneOf(BACKEND_NAMES);

export const RUNNING_OPTIONS = {
  threads: { type: wholeNumber(1), help: 'By default, as many as help' },
  backend: {
    type: {
      ...BACKEND,
      accepts: (value: unknown) => BACKEND.accepts(value) || typeof Object(value).compile === 'function',
    },
    help: 'What runs the kernels',
  },
} as const satisfies Declarations;

type Declarations = { readonly [Name in keyof TrainOptions]?: Option };
/** The options that have a flag. */
export type FlaggedOption = keyof (Recipe &
  typeof DATA_OPTIONS &
  typeof READING_OPTIONS &
  typeof RUNNING_OPTIONS);
