import { type Dataset, labelledPart, type SourceTable } from '../data/dataset.js';
import { type Data, isTable } from '../model/data.js';
import type { TrainOptions } from './options.js';

/** The rows to train on, and the options with the target, task and test part that a reader found. */
export function withSuggestions(data: Data | Dataset, options: TrainOptions): [Data, TrainOptions] {
  const { train: rows, test } = isDataset(data) ? data : { train: data, test: undefined };
  const source: Partial<SourceTable> = isTable(Object(rows)) ? (rows as SourceTable) : {};
  // They give way to the user's target, and to a stored model's own.
  const retargeted = [options.target ?? []].flat().some((name) => !source.target?.includes(name));
  const suggested = options.from || options.resume || retargeted ? undefined : source;
  return [
    rows,
    {
      ...options,
      target: options.target ?? suggested?.target,
      task: options.task ?? suggested?.task,
      test: options.test ?? labelledPart(test, options.target),
    },
  ];
}

function isDataset(data: Data | Dataset): data is Dataset {
  return isTable(Object((data as Dataset | undefined)?.train));
}
