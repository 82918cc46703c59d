import type { Score } from '../metrics/evaluation.js';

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
}

/** Why training ended: the last epoch, the patience ran out, or the signal fired. */
export type Ending = 'finished' | 'early' | 'aborted';

/** What a model remembers of its training. */
export interface Run {
  readonly history: readonly EpochRecord[];
  /** The epoch whose weights the model holds; 0 for those that it started from. */
  readonly bestEpoch: number;
  readonly ending: Ending;
  readonly notes: readonly string[];
  readonly backend: string;
  /** All of `train`, from the raw rows to the test figures. */
  readonly seconds: number;
}
