// The rule from the data's kind and size to a recipe. It knows no data set by name.

import type { Table } from '../data/table.js';
import { type FeatureSpec, loneVector } from '../features/spec.js';
import type { Task } from '../metrics/evaluation.js';
import type { Preset, Recipe } from './recipe.js';

/** The part of a recipe that is needed before features are fitted. */
export type Preparation = Pick<Recipe, 'numbers' | 'vectors' | 'validation'>;
/** The part that is chosen once the features are known. */
export type Method = Omit<Recipe, keyof Preparation | 'preset' | 'seed' | 'loss' | 'decaySteps'>;

export interface Profile {
  readonly task: Task;
  readonly features: FeatureSpec;
  /** The training rows. */
  readonly rows: number;
  /** The user's own choices, which the rest should suit. */
  readonly hidden?: Recipe['hidden'];
  readonly batchSize?: number;
}

/** The textbook: a constant rate, and nothing held out, smoothed, decayed or dropped. */
const PLAIN: Method = {
  hidden: [128],
  activation: 'relu',
  dropout: 0,
  labelSmoothing: 0,
  optimizer: 'adam',
  lr: 0.001,
  momentum: 0,
  weightDecay: 0,
  clipNorm: 0,
  schedule: 'constant',
  warmup: 0,
  decayRate: 0.9,
  staircase: false,
  batchSize: 32,
  epochs: 10,
  patience: 0,
};

export function presetPreparation(preset: Preset, table: Table): Preparation {
  if (preset === 'plain') return { numbers: 'standard', vectors: 'standard', validation: 0 };
  const hasImages = table.columns.some((column) => column.kind === 'vectors' && column.image);
  // A handful of held-out rows would choose the epoch by chance; many images do not overfit in a short run.
  const holdsOut = table.rows >= 200 && !(hasImages && table.rows >= 10_000);
  return {
    numbers: 'both',
    vectors: 'shared',
    validation: holdsOut ? Math.min(0.1, 10_000 / table.rows) : 0,
  };
}

export function presetMethod(preset: Preset, profile: Profile): Method {
  if (preset === 'plain') return PLAIN;
  const { steps, passes, ...choices } = byKind(profile, preset === 'best');
  const batchSize = profile.batchSize ?? (profile.rows < 2000 ? 32 : 128);
  // Few rows need more passes to take enough steps.
  const epochs = Math.min(200, Math.max(passes, Math.ceil(steps / Math.ceil(profile.rows / batchSize))));
  return {
    ...PLAIN,
    optimizer: 'adamw',
    weightDecay: 0.01,
    schedule: 'linear',
    warmup: 0.1,
    batchSize,
    epochs,
    ...choices,
  };
}

function byKind(
  { features, hidden }: Profile,
  best: boolean,
): Partial<Method> & { steps: number; passes: number } {
  const effort = best ? 4 : 1;
  const vector = loneVector(features);
  if (hidden?.length === 0)
    return { hidden: [], lr: features.sparse ? 0.05 : 0.01, steps: 1000 * effort, passes: 5 * effort };
  if (vector?.image) {
    return best
      ? { hidden: [512, 256], lr: 0.002, steps: 4000, passes: 20 }
      : { hidden: [256], lr: 0.005, steps: 1000, passes: 4 };
  }
  if (features.features.some(({ kind }) => kind === 'text'))
    return { hidden: [], lr: 0.05, steps: 600 * effort, passes: 5 * effort };
  if (vector) return { hidden: [256], dropout: 0.2, lr: 0.002, steps: 600 * effort, passes: 8 * effort };
  return {
    hidden: [256, 256],
    dropout: 0.1,
    lr: 0.003,
    weightDecay: 0.1,
    steps: 600 * effort,
    passes: 8 * effort,
  };
}
