// The figures that the page follows, and the parts of the rows that they are taken on.

import type { Score, Task } from 'steepest';
import { figure, percent } from '../format.js';
import type { Scores } from '../messages.js';

export interface Measure {
  readonly key: keyof Score;
  readonly name: string;
  readonly format: (value: number) => string;
  readonly isShare?: boolean;
}

export const LOSS: Measure = { key: 'loss', name: 'loss', format: figure };

export const MEASURES: Record<Task, Measure> = {
  classify: { key: 'accuracy', name: 'accuracy', format: percent, isShare: true },
  regress: { key: 'rmse', name: 'error (RMSE)', format: figure },
  multilabel: { key: 'microF1', name: 'micro F1', format: percent, isShare: true },
};

/** From the least to the most telling. */
export const PARTS: readonly { readonly part: keyof Scores; readonly name: string }[] = [
  { part: 'training', name: 'Training' },
  { part: 'validation', name: 'Held-out' },
  { part: 'test', name: 'Test' },
];
