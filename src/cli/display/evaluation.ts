import type { Evaluation, RegressionEvaluation } from '../../metrics/evaluation.js';
import { classTable, confusionMatrix, heading } from './classes.js';
import { counted, figure, fixed, percent } from './numbers.js';
import type { Screen } from './screen.js';
import { printable, shorten, table } from './text.js';

/** A figure's name, the model's value, the baseline's, and how to write them. */
type Figure = readonly [string, number | undefined, number?, ((value: number) => string)?];

const BASELINES = {
  classify: 'the commonest class',
  multilabel: 'the commonest labels',
  regress: 'the mean',
};

/** The details, and then the main figures, which thus stay in view. */
export function evaluationBlocks(
  screen: Screen,
  title: string,
  evaluation: Evaluation,
  allClasses = false,
): string[][] {
  const rows = figuresOf(evaluation).flatMap(([name, value, baseline, write = figure], at) => {
    if (value === undefined) return [];
    const main = (text: string): string => (at === 0 ? screen.bold(text) : text);
    return [[main(name), main(write(value)), baseline === undefined ? '' : screen.dim(write(baseline))]];
  });
  return [
    evaluation.task === 'regress'
      ? targetTable(screen, evaluation)
      : classTable(screen, evaluation.classes, allClasses),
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

function figuresOf(scores: Evaluation): Figure[] {
  const loss: Figure = ['loss', scores.loss, scores.baseline.loss];
  switch (scores.task) {
    case 'classify':
      return [
        ['accuracy', scores.accuracy, scores.baseline.accuracy, percent],
        loss,
        ['macro F1', scores.macroF1, undefined, fixed],
        ['ROC AUC', scores.rocAuc, undefined, fixed],
        ['calibration error', scores.calibrationError, undefined, fixed],
      ];
    case 'multilabel':
      return [
        ['micro F1', scores.microF1, scores.baseline.microF1, fixed],
        loss,
        ['macro F1', scores.macroF1, undefined, fixed],
        ['ROC AUC', scores.rocAuc, undefined, fixed],
        ['all labels right', scores.exactMatch, undefined, percent],
      ];
    case 'regress':
      return [
        ['RMSE', scores.rmse, scores.baseline.rmse],
        ['MAE', scores.mae, scores.baseline.mae],
        ['R²', scores.r2, scores.baseline.r2, fixed],
        loss,
      ];
  }
}

function targetTable(screen: Screen, { targets }: RegressionEvaluation): string[] {
  if (targets.length < 2) return [];
  const rows = targets.map(({ name, rmse, mae, r2 }) => [
    shorten(printable(name), screen.width - 32),
    figure(rmse),
    figure(mae),
    fixed(r2),
  ]);
  return [
    screen.bold('By target'),
    ...table([['', 'RMSE', 'MAE', 'R²'].map((title) => screen.dim(title)), ...rows]),
  ];
}
