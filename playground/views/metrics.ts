// The metrics that the page follows, and the sets of rows that they are computed on.

import type { Score } from 'steepest';
import { formatNumber } from 'steepest/display';
import type { Scores } from '../messages.js';

export interface Metric {
  readonly key: keyof Score;
  readonly name: string;
  readonly write: (value: number) => string;
}

export const LOSS: Metric = { key: 'loss', name: 'loss', write: formatNumber };

/** From the least to the most informative. */
export const SETS: readonly { readonly set: keyof Scores; readonly name: string }[] = [
  { set: 'training', name: 'Training' },
  { set: 'validation', name: 'Validation' },
  { set: 'test', name: 'Test' },
];
