import type { NumberScheme, VectorScheme } from '../features/index.js';

export const PRESETS = ['plain', 'auto', 'best'] as const;
export const ACTIVATIONS = ['relu', 'tanh', 'sigmoid', 'noisy-relu', 'gelu', 'selu'] as const;
export const INITS = ['glorot', 'he'] as const;
export const LOSSES = ['cross-entropy', 'binary-cross-entropy', 'mse'] as const;
export const OPTIMIZERS = ['sgd', 'adam', 'adamw', 'lbfgs'] as const;
export const SCHEDULES = ['constant', 'exponential', 'linear', 'cosine'] as const;
export const TRENDS = ['clamp', 'none', 'extrapolate'] as const;
export const TARGET_TRANSFORMS = ['none', 'log'] as const;

export type Preset = (typeof PRESETS)[number];
export type ActivationName = (typeof ACTIVATIONS)[number];
export type LossName = (typeof LOSSES)[number];
export type OptimizerName = (typeof OPTIMIZERS)[number];
export type ScheduleName = (typeof SCHEDULES)[number];

/** Every choice behind a training run, as plain JSON. `'custom'` stands for code that the user gave. */
export interface Recipe {
  readonly preset: Preset;
  /** How columns of numbers, and vectors, are scaled. */
  readonly numbers: NumberScheme;
  readonly vectors: VectorScheme;
  /** What a date's trend does past the training rows: it stops, or it goes on. With `none`, only its cycles count. */
  readonly trend: (typeof TRENDS)[number];
  /** With `log`, a regression learns its targets' logarithms. Predictions are in their own units either way. */
  readonly targetTransform: (typeof TARGET_TRANSFORMS)[number];
  /** The widths of the hidden layers. None makes a linear model, such as softmax regression. */
  readonly hidden: readonly number[] | 'custom';
  /** How many such networks learn side by side. The model averages their outputs. */
  readonly networks: number;
  readonly activation: ActivationName;
  /** The starting weights. With `he`, the last layer starts at the baseline's answer. */
  readonly init: (typeof INITS)[number];
  /** The share of each hidden layer's units that is dropped in training. */
  readonly dropout: number;
  /** The strength of random warps of images in the first half of the run. It then falls to 0. */
  readonly augment: number;
  readonly loss: LossName | 'custom';
  /** The share of each label that is spread evenly over the classes. */
  readonly labelSmoothing: number;
  readonly optimizer: OptimizerName | 'custom';
  /** The learning rate; under a schedule, its peak. */
  readonly lr: number;
  /** Multiplies the rate of a layer's weights by √(256 / its inputs), so that one rate suits any width. */
  readonly rateByWidth: boolean;
  /** For `sgd`. */
  readonly momentum: number;
  /** For `adam` and `adamw`. */
  readonly beta2: number;
  /** Decoupled for `adamw`; an L2 penalty otherwise. For `lbfgs`, it is scikit-learn's 1 / (C · rows). */
  readonly weightDecay: number;
  /** Scales the gradients down when their joint norm is larger than this. 0 never does. */
  readonly clipNorm: number;
  readonly schedule: ScheduleName | 'custom';
  /** The share of the steps over which the rate first rises to `lr`. */
  readonly warmup: number;
  /** The `exponential` schedule is `lr * decayRate ** (step / decaySteps)`. */
  readonly decayRate: number;
  readonly decaySteps: number;
  /** Rounds `step / decaySteps` down. */
  readonly staircase: boolean;
  readonly batchSize: number;
  /** For `lbfgs`, the most steps. */
  readonly epochs: number;
  /** The model takes a running mean of the weights, whose mean age is this share of the steps so far. 0 takes the latest. */
  readonly weightAverage: number;
  /** The share of the rows that is held out to choose the best epoch and to calibrate. */
  readonly validation: number;
  /** Stops after this many epochs without a better one on the held-out rows. 0 never stops early. */
  readonly patience: number;
  /** Whether the model has the weights of the best epoch on the held-out rows, rather than of the last. */
  readonly keepBest: boolean;
  /** Whether folds of the rows first choose what the options leave open, and the calibration. */
  readonly rehearse: boolean;
  /** Whether the outputs are rescaled to suit held-out rows. */
  readonly calibrate: boolean;
  readonly seed: number;
}

/** The parts that only training by mini-batches uses, and L-BFGS does not. */
export const STEP_PARTS = [
  'networks',
  'activation',
  'init',
  'dropout',
  'augment',
  'lr',
  'rateByWidth',
  'momentum',
  'beta2',
  'clipNorm',
  'schedule',
  'warmup',
  'decayRate',
  'decaySteps',
  'staircase',
  'batchSize',
  'weightAverage',
] as const satisfies readonly (keyof Recipe)[];
