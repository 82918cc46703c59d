// What the terminal and the page both say of a model and its scores.

import { counted, duration, fixed, formatNumber, grouped, percent } from '../core/format.js';
import { quote } from '../data/cells/cells.js';
import type { ColumnSummary } from '../features/describe.js';
import type { Evaluation } from '../metrics/evaluation.js';
import type { SplitMethod, Trial } from '../model/history.js';
import type { Model } from '../model/model.js';
import type { HyperparameterName, Recipe } from '../recipe/recipe.js';
import { DECLARATIONS, hasEffect } from '../recipe/recipe.js';

/** A metric's name, the model's value, the baseline's, and how to write them. */
type ShownMetric = readonly [string, number | undefined, number?, ((value: number) => string)?];

export const BASELINES = {
  classify: 'the commonest class',
  multilabel: 'the commonest labels',
  regress: 'the mean',
};

/** The main metric comes first. */
export function metricsOf(scores: Evaluation): ShownMetric[] {
  const loss: ShownMetric = ['loss', scores.loss, scores.baseline.loss];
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

/** The cells off a confusion matrix's diagonal, largest first. */
export function confusionsOf(
  confusion: readonly (readonly number[])[],
): { count: number; actual: number; predicted: number }[] {
  const cells = [];
  for (const [actual, counts] of confusion.entries()) {
    for (const [predicted, count] of counts.entries()) {
      if (count > 0 && actual !== predicted) cells.push({ count, actual, predicted });
    }
  }
  return cells.sort((a, b) => b.count - a.count);
}

const ALWAYS_SHOWN: readonly HyperparameterName[] = [
  'preset',
  'numbers',
  'vectors',
  'hidden',
  'activation',
  'loss',
  'optimizer',
  'lr',
  'schedule',
  'decayRate',
  'decaySteps',
  'batchSize',
  'epochs',
  'seed',
];

/** Most runs have no use for these. */
const SHOWN_IF_USED: readonly HyperparameterName[] = [
  'targetTransform',
  'numberEmbedding',
  'categoryEmbedding',
  'inputDecay',
  'outOfFold',
  'blend',
];

/** The recipe's names and values, without the hyperparameters that have no effect. */
export function activeRecipe({
  recipe,
  columns,
}: {
  readonly recipe: Recipe;
  readonly columns: readonly ColumnSummary[];
}): [string, unknown][] {
  const model = { columns, holdsOut: recipe.validation > 0 || recipe.outOfFold || recipe.patience > 0 };
  return DECLARATIONS.flatMap(([name, declared]): [string, unknown][] => {
    const value = recipe[name];
    // Under `plain`, whatever is not named has its default; only the few that every reader looks for are shown.
    const goesWithoutSaying =
      value === declared.default &&
      (recipe.preset === 'plain' ? !ALWAYS_SHOWN.includes(name) : SHOWN_IF_USED.includes(name));
    return (value === 'custom' || hasEffect(name, recipe)) &&
      (declared.matters?.(model) ?? true) &&
      !goesWithoutSaying
      ? [[name, value]]
      : [];
  });
}

export function describeNetwork({
  recipe,
  inputs,
  outputs,
  parameters,
}: Pick<Model, 'recipe' | 'inputs' | 'outputs' | 'parameters'>): string {
  const widths = [inputs, ...[recipe.hidden].flat(), outputs].join(' → ');
  return [
    widths,
    recipe.networks > 1 && `ensemble of ${recipe.networks}`,
    recipe.blend > 0 && `blended with up to ${counted(recipe.blend, 'other')}`,
    counted(parameters, 'weight'),
  ]
    .filter(Boolean)
    .join(', ');
}

/** An imported model's recipe is only what further training would start from. */
export function isImported({ history, ending }: Pick<Model, 'history' | 'ending'>): boolean {
  return history.length === 0 && ending !== 'aborted';
}

/** How training ended, and which epoch's weights the model holds. */
export function describeRun({
  history,
  bestEpoch,
  ending,
  seconds,
}: Pick<Model, 'history' | 'bestEpoch' | 'ending' | 'seconds'>): string {
  if (isImported({ history, ending })) return 'elsewhere';
  const why = {
    finished: '',
    early: ', then stopped improving',
    converged: ', to the optimum',
    aborted: ', then interrupted',
  }[ending];
  const kept = bestEpoch < history.length ? `; kept epoch ${bestEpoch}, the best` : '';
  return `${counted(history.length, 'epoch')} in ${duration(seconds)}${why}${kept}`;
}

export function describeTrial({
  trend,
  targetTransform,
  hidden,
  activation,
  share,
  optimizer,
  epochs,
  weightDecay,
}: Omit<Trial, 'rows' | 'validation'>): string {
  const setting = optimizer === 'lbfgs' ? `weight decay ${weightDecay}` : counted(epochs, 'epoch');
  const model = hidden.length > 0 ? `network of ${hidden}` : 'linear';
  return [
    model,
    activation !== 'relu' && activation,
    targetTransform === 'log' && 'log target',
    trend !== (hidden.length > 0 ? 'clamp' : 'extrapolate') && `trend ${trend}`,
    setting,
    share !== undefined && `${Math.round(100 * share)}% of the blend`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** How validation rows are drawn. */
export function describeSplit(split: SplitMethod): string {
  switch (split.kind) {
    case 'random':
      return split.copies > 0
        ? `drawn at random, with copies of a row kept together (${grouped(split.copies)} repeat another)`
        : 'drawn at random';
    case 'time':
      return `the latest by ${quote(split.column)}`;
    case 'group':
      return `whole groups by ${quote(split.column)}, drawn at random`;
    case 'given':
      return 'given as validation data';
  }
}

/** Which rows the validation score is of. */
export function describeValidation({ validation, recipe }: Pick<Model, 'validation' | 'recipe'>): string {
  if (!validation) return 'No rows were held out, so the score on the training rows flatters the model.';
  const { rows, folds, split } = validation;
  const byOne = recipe.outOfFold
    ? ' Each fold is scored without the networks that learned from it, so the whole ensemble tends to do better.'
    : '';
  return `Validated on ${counted(rows, 'row')}${folds > 1 ? ` in ${folds} folds` : ''}: ${describeSplit(split)}.${byOne}`;
}

/** The trial that the recipe came from. Where no rows are held out, its score is the only fair one. */
export function chosenTrial({ trials, recipe }: Pick<Model, 'trials' | 'recipe'>): Trial | undefined {
  return trials?.find((trial) => describeTrial(trial) === describeTrial(recipe));
}

/** Each task's main metric, among those that are taken after every epoch. */
export const MAIN_SCORES = {
  classify: { key: 'accuracy', name: 'accuracy', write: percent },
  multilabel: { key: 'microF1', name: 'micro F1', write: fixed },
  regress: { key: 'rmse', name: 'RMSE', write: formatNumber },
} as const;
