import { counted, figure, fixed, percent } from '../../core/format.js';
import type { CrossValidation, FoldRecord, Trial } from '../../model/history.js';
import { describeTrial } from '../../report/summary.js';
import { describeScore } from './progress.js';
import type { Screen } from './screen.js';
import { table } from './text.js';

const FIGURES = [
  ['accuracy', 'accuracy', percent],
  ['rmse', 'RMSE', figure],
  ['microF1', 'micro F1', fixed],
  ['loss', 'loss', figure],
] as const;

export function describeFold({ fold, folds, rows, score }: FoldRecord): string {
  return `fold ${fold}/${folds}, ${counted(rows, 'row')}: ${describeScore(score).join(', ')}`;
}

export function trialLine(trial: Trial): string {
  return `trial: ${describeTrial(trial)}: ${describeScore(trial.validation).join(', ')}`;
}

export function crossValidationBlock(screen: Screen, result: CrossValidation | undefined): string[] {
  if (!result) return [];
  const rows = FIGURES.flatMap(([key, name, write]) => {
    const [mean, deviation] = [result.mean[key], result.deviation[key]];
    return mean === undefined || deviation === undefined ? [] : [[name, write(mean), write(deviation)]];
  });
  return [
    screen.bold(`Cross-validation on ${result.folds.length} folds`),
    ...table([['', screen.dim('mean'), screen.dim('deviation')], ...rows]),
  ];
}
