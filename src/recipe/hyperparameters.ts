// Every option of a recipe, declared once. Its type in `Recipe`, its checks, its flag and help, its place in a model
// file, and whether a report or the playground shows it all follow from its entry here.

import type { ColumnSummary } from '../features/describe.js';
import { ACTIVATIONS } from './activations.js';
import {
  BOOLEAN,
  FRACTION,
  notNegative,
  numberThat,
  type Option,
  oneOf,
  orCode,
  positive,
  typeOf,
  wholeNumber,
} from './option.js';

export const PRESETS = ['plain', 'auto', 'best'] as const;
export const LOSSES = ['cross-entropy', 'binary-cross-entropy', 'mse', 'mae'] as const;
export const OPTIMIZERS = ['sgd', 'adam', 'adamw', 'lbfgs'] as const;
export const SCHEDULES = ['constant', 'exponential', 'linear', 'cosine'] as const;

/** The choices that can leave others without effect. `'custom'` stands for the user's own code. */
export interface Context {
  readonly hidden?: readonly number[] | 'custom';
  readonly optimizer?: string;
  readonly momentum?: number;
  readonly schedule?: string;
  readonly numberEmbedding?: number;
  readonly outOfFold?: boolean;
}

/** What an option has no effect beside, in words that follow "has no effect beside". */
interface Obstacle {
  readonly name: string;
  holds(context: Context): boolean;
}

export interface Hyperparameter<Value = unknown> extends Option<Value> {
  /** Its value under the preset `plain`, wherever it has no effect, and in files from before it existed. */
  readonly default: Value;
  /** Its value in files from before it existed, if that is not the default. */
  readonly earlier?: Value;
  readonly idleBeside?: readonly Obstacle[];
  /** Whether it is worth showing for a model with these columns, and with or without a hold-out. */
  readonly matters?: (model: {
    readonly columns: readonly ColumnSummary[];
    readonly holdsOut: boolean;
  }) => boolean;
}

/** Checks the default against the type. */
function declare<Value>(declared: Option<Value> & Hyperparameter<NoInfer<Value>>): Hyperparameter<Value> {
  return declared;
}

export const LBFGS: Obstacle = {
  name: 'lbfgs, which solves a linear model',
  holds: ({ optimizer }) => optimizer === 'lbfgs',
};
const OWN_NETWORK: Obstacle = { name: 'your own `network`', holds: ({ hidden }) => hidden === 'custom' };
const NO_HIDDEN_LAYER: Obstacle = {
  name: 'a `hidden` of no layers',
  holds: ({ hidden }) => hidden?.length === 0,
};
const OWN_OPTIMIZER: Obstacle = {
  name: 'your own `optimizer`',
  holds: ({ optimizer }) => optimizer === 'custom',
};
const OWN_SCHEDULE: Obstacle = {
  name: 'your own `schedule`, which gives the rate itself',
  holds: ({ schedule }) => schedule === 'custom',
};
const SGD: Obstacle = {
  name: 'sgd',
  holds: ({ optimizer, momentum }) => (optimizer ? optimizer === 'sgd' : Boolean(momentum)),
};
const NOT_SGD: Obstacle = {
  name: 'an `optimizer` other than sgd',
  holds: ({ optimizer = 'sgd' }) => optimizer !== 'sgd',
};
const NOT_EXPONENTIAL: Obstacle = {
  name: 'a `schedule` other than exponential',
  holds: ({ schedule = 'exponential' }) => schedule !== 'exponential',
};

const NO_NUMBER_EMBEDDING: Obstacle = {
  name: 'a `numberEmbedding` of 0',
  holds: ({ numberEmbedding }) => numberEmbedding === 0,
};
const NOT_OUT_OF_FOLD: Obstacle = {
  name: 'an `outOfFold` of false',
  holds: ({ outOfFold }) => outOfFold === false,
};

const OF_STEPS = [LBFGS];
const OF_LAYERS = [OWN_NETWORK, LBFGS];
const OF_HIDDEN_LAYERS = [...OF_LAYERS, NO_HIDDEN_LAYER];
const OF_OPTIMIZER = [OWN_OPTIMIZER, LBFGS];
const OF_DECAY = [...OF_OPTIMIZER, NOT_EXPONENTIAL];

const isFunction = (value: unknown): boolean => typeof value === 'function';
const isOptimizer = (value: unknown): boolean =>
  isFunction(Object(value).update) && isFunction(Object(value).schedule);
const hasKind =
  (...kinds: ColumnSummary['kind'][]): Hyperparameter['matters'] =>
  ({ columns }) =>
    columns.some(({ kind }) => kinds.includes(kind));

