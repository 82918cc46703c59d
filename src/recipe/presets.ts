// The rule from the data's kind and size to a recipe. It knows no data set by name.

import { type FeatureSpec, loneVector } from '../features/spec.js';
import type { Task } from '../metrics/evaluation.js';
import { PLAIN, type Recipe } from './recipe.js';

type Preset = Recipe['preset'];

/** The hyperparameters that are needed before features are fitted. */
export type Preprocessing = Pick<Recipe, 'numbers' | 'vectors' | 'trend' | 'targetTransform' | 'validation'> &
  Partial<Pick<Recipe, 'rehearse' | 'outOfFold'>>;
/** What is known of the labelled rows before features are fitted. */
export interface DataStatistics {
  readonly rows: number;
  /** The rows outside the commonest class, or in other tasks all, with each group or set of copies counted once. */
  readonly informative: number;
  /** Whether the inputs are images, sparse vectors or nothing but text, whose runs are short and need no early stop. */
  readonly isMedia: boolean;
  readonly hasText: boolean;
  /** The values in each input column: 1, or a vector's length. */
  readonly lengths: readonly number[];
  /** False where the validation rows must be the latest or the user's own, or where too few can be held out. */
  readonly mayFold: boolean;
  /** Whether the items of each vector share one unit, as in an embedding. */
  readonly vectorsAlike: boolean;
}

export interface ProblemShape {
  readonly task: Task;
  readonly features: FeatureSpec;
  /** The training rows. */
  readonly rows: number;
  readonly outputs?: number;
  readonly hasValidationData?: boolean;
}

/** Below this, holding rows out costs accuracy, and training several times costs little. */
const FEW_ROWS = 5000;

/** The networks in a table's ensemble. */
export const FOLDS = 5;
/** The most weights that the inputs of text or categories get, at a byte each. */
const WIDE_WEIGHTS = { text: 4.2e6, table: 0.8e6 };

