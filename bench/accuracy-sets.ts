import { join } from 'node:path';
import { UsageError } from '../dist/core/errors.js';
import type { Options } from './options.js';

export type Figure = 'accuracy' | 'rmse' | 'microF1';

/** A public set under `--data`. docs/accuracy.md says where each comes from. */
export interface AccuracySet {
  readonly name: string;
  readonly kind: 'tables' | 'text' | 'vectors';
  /** The target columns. Vectors have a file of labels in their place. */
  readonly targets: readonly string[];
  readonly figure: Figure;
  /** For RMSE the most, and otherwise the least. */
  readonly goal: number;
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
  { name: 'adult', kind: 'tables', targets: ['income'], figure: 'accuracy', goal: 0.865 },
  { name: 'bank', kind: 'tables', targets: ['y'], figure: 'accuracy', goal: 0.89 },
  { name: 'letter', kind: 'tables', targets: ['letter'], figure: 'accuracy', goal: 0.978 },
  { name: 'optdigits', kind: 'tables', targets: ['digit'], figure: 'accuracy', goal: 0.978 },
  { name: 'wine-white', kind: 'tables', targets: ['quality'], figure: 'rmse', goal: 0.668 },
  { name: 'housing', kind: 'tables', targets: ['median_house_value'], figure: 'rmse', goal: 48_500 },
  { name: 'emotions', kind: 'tables', targets: EMOTIONS, figure: 'microF1', goal: 0.68 },
  { name: 'commands', kind: 'vectors', targets: [], figure: 'accuracy', goal: 0.94 },
  { name: 'banking77', kind: 'text', targets: ['category'], figure: 'accuracy', goal: 0.915 },
];

export function folderOf({ kind, name }: AccuracySet, { data }: Options): string {
  if (!data) throw new UsageError('This suite needs --data, a folder laid out as docs/accuracy.md says.');
  return join(data, kind, name);
}

/** What follows `steepest train`: the data and the task, and nothing about the recipe. */
export function dataArguments({ kind, targets, figure }: AccuracySet, folder: string): string[] {
  const file = (name: string): string => join(folder, name);
  if (kind === 'vectors') {
    const labels = ['--labels', file('train-labels.txt'), '--test-labels', file('test-labels.txt')];
    return [file('train.npy'), '--test', file('test.npy'), ...labels];
  }
  const task = figure === 'rmse' ? ['--task', 'regress'] : [];
  return [
    file('train.csv'),
    '--test',
    file('test.csv'),
    ...targets.flatMap((name) => ['--target', name]),
    ...task,
  ];
}
