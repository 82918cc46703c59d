import { clipped, counted, grouped } from '../../core/format.js';
import { resize } from '../../data/images/resize.js';
import type { Importance } from '../../inspection/importance.js';
import { findMistakes, type Mistake, sizeOf } from '../../inspection/mistakes.js';
import { cellText, type ImageColumn, imagesOf, inputColumns, pictureAt } from '../../inspection/rows.js';
import type { ScoredPredictions } from '../../inspection/scored-predictions.js';
import { html, type Markup } from '../markup.js';
import { affordable, card, image, name, type Section, table, wrappingName } from '../parts.js';

const MOST_PICTURES = 36;
const LARGEST_SIDE = 96;
const MOST_ROWS = 50;
const MOST_COLUMNS = 6;
const LONGEST_CELL = 300;

export function mistakesSection(scored: ScoredPredictions, importance?: Importance): Section {
  const images = imagesOf(scored);
  const most = images
    ? affordable(MOST_PICTURES, Math.min(images.values.columns, 3 * LARGEST_SIDE ** 2))
    : MOST_ROWS;
  const { count, worst } = findMistakes(scored, most);
  const isNumbers = scored.evaluation.task === 'regress';
  const title = isNumbers ? 'The largest errors' : 'The most confident mistakes';
  if (count === 0)
    return {
      name: 'Mistakes',
      title,
      lead: `The model got all of these ${counted(scored.evaluation.rows, 'row')} right.`,
      body: undefined,
    };
  const which =
    worst.length < count
      ? `The ${worst.length} that it was surest of, among ${grouped(count)} wrong rows.`
      : `Every wrong row, the surest first.`;
  return {
    name: 'Mistakes',
    title,
    lead: [
      isNumbers ? 'The rows that it missed by most.' : which,
      ' Look here for wrong labels, and for cases that the training rows lack.',
      importance &&
        scored.parts.features.features.length > MOST_COLUMNS &&
        !images &&
        ` The ${MOST_COLUMNS} columns that matter most are shown.`,
    ],
    body: card(undefined, images ? gallery(scored, images, worst) : listing(scored, worst, importance)),
  };
}

function gallery(
  { table: { files } }: ScoredPredictions,
  images: ImageColumn,
  mistakes: readonly Mistake[],
): Markup {
  const { width, height, channels } = images.image;
  const shrink = Math.min(1, LARGEST_SIDE / Math.max(width, height));
  const shape = { width: Math.ceil(width * shrink), height: Math.ceil(height * shrink), channels };
  const tiles = mistakes.map((mistake) => {
    const { row, actual, predicted } = mistake;
    const source = files?.[row] ?? `row ${grouped(row + 1)}`;
    const { pixels } = resize(pictureAt(images, row), shape);
    return html`<figure title="${source}">${image({ ...shape, data: pixels as Uint8Array }, source)}<figcaption>
      <p><small>true</small> <b>${name(actual)}</b></p>
      <p><small>said</small> <b class="wrong">${name(predicted)}</b></p>
      <p><small>${sizeOf(mistake)}${mistake.error === undefined && ' sure'}</small></p></figcaption></figure>`;
  });
  return html`<div class="gallery">${tiles}</div>`;
}

function listing(scored: ScoredPredictions, mistakes: readonly Mistake[], importance?: Importance): Markup {
  const columns = inputColumns(scored, importance?.columns).slice(0, MOST_COLUMNS);
  const [{ error, target }] = mistakes;
  const headings = [
    'row',
    ...(target === undefined ? [] : ['target']),
    'true',
    'predicted',
    error === undefined ? 'confidence' : 'error',
    ...columns.map((column) => name(column.name)),
  ];
  const labelCell = (text: string, tone: string): Markup | { text: Markup } => {
    const marked = html`<b class="${tone}">${wrappingName(text)}</b>`;
    return error === undefined ? marked : { text: marked };
  };
  const rows = mistakes.map((mistake) => [
    html`<small>${grouped(mistake.row + 1)}</small>`,
    ...(target === undefined ? [] : [name(mistake.target)]),
    labelCell(mistake.actual, ''),
    labelCell(mistake.predicted, 'wrong'),
    { text: sizeOf(mistake) },
    ...columns.map((column) => {
      const text = clipped(cellText(column, mistake.row), LONGEST_CELL);
      return column.kind === 'numbers'
        ? { text }
        : html`<bdi${text.length > 24 && html` class="prose"`}>${text}</bdi>`;
    }),
  ]);
  return table(headings, rows, 'roomy');
}
