import type { Score } from '../metrics/evaluation.js';
import type { Recipe } from '../recipe/recipe.js';

/** The model's outputs are `scale` times the network's, plus an offset for each. */
export interface Calibration {
  readonly scale: number;
  readonly offsets: readonly number[];
}

/** How validation rows were drawn. */
export type SplitMethod =
  /** `copies` counts the rows that repeat another, and so stay beside it. */
  | { readonly kind: 'random'; readonly copies: number }
  | { readonly kind: 'time' | 'group'; readonly column: string }
  /** The user's own, from `validationData`. */
  | { readonly kind: 'given' };

export interface EpochRecord {
  /** Counts from 1. */
  readonly epoch: number;
  /** The mean over the training rows, each taken when its batch was met. */
  readonly loss: number;
  readonly accuracy?: number;
  /** The rate at the epoch's last step. */
  readonly lr: number;
  /** Shuffling and training, without evaluation. */
  readonly seconds: number;
  readonly validation?: Score;
}

/** Reported every few milliseconds. */
export interface Progress {
  readonly epoch: number;
  readonly epochs: number;
  /** The rows done in this epoch, out of `rowsPerEpoch`. */
  readonly rows: number;
  readonly rowsPerEpoch: number;
  /** Set in the second run of a split by time, which learns from the latest rows too. */
  readonly refit?: boolean;
}

/** Why training ended: the last epoch, the patience ran out, L-BFGS found the optimum, or the signal fired. */
export type Ending = 'finished' | 'early' | 'converged' | 'aborted';

/** One candidate of model selection, with its score on `rows` validation rows. */
export interface Trial
  extends Pick<
    Recipe,
    'numbers' | 'trend' | 'targetTransform' | 'hidden' | 'activation' | 'optimizer' | 'epochs' | 'weightDecay'
  > {
  readonly rows: number;
  readonly validation: Score;
  /** Of a candidate for a blend: its weight in the finished model, from 0 to 1. */
  readonly share?: number;
}

/** The score on rows that were not trained on when it was taken. */
export interface Validation {
  readonly split: SplitMethod;
  readonly rows: number;
  /** How many folds those rows were in; 1 for a hold-out. */
  readonly folds: number;
  readonly score: Score;
}

/** Each fold's score from a model that never saw it, with their mean and sample standard deviation. */
export interface CrossValidation {
  /** Absent in models of format version 1, whose folds were drawn at random. */
  readonly split?: SplitMethod;
  readonly folds: readonly Score[];
  readonly mean: Score;
  readonly deviation: Score;
}

/** Reported after each fold of a cross-validation. `fold` counts from 1. */
export interface FoldRecord {
  readonly fold: number;
  readonly folds: number;
  readonly rows: number;
  readonly score: Score;
}

/** What a model remembers of its training. */
export interface Run {
  readonly history: readonly EpochRecord[];
  /** The epoch whose weights the model holds; 0 for those that it started from. */
  readonly bestEpoch: number;
  readonly ending: Ending;
  /** The graph applies it already. */
  readonly calibration?: Calibration;
  /** In an unfinished run: what folds found for the finished one, which does not hold for it yet. */
  readonly planned?: Pick<Run, 'calibration' | 'validation'>;
  readonly split?: SplitMethod;
  readonly validation?: Validation;
  readonly trials?: readonly Trial[];
  readonly crossValidation?: CrossValidation;
  readonly notes: readonly string[];
  readonly backend: string;
  /** All of `train`, from the raw rows to the test metrics. */
  readonly seconds: number;
}
