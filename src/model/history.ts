import type { Score } from '../metrics/evaluation.js';

export interface EpochRecord {
  /** Counts from 1. */
  readonly epoch: number;
  /** The mean over the training rows, each taken when its batch was met. */
  readonly loss: number;
  readonly accuracy?: number;
  /** The rate at the epoch's last step. Absent under a user's own optimizer. */
  readonly lr?: number;
  /** Shuffling and training, without evaluation. */
  readonly seconds: number;
  readonly validation?: Score;
}

/** Reported several times a second. */
export interface Progress {
  readonly epoch: number;
  readonly epochs: number;
  /** The rows done in this epoch, out of `rowsPerEpoch`. */
  readonly rows: number;
  readonly rowsPerEpoch: number;
}

/** Why training ended: the last epoch, the patience ran out, or the signal fired. */
export type Ending = 'finished' | 'early' | 'aborted';
