import type { NumberScheme, VectorScheme } from '../features/index.js';

export const PRESETS = ['plain', 'auto', 'best'] as const;
export const ACTIVATIONS = ['relu', 'tanh', 'sigmoid', 'noisy-relu'] as const;
export const LOSSES = ['cross-entropy', 'binary-cross-entropy', 'mse'] as const;
export const OPTIMIZERS = ['sgd', 'adam', 'adamw'] as const;
export const SCHEDULES = ['constant', 'exponential', 'linear', 'cosine'] as const;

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
  /** The widths of the hidden layers. None makes a linear model, such as softmax regression. */
  readonly hidden: readonly number[] | 'custom';
  readonly activation: ActivationName;
  /** The share of each hidden layer's units that is dropped in training. */
  readonly dropout: number;
  readonly loss: LossName | 'custom';
  /** The share of each label that is spread evenly over the classes. */
  readonly labelSmoothing: number;
  readonly optimizer: OptimizerName | 'custom';
  /** The learning rate; under a schedule, its peak. */
  readonly lr: number;
  /** For `sgd`. */
  readonly momentum: number;
  /** Decoupled for `adamw`; an L2 penalty otherwise. */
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
  readonly epochs: number;
  /** The share of the rows that is held out to choose the best epoch. */
  readonly validation: number;
  /** Stops after this many epochs without a better one on the held-out rows. 0 never stops early. */
  readonly patience: number;
  readonly seed: number;
}
