import { capitalised, counted, formatNumber, grouped } from '../../core/format.js';
import { BASELINES, MAIN_SCORES, metricsOf } from '../../inspection/summary.js';
import type { Evaluation } from '../../metrics/evaluation.js';
import type { Model } from '../../model/model.js';
import { type Content, html, type Markup } from '../markup.js';
import { name } from '../parts.js';

const MOST_TARGETS = 3;

/** One sentence on what the model does. */
export function purpose({ task, targets, classes = [], features }: Model<unknown, unknown>): Markup {
  const [first] = features.features;
  const source =
    features.features.length > 1
      ? `${grouped(features.features.length)} columns`
      : first.kind !== 'vector'
        ? html`<b>${name(first.name)}</b>`
        : first.image
          ? `${first.image.width} × ${first.image.height} images`
          : `vectors of ${counted(first.length, 'number')}`;
  const named = targets
    .slice(0, MOST_TARGETS)
    .map((target, at) => html`${at > 0 && ', '}<b>${name(target)}</b>`);
  // A matrix's labels have no name of the user's own.
  const isNamed = first.kind !== 'vector' || targets.join() !== 'y';
  const aims: Record<typeof task, Content> = {
    classify: [
      isNamed && [named, ', '],
      `one of ${counted(classes.length, 'class', 'classes')}`,
      isNamed && ',',
    ],
    multilabel: `any of ${counted(classes.length, 'label')}`,
    regress: [named, targets.length > MOST_TARGETS && ` and ${grouped(targets.length - MOST_TARGETS)} more`],
  };
  return html`Predicts ${aims[task]} from ${source}.`;
}

/** The main metrics, each beside the baseline's. */
export function scoreboard(evaluation: Evaluation, rowsName: string): Markup {
  const tiles = metricsOf(evaluation).map(([title, value, baseline, write = formatNumber]) => {
    if (value === undefined) return undefined;
    return html`<div><dt>${capitalised(title)}</dt><dd><b>${write(value)}</b>${baseline !== undefined && html`<small>baseline ${write(baseline)}</small>`}</dd></div>`;
  });
  return html`<dl class="scores">${tiles}</dl>
    <p class="footnote">On ${counted(evaluation.rows, `${rowsName} row`.trim())}. The baseline always guesses ${BASELINES[evaluation.task]}.</p>`;
}

/** What a reader must know if the rows flatter the model. */
export function cautions(model: Model<unknown, unknown>, role?: string, fold?: number): string[] {
  if (fold !== undefined)
    return [
      'These rows are one fold, scored without the networks that learned from it. The whole ensemble tends to do better.',
    ];
  if (role === 'validation')
    return [
      'These are the validation rows. The model was not trained on them, but they helped to choose it, so new rows may score a little lower.',
    ];
  if (role !== 'training') return [];
  const { key, name, write } = MAIN_SCORES[model.task];
  const fair = (model.crossValidation?.mean ?? model.validation?.score)?.[key];
  const hint =
    fair === undefined ? '' : ` On rows that it had not seen, this recipe's ${name} was ${write(fair)}.`;
  return [
    `The model was trained on these rows, so the metrics on this page flatter it.${hint} For fair ones, give it test rows.`,
  ];
}

export function noteList(notes: readonly string[]): Content {
  // Notes name options between backticks.
  const marked = (note: string): Content =>
    note.split(/`(\w+)`/).map((piece, at) => (at % 2 ? html`<code>${piece}</code>` : piece));
  return (
    notes.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${marked(note)}</li>`)}</ul>`
  );
}
