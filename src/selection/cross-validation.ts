import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import type { Evaluation, Score } from '../metrics/evaluation.js';
import { mean } from '../metrics/scores.js';
import type { CrossValidation } from '../model/history.js';
import type { Split } from './split.js';

/** Scores each fold by `trainAndScore`, which must learn everything, the features included, from the other folds. */
export async function crossValidate(
  { splitter, encodedTargets, given }: LabelledTable,
  count: number,
  trainAndScore: (fold: Split) => Promise<Evaluation>,
  onFold: TrainOptions['onFold'],
): Promise<CrossValidation> {
  const folds: Score[] = [];
  for (const fold of splitter.folds(encodedTargets.rows, count, given.seed ?? 0)) {
    const score = scoreOf(await trainAndScore(fold));
    folds.push(score);
    onFold?.({ fold: folds.length, folds: count, rows: fold.validation.length, score });
  }
  const summary = (statistic: (values: number[]) => number): Score => {
    const metrics = Object.keys(folds[0]) as (keyof Score)[];
    const entries = metrics.map((metric) => [
      metric,
      statistic(folds.map((score) => score[metric] as number)),
    ]);
    return Object.fromEntries(entries);
  };
  return { split: splitter.method, folds, mean: summary(mean), deviation: summary(sampleDeviation) };
}

function scoreOf(evaluation: Evaluation): Score {
  const { loss } = evaluation;
  if (evaluation.task === 'classify') return { loss, accuracy: evaluation.accuracy };
  return evaluation.task === 'regress'
    ? { loss, rmse: evaluation.rmse }
    : { loss, microF1: evaluation.microF1 };
}

function sampleDeviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.hypot(...values.map((value) => value - centre)) / Math.sqrt(values.length - 1);
}