const WIDTHS = typeOf<readonly number[]>(
  'a list of whole numbers of 1 or more',
  (value) => Array.isArray(value) && value.every(wholeNumber(1).accepts),
  {
    placeholder: 'WIDTHS',
    expected: 'widths such as 256,128, or "none"',
    parse: (text) =>
      text === 'none' ? [] : /^\d+(\s*,\s*\d+)*$/.test(text) ? text.split(',').map(Number) : undefined,
  },
);

export const NETWORK_HYPERPARAMETERS = {
  preset: declare({
    type: oneOf(PRESETS),
    default: 'plain',
    help: 'The recipe that the other options override (auto unless given)',
  }),
  numbers: declare({
    type: oneOf(['standard', 'robust', 'bins', 'both']),
    default: 'standard',
    help: 'How columns of numbers are scaled',
    matters: hasKind('number', 'date'),
  }),
  vectors: declare({
    type: oneOf(['standard', 'shared', 'none']),
    default: 'standard',
    help: 'How vectors are scaled',
    matters: hasKind('vector'),
  }),
  trend: declare({
    type: oneOf(['clamp', 'none', 'extrapolate']),
    default: 'clamp',
    earlier: 'extrapolate',
    help: "What a date's trend does past the training rows",
    matters: hasKind('date'),
  }),
  targetTransform: declare({
    type: oneOf(['none', 'log']),
    default: 'none',
    help: "What a regression learns in its target's place",
  }),
  numberEmbedding: declare({
    type: wholeNumber(0, 16),
    default: 0,
    help: 'The learned values that each column of numbers adds to the inputs',
    idleBeside: OF_LAYERS,
    matters: hasKind('number', 'date'),
  }),
  frequency: declare({
    type: positive('DEVIATION'),
    default: 0.3,
    help: 'How fine the detail is that those values start with',
    idleBeside: [...OF_LAYERS, NO_NUMBER_EMBEDDING],
    matters: hasKind('number', 'date'),
  }),
  categoryEmbedding: declare({
    type: wholeNumber(0, 256),
    default: 0,
    help: 'The learned values that stand for text and for categories of many values',
    idleBeside: OF_LAYERS,
    matters: hasKind('category', 'tags', 'text'),
  }),
  inputDecay: declare({
    type: notNegative('AMOUNT'),
    default: 0,
    help: 'Learn a scale for each input, which decays by this unless the input helps',
    idleBeside: OF_LAYERS,
  }),
  /** The widths of the hidden layers. `[]` makes a linear model, such as softmax regression. */
  hidden: declare({
    type: orCode(WIDTHS),
    default: [128],
    help: 'The hidden layers, such as 256,128; "none" for a linear model',
  }),
  networks: declare({
    type: wholeNumber(1, 64),
    default: 1,
    help: 'The size of the ensemble: networks that train side by side and are averaged',
    idleBeside: OF_STEPS,
  }),
  outOfFold: declare({
    type: BOOLEAN,
    default: false,
    help: 'Each network leaves one fold of the rows out, and is validated on it',
    idleBeside: OF_STEPS,
  }),
  blend: declare({
    type: wholeNumber(0, 64),
    default: 0,
    help: 'Train this many varied ensembles too, and blend in those that help',
    idleBeside: [...OF_LAYERS, NOT_OUT_OF_FOLD],
  }),
  quantize: declare({
    type: BOOLEAN,
    default: false,
    help: 'Round each layer of over 256 inputs to 8 bits a weight',
  }),
  activation: declare({
    type: oneOf(ACTIVATIONS),
    default: 'relu',
    help: 'The function after each hidden layer',
    idleBeside: OF_HIDDEN_LAYERS,
  }),
  /** With `he`, each layer starts as its activation asks, and the last at the baseline's prediction. */
  init: declare({
    type: oneOf(['glorot', 'he']),
    default: 'glorot',
    help: 'The starting weights',
    idleBeside: OF_LAYERS,
  }),
  dropout: declare({
    type: FRACTION,
    default: 0,
    help: 'The share of hidden units dropped in training',
    idleBeside: OF_HIDDEN_LAYERS,
  }),
  augment: declare({
    type: notNegative('STRENGTH'),
    default: 0,
    help: 'Image augmentation by random warps, which fade to none; 1 is usual, 0 is off',
    idleBeside: OF_STEPS,
    matters: ({ columns }) => columns.some(({ image }) => image),
  }),
  loss: declare({
    type: orCode(oneOf(LOSSES), isFunction),
    default: 'cross-entropy',
    help: 'What training lowers',
  }),
  labelSmoothing: declare({
    type: FRACTION,
    default: 0,
    help: 'The share of each label spread over all classes',
  }),
};

