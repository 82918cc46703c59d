import { capitalised, counted, formatNumber } from '../../core/format.js';
import { spread } from '../../core/sample.js';
import { chosenTrial, describeTrial, MAIN_SCORES } from '../../inspection/summary.js';
import type { Score } from '../../metrics/evaluation.js';
import type { EpochRecord } from '../../model/history.js';
import type { Model } from '../../model/model.js';
import type { Axis, Series } from '../chart-spec.js';
import { type Content, html, type Markup } from '../markup.js';
import { card, chart, row, type Section, table } from '../parts.js';

const MOST_POINTS = 500;
/** Values that span more than this factor are drawn on a logarithmic axis. */
const LINEAR_SPAN = 30;

export function learningSection(model: Model<unknown, unknown>): Section | undefined {
  const { history, bestEpoch, task, recipe } = model;
  if (history.length === 0) return undefined;
  const shown = new Set([...spread(history.length, MOST_POINTS), bestEpoch - 1, history.length - 1]);
  const records = history.filter((_, at) => shown.has(at));
  const guide = bestEpoch < history.length ? bestEpoch : undefined;
  const seriesOf = (name: string, read: (record: EpochRecord) => number | undefined): Series => ({
    name,
    points: records.flatMap((record) => {
      const value = read(record);
      return typeof value === 'number' ? [[record.epoch, value]] : [];
    }),
  });
  const both = (key: keyof Score): Series[] => [
    seriesOf('training', (record: Score) => record[key]),
    seriesOf('validation', ({ validation }) => validation?.[key]),
  ];
  const curves = (title: string, series: Series[], y: Axis): Markup | undefined => {
    if (series.every(({ points }) => points.length === 0)) return undefined;
    const x: Axis = {
      title: 'epoch',
      unit: 'count',
      range: history.length > 1 ? [1, history.length] : [0, 2],
    };
    const summary = `${title} over ${counted(history.length, 'epoch')}`;
    return card(
      title,
      chart({ kind: 'curves', x, y, series, guide }, summary),
      y.logarithmic ? 'log scale' : undefined,
    );
  };
  const losses = both('loss').flatMap(({ points }) => points.map(([, loss]) => loss));
  const least = Math.min(...losses);
  const main = MAIN_SCORES[task];
  const isValidated = history.some(({ validation }) => validation);
  return {
    name: 'Learning',
    title: 'How it learned',
    lead: [
      isValidated
        ? 'Validation rows are never trained on, so a validation loss that rises while the training loss falls means that the model is overfitting.'
        : 'There was no validation set, so these curves show the fit to the training rows alone.',
      isValidated &&
        recipe.labelSmoothing > 0 &&
        ' Only the training loss includes label smoothing, which keeps it higher.',
      guide !== undefined && ` The dashed line marks epoch ${guide}, whose weights were kept.`,
    ],
    body: [
      row(
        curves('Loss', both('loss'), {
          unit: 'number',
          logarithmic: least > 0 && Math.max(...losses) > LINEAR_SPAN * least,
        }),
        curves(capitalised(main.name), both(main.key), {
          unit: main.key === 'accuracy' ? 'percent' : 'number',
        }),
        recipe.optimizer !== 'lbfgs' &&
          curves('Learning rate', [seriesOf('learning rate', ({ lr }) => lr)], {
            unit: 'number',
            fromZero: true,
          }),
      ),
      (model.trials || model.crossValidation) && row(trialsCard(model), foldsCard(model)),
    ],
  };
}

function trialsCard(model: Model<unknown, unknown>): Markup | undefined {
  const chosen = chosenTrial(model);
  const rows = model.trials?.map((trial): [Content, Score] => [
    trial === chosen ? html`<b>${describeTrial(trial)}</b> <small>chosen</small>` : describeTrial(trial),
    trial.validation,
  ]);
  return (
    rows &&
    card(
      'Model selection',
      scoreTable(model, 'recipe', rows),
      'each recipe was scored on folds that it had not seen',
    )
  );
}

function foldsCard(model: Model<unknown, unknown>): Markup | undefined {
  if (!model.crossValidation) return undefined;
  const { folds, mean, deviation } = model.crossValidation;
  const rows = folds.map((score, at): [Content, Score] => [at + 1, score]);
  return card(
    'Cross-validation',
    scoreTable(model, 'fold', [[html`<b>mean</b>`, mean], ['deviation', deviation], ...rows]),
  );
}

function scoreTable(
  { task }: Model<unknown, unknown>,
  heading: string,
  rows: readonly [Content, Score][],
): Markup {
  const { key, name, write } = MAIN_SCORES[task];
  const cells = rows.map(([label, score]) => [
    label,
    { text: formatNumber(score.loss) },
    { text: write(score[key] as number) },
  ]);
  return table([heading, 'loss', name], cells);
}
