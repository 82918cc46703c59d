import { counted, fixed, formatNumber, printable } from '../../core/format.js';
import { BASELINES, metricsOf } from '../../inspection/summary.js';
import type { Evaluation, RegressionEvaluation } from '../../metrics/evaluation.js';
import { classTable, confusionMatrix, heading } from './classes.js';
import type { Screen } from './screen.js';
import { shorten, table } from './text.js';

/** The details, and then the main metrics, which thus stay in view. */
export function evaluationBlocks(
  screen: Screen,
  title: string,
  evaluation: Evaluation,
  allClasses = false,
): string[][] {
  const rows = metricsOf(evaluation).flatMap(([name, value, baseline, write = formatNumber], at) => {
    if (value === undefined) return [];
    const main = (text: string): string => (at === 0 ? screen.bold(text) : text);
    return [[main(name), main(write(value)), baseline === undefined ? '' : screen.dim(write(baseline))]];
  });
  return [
    evaluation.task === 'regress'
      ? targetTable(screen, evaluation)
      : classTable(
          screen,
          evaluation.classes,
          evaluation.task === 'classify' ? 'class' : 'label',
          allClasses,
        ),
    evaluation.task === 'classify' ? confusionMatrix(screen, evaluation.classes, evaluation.confusion) : [],
    [
      ...heading(
        screen,
        `${title} on ${counted(evaluation.rows, 'row')}`,
        `the baseline always guesses ${BASELINES[evaluation.task]}`,
      ),
      ...table([['', screen.dim('model'), screen.dim('baseline')], ...rows]),
    ],
  ];
}

function targetTable(screen: Screen, { targets }: RegressionEvaluation): string[] {
  if (targets.length < 2) return [];
  const rows = targets.map(({ name, rmse, mae, r2 }) => [
    shorten(printable(name), screen.width - 32),
    formatNumber(rmse),
    formatNumber(mae),
    fixed(r2),
  ]);
  return [
    screen.bold('By target'),
    ...table([['', 'RMSE', 'MAE', 'R²'].map((title) => screen.dim(title)), ...rows]),
  ];
}