export const TRAINING_HYPERPARAMETERS = {
  optimizer: declare({
    type: orCode(oneOf(OPTIMIZERS), isOptimizer),
    default: 'adam',
    help: 'How the weights are updated',
  }),
  /** The learning rate; under a schedule, its peak. */
  lr: declare({
    type: positive('RATE'),
    default: 0.001,
    help: 'The learning rate; under a schedule, its peak',
    idleBeside: [...OF_OPTIMIZER, OWN_SCHEDULE],
  }),
  rateByWidth: declare({
    type: BOOLEAN,
    default: false,
    help: "Scale each layer's learning rate by the root of 256 over its inputs",
    idleBeside: OF_STEPS,
  }),
  momentum: declare({
    type: FRACTION,
    default: 0,
    help: 'For sgd, which any momentum above 0 implies',
    idleBeside: [...OF_OPTIMIZER, NOT_SGD],
  }),
  beta2: declare({
    type: FRACTION,
    default: 0.999,
    help: 'For adam and adamw',
    idleBeside: [...OF_OPTIMIZER, SGD],
  }),
  /** For `lbfgs`, it is scikit-learn's 1 / (C · rows). */
  weightDecay: declare({
    type: notNegative('AMOUNT'),
    default: 0,
    help: 'Regularization: decoupled for adamw, and otherwise an L2 penalty',
    idleBeside: [OWN_OPTIMIZER],
  }),
  clipNorm: declare({
    type: notNegative('NORM'),
    default: 0,
    help: 'Scale gradients down to at most this norm; 0 never does',
    idleBeside: OF_STEPS,
  }),
  schedule: declare({
    type: orCode(oneOf(SCHEDULES), isFunction),
    default: 'constant',
    help: 'How the learning rate changes',
    idleBeside: OF_OPTIMIZER,
  }),
  warmup: declare({
    type: FRACTION,
    default: 0,
    help: 'The share of steps over which the learning rate first rises',
    idleBeside: [...OF_OPTIMIZER, OWN_SCHEDULE],
  }),
  /** The `exponential` schedule is `lr * decayRate ** (step / decaySteps)`. */
  decayRate: declare({
    type: positive('FACTOR'),
    default: 0.9,
    help: 'The exponential schedule multiplies the learning rate by this',
    idleBeside: OF_DECAY,
  }),
  decaySteps: declare({
    type: positive('N'),
    default: 1,
    help: 'The steps over which it does so (one epoch unless given)',
    idleBeside: OF_DECAY,
  }),
  staircase: declare({
    type: BOOLEAN,
    default: false,
    help: 'Decay in jumps rather than smoothly',
    idleBeside: OF_DECAY,
  }),
  batchSize: declare({
    type: wholeNumber(1),
    default: 32,
    help: 'The rows in one step',
    idleBeside: OF_STEPS,
  }),
  /** For `lbfgs`, the most steps. */
  epochs: declare({ type: wholeNumber(1), default: 10, help: 'The passes over the training rows' }),
  weightAverage: declare({
    type: FRACTION,
    default: 0,
    help: 'Keep a mean of the weights over about this share of the steps',
    idleBeside: OF_STEPS,
  }),
  validation: declare({
    type: FRACTION,
    default: 0,
    help: 'The share of rows held out to choose the best epoch and calibrate',
  }),
  patience: declare({
    type: wholeNumber(0),
    default: 0,
    help: 'Stop early after this many epochs with no better one; 0 never does',
    idleBeside: OF_STEPS,
    matters: ({ holdsOut }) => holdsOut,
  }),
  keepBest: declare({
    type: BOOLEAN,
    default: true,
    help: 'Keep the best epoch on the validation rows, not the last',
    matters: ({ holdsOut }) => holdsOut,
  }),
  /** Whether model selection on folds first chooses what the options leave open, and the calibration. */
  rehearse: declare({
    type: BOOLEAN,
    default: false,
    help: 'Select a model on folds first, then train it on all rows',
  }),
  calibrate: declare({
    type: BOOLEAN,
    default: false,
    help: 'Fit the confidence of predictions to validation rows',
  }),
  seed: declare({
    type: numberThat('N', 'a whole number', Number.isSafeInteger),
    default: 0,
    help: 'Fixes every random choice',
  }),
};

/** In the order that they are shown in. */
export const HYPERPARAMETERS = { ...NETWORK_HYPERPARAMETERS, ...TRAINING_HYPERPARAMETERS };
