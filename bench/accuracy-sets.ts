import { join } from 'node:path';
import { UsageError } from '../dist/core/errors.js';
import type { Options } from './options.js';

export type Metric = 'accuracy' | 'rmse' | 'microF1';

/** A public set under `--data`. docs/accuracy.md says where each comes from. */
export interface AccuracySet {
  readonly name: string;
  readonly kind: 'tables' | 'text' | 'vectors';
  /** The target columns. Vectors have a file of labels in their place. */
  readonly targets: readonly string[];
  readonly metric: Metric;
}

const EMOTIONS = [
  'amazed-suprised',
  'happy-pleased',
  'relaxing-calm',
  'quiet-still',
  'sad-lonely',
  'angry-aggresive',
];

export const ACCURACY_SETS: readonly AccuracySet[] = [
  { name: 'adult', kind: 'tables', targets: ['income'], metric: 'accuracy' },
  { name: 'bank', kind: 'tables', targets: ['y'], metric: 'accuracy' },
  { name: 'letter', kind: 'tables', targets: ['letter'], metric: 'accuracy' },
  { name: 'optdigits', kind: 'tables', targets: ['digit'], metric: 'accuracy' },
  { name: 'wine-white', kind: 'tables', targets: ['quality'], metric: 'rmse' },
  { name: 'housing', kind: 'tables', targets: ['median_house_value'], metric: 'rmse' },
  { name: 'emotions', kind: 'tables', targets: EMOTIONS, metric: 'microF1' },
  { name: 'commands', kind: 'vectors', targets: [], metric: 'accuracy' },
  { name: 'banking77', kind: 'text', targets: ['category'], metric: 'accuracy' },
];

export function folderOf({ kind, name }: { kind: string; name: string }, { data }: Options): string {
  if (!data) throw new UsageError('This suite needs --data, a folder laid out as docs/accuracy.md says.');
  return join(data, kind, name);
}

/** What follows `steepest train`: the data and the task, and nothing about the recipe. */
export function dataArguments({ kind, targets, metric }: AccuracySet, folder: string): string[] {
  const file = (name: string): string => join(folder, name);
  if (kind === 'vectors') {
    const labels = ['--labels', file('train-labels.txt'), '--test-labels', file('test-labels.txt')];
    return [file('train.npy'), '--test', file('test.npy'), ...labels];
  }
  const task = metric === 'rmse' ? ['--task', 'regress'] : [];
  return [
    file('train.csv'),
    '--test',
    file('test.csv'),
    ...targets.flatMap((name) => ['--target', name]),
    ...task,
  ];
}
