// The rule from the data's kind and size to a recipe. It knows no data set by name.

import { type FeatureSpec, loneVector } from '../features/spec.js';
import type { Task } from '../metrics/evaluation.js';
import type { Preset, Recipe } from './recipe.js';

/** The part of a recipe that is needed before features are fitted. */
export type Preparation = Pick<Recipe, 'numbers' | 'vectors' | 'validation'> &
  Partial<Pick<Recipe, 'rehearse'>>;
/** The part that is chosen once the features are known. */
export type Method = Omit<Recipe, keyof Preparation | 'preset' | 'seed' | 'loss' | 'decaySteps'>;

/** What is known of the labelled rows before features are fitted. */
export interface Survey {
  readonly rows: number;
  /** The rows outside the commonest class, which hold what there is to learn. In other tasks, all. */
  readonly informative: number;
  /** Whether a column holds images, text or sparse vectors, whose runs are short and need no early stop. */
  readonly isMedia: boolean;
  /** Whether the items of each vector share one unit, as in an embedding. */
  readonly vectorsAlike: boolean;
}

export interface Profile {
  readonly task: Task;
  readonly features: FeatureSpec;
  /** The training rows. */
  readonly rows: number;
  readonly outputs?: number;
}

/** Below this, holding rows out costs accuracy, and training several times costs little. */
const FEW_ROWS = 5000;

/** The textbook: a constant rate, and nothing held out, smoothed, decayed or dropped. */
export const PLAIN: Method = {
  hidden: [128],
  networks: 1,
  activation: 'relu',
  init: 'glorot',
  dropout: 0,
  augment: 0,
  labelSmoothing: 0,
  optimizer: 'adam',
  lr: 0.001,
  rateByWidth: false,
  momentum: 0,
  beta2: 0.999,
  weightDecay: 0,
  clipNorm: 0,
  schedule: 'constant',
  warmup: 0,
  decayRate: 0.9,
  staircase: false,
  batchSize: 32,
  epochs: 10,
  weightAverage: 0,
  patience: 0,
  keepBest: true,
  calibrate: false,
};

/** What `auto` and `best` share. */
const TUNED: Method = {
  ...PLAIN,
  init: 'he',
  labelSmoothing: 0.1,
  optimizer: 'adamw',
  lr: 0.0125,
  rateByWidth: true,
  beta2: 0.95,
  weightDecay: 0.05,
  schedule: 'linear',
  warmup: 0.1,
  batchSize: 256,
  calibrate: true,
};

/** `mayRehearse` is false where the user's own choices leave nothing to try. */
export function presetPreparation(preset: Preset, survey: Survey, mayRehearse: boolean): Preparation {
  if (preset === 'plain') return { numbers: 'standard', vectors: 'standard', validation: 0, rehearse: false };
  const { rows, informative, isMedia, vectorsAlike } = survey;
  const isScarce = rows < FEW_ROWS || (informative < FEW_ROWS / 10 && rows < 10 * FEW_ROWS);
  const rehearse = mayRehearse && isScarce && rows >= 10;
  // Calibration takes a few hundred rows, and choosing an epoch takes more. A handful would do either by chance.
  const [fewest, share] = isMedia ? [200, 0.01] : [600, 0.05];
  const held = clamp((fewest * rows) / informative, share * rows, 10_000);
  return {
    // Bins find sharp thresholds in a number, given enough rows to fill them.
    numbers: isScarce ? 'robust' : 'both',
    vectors: vectorsAlike ? 'shared' : 'standard',
    validation: rehearse || rows < 200 ? 0 : rounded(Math.min(0.1, held / rows)),
    rehearse,
  };
}

export function presetMethod(
  preset: Preset,
  profile: Profile,
  preparation: Preparation,
  isLinear: boolean,
): Method {
  if (preset === 'plain') return PLAIN;
  const { features, rows } = profile;
  const isText = features.sparse && features.width > 1000;
  const rule = isLinear ? linear : loneVector(features)?.image ? images : isText ? text : tables;
  const method = { ...TUNED, ...rule(profile, preset === 'best', preparation) };
  // Few rows take smaller batches, so that an epoch has about ten steps, and noisier steps take a lower rate.
  const batchSize = clamp(2 ** Math.round(Math.log2(rows / 10)), 16, method.batchSize);
  const fewestEpochs = Math.ceil(150 / Math.ceil(rows / batchSize));
  return {
    ...method,
    batchSize,
    lr: rounded(method.lr * Math.sqrt(batchSize / method.batchSize)),
    epochs: Math.max(Math.round(method.epochs), fewestEpochs),
  };
}

/** Whether L-BFGS finds the linear model's optimum in about a second. Past that, Adam comes near it sooner. */
export function suitsLbfgs({ features, rows }: Profile): boolean {
  return rows < FEW_ROWS || rows * features.width <= 1e7;
}

function linear({ features, rows }: Profile, best: boolean): Partial<Method> {
  return {
    hidden: [],
    labelSmoothing: 0,
    lr: features.sparse ? 0.05 : 0.01,
    rateByWidth: false,
    weightDecay: 0.01,
    epochs: clamp(300_000 / rows, 3, 30) * (best ? 4 : 1),
  };
}

/** Warps fade with the rate, so they help where shapes vary and do no harm where they do not. They need a long run. */
function images({ rows }: Profile, best: boolean): Partial<Method> {
  const shared = { activation: 'gelu', keepBest: false } as const;
  if (best) {
    const epochs = clamp(4_000_000 / rows, 10, 300);
    return { ...shared, hidden: [768, 384], augment: 1, lr: 0.005, weightDecay: 0.1, epochs };
  }
  const epochs = clamp(180_000 / rows, 3, 64);
  return { ...shared, hidden: [256], augment: epochs >= 10 ? 1 : 0, lr: 0.014, weightDecay: 0.15, epochs };
}

/** Every step updates all of a wide first layer, so steps are few. */
function text({ rows }: Profile, best: boolean, { rehearse }: Preparation): Partial<Method> {
  return {
    hidden: [256],
    networks: best ? 4 : 1,
    dropout: 0.5,
    keepBest: false,
    lr: 0.01,
    rateByWidth: false,
    batchSize: rows > 100_000 ? 1024 : 256,
    epochs: rehearse ? 16 : clamp(60_000 / rows, 2, 8),
  };
}

/** Runs are long enough for clean labels. For noisy ones, rehearsal or early stopping cuts them short. */
function tables(
  { features, rows, outputs = 1 }: Profile,
  best: boolean,
  { rehearse, validation }: Preparation,
): Partial<Method> {
  const isWide = features.width > 512;
  const copies = best ? 4 : 1;
  const epochs = Math.round(clamp(4000 / Math.sqrt(rows), 3, 96) * (best ? 2 : 1));
  if (rehearse || validation === 0) {
    const long = rows < FEW_ROWS && !isWide ? Math.max(epochs, 96) : epochs;
    return { hidden: [128, 128], networks: copies * (isWide ? 1 : 4), dropout: 0.2, epochs: long };
  }
  // One number or a yes or no teaches little in each row, so smaller networks share the work, and drop more.
  const [width, networks, dropout] = isWide ? [256, 1, 0.2] : outputs > 2 ? [192, 2, 0.1] : [128, 4, 0.2];
  return {
    hidden: [width, width],
    networks: copies * networks,
    dropout,
    weightDecay: 0.15,
    epochs,
    // Averaged weights are near their best at any epoch, where the latest ones are only once the rate has fallen.
    weightAverage: 0.08,
    patience: Math.max(3, Math.round(epochs / 6)),
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Recipes are shown, so their numbers are short. */
function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