/** What `auto` and `best` share. */
const TUNED: Recipe = {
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

/** `maySelect` is false where the user's own choices leave nothing to try. */
export function presetPreprocessing(
  preset: Preset,
  statistics: DataStatistics,
  maySelect: boolean,
): Omit<Preprocessing, 'trend' | 'targetTransform'> {
  if (preset === 'plain') return { numbers: 'standard', vectors: 'standard', validation: 0, rehearse: false };
  const { rows, informative, isMedia, hasText, lengths, mayFold, vectorsAlike } = statistics;
  // A linear model often wins on text, so it always gets its chance.
  const isScarce = rows < FEW_ROWS || ((hasText || informative < FEW_ROWS / 10) && rows < 10 * FEW_ROWS);
  const rehearse = maySelect && isScarce && rows >= 10;
  // Calibration takes a few hundred rows, and choosing an epoch takes more. A handful would do either by chance.
  const [fewest, share] = isMedia ? [200, 0.01] : [600, 0.05];
  const held = clamp((fewest * rows) / informative, share * rows, 10_000);
  return {
    // Bins find sharp thresholds in a number. In sparse rows they cannot be centred, and would drown it.
    numbers: hasText ? 'robust' : 'both',
    vectors: vectorsAlike ? 'shared' : 'standard',
    validation: rehearse || rows < 200 ? 0 : rounded(Math.min(0.1, held / rows)),
    rehearse,
    outOfFold: mayFold && !isMedia && !isWide(lengths),
  };
}

export function presetSettings(
  preset: Preset,
  problem: ProblemShape,
  preprocessing: Preprocessing,
  isLinear: boolean,
): Recipe {
  if (preset === 'plain') return PLAIN;
  const { features, rows } = problem;
  const wide = isWide(features.features.map((feature) => (feature.kind === 'vector' ? feature.length : 1)));
  const isText =
    (wide && features.sparse && features.width > 1000) ||
    features.features.every(({ kind }) => kind === 'text');
  const rule = isLinear
    ? linear
    : loneVector(features)?.image
      ? images
      : isText
        ? text
        : wide
          ? wideRows
          : tables;
  const settings = { ...TUNED, ...rule(problem, preset === 'best', preprocessing) };
  // Few rows take smaller batches, so that an epoch has about ten steps, and noisier steps take a lower rate.
  const batchSize = clamp(2 ** Math.round(Math.log2(rows / 10)), 16, settings.batchSize);
  const fewestEpochs = Math.ceil(150 / Math.ceil(rows / batchSize));
  return {
    ...settings,
    batchSize,
    lr: rounded(settings.lr * Math.sqrt(batchSize / settings.batchSize)),
    epochs: Math.max(Math.round(settings.epochs), fewestEpochs),
  };
}

/** Whether the columns are too many to embed one by one. A lone vector of half as many values is taken for an embedding. */
function isWide(lengths: readonly number[]): boolean {
  return lengths.reduce((sum, length) => sum + length, 0) > (lengths.length === 1 ? 128 : 256);
}

/** Whether L-BFGS finds the linear model's optimum in about a second. Past that, Adam comes near it sooner. */
export function suitsLbfgs({ features: { width, sparse }, rows, outputs = 1 }: ProblemShape): boolean {
  return width * outputs <= 100_000 && rows * (sparse ? Math.min(width, 200) : width) <= 1e7;
}

function linear({ features, rows }: ProblemShape, best: boolean): Partial<Recipe> {
  return {
    hidden: [],
    labelSmoothing: 0,
    lr: features.sparse ? 0.05 : 0.01,
    rateByWidth: false,
    weightDecay: 0.01,
    quantize: features.sparse,
    epochs: clamp((features.sparse ? 150_000 : 300_000) / rows, 3, 30) * (best ? 4 : 1),
  };
}

/** Augmentation fades out at the end, so it helps where shapes vary and does no harm where they do not. It needs a long run. */
function images({ rows }: ProblemShape, best: boolean): Partial<Recipe> {
  const shared = { activation: 'gelu', keepBest: false } as const;
  if (best) {
    const epochs = clamp(3_600_000 / rows, 10, 300);
    return {
      ...shared,
      hidden: [512, 256, 256],
      networks: 3,
      augment: 1.2,
      lr: 0.005,
      weightDecay: 0.1,
      epochs,
    };
  }
  const epochs = clamp(180_000 / rows, 3, 64);
  return { ...shared, hidden: [384], augment: epochs >= 10 ? 1 : 0, lr: 0.014, weightDecay: 0.15, epochs };
}

/** Every step updates all of a wide first layer, so steps are few. */
function text({ rows, features }: ProblemShape, best: boolean, { rehearse }: Preprocessing): Partial<Recipe> {
  return {
    hidden: [clamp(16 * Math.floor(WIDE_WEIGHTS.text / features.width / 16), 64, 256)],
    networks: best ? 4 : 1,
    quantize: true,
    dropout: 0.5,
    lr: 0.01,
    rateByWidth: false,
    batchSize: rows > 100_000 ? 1024 : 256,
    epochs: rehearse ? 16 : clamp(60_000 / rows, 2, 8),
  };
}

/** Runs are long enough for clean labels. For noisy ones, early stopping or model selection cuts them short. */
function longRun(epochs: number, { validation, outOfFold }: Preprocessing): Partial<Recipe> {
  // Averaged weights are near their best at any epoch, where the latest ones are only once the rate has fallen.
  const stopping = { weightAverage: 0.08, patience: Math.max(3, Math.round(epochs / 5)) };
  return { epochs, ...((validation > 0 || outOfFold) && stopping) };
}

/** Long vectors, such as embeddings, are close to linear already, and depth only helps to learn them by heart. */
function wideRows(
  { rows, features }: ProblemShape,
  best: boolean,
  preprocessing: Preprocessing,
): Partial<Recipe> {
  const run = longRun(
    (rows < FEW_ROWS ? 96 : Math.max(3, 4000 / Math.sqrt(rows))) * (best ? 2 : 1),
    preprocessing,
  );
  const quantize = !loneVector(features);
  return {
    ...run,
    hidden: [256],
    networks: best ? 4 : 1,
    dropout: 0.4,
    lr: 0.008,
    weightDecay: 0.5,
    quantize,
  };
}

function tables(
  { rows, features, outputs = 1 }: ProblemShape,
  best: boolean,
  preprocessing: Preprocessing,
): Partial<Recipe> {
  const run = longRun(Math.round(clamp(6000 / Math.sqrt(rows), 3, 160)), preprocessing);
  // With many classes each row says much, so there is more to learn and less noise to guard against.
  const isRich = outputs > 8;
  const hidden = isRich ? [160, 160] : [128, 128];
  const ensemble = { ...run, hidden, networks: FOLDS, dropout: 0.1, weightDecay: 0.1 };
  // A matrix gets plain dense layers, which any other framework can load.
  if (loneVector(features)) return { ...ensemble, networks: best ? 2 * FOLDS : FOLDS };
  const affordable = 8 * Math.floor(WIDE_WEIGHTS.table / FOLDS / features.width / 8);
  return {
    ...ensemble,
    numberEmbedding: 2,
    inputDecay: isRich ? 0 : 1,
    categoryEmbedding: clamp(Math.max(affordable, outputs), 8, Math.min(128, Math.max(32, outputs))),
    quantize: true,
    blend: best ? 5 : 0,
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Recipes are shown, so their numbers are short. */
function rounded(value: number): number {
  return Number(value.toPrecision(3));
}
