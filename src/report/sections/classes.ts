import { clipped, counted, grouped, percent } from '../../core/format.js';
import { confusionsOf } from '../../inspection/summary.js';
import type { ClassificationEvaluation, ClassScore, MultilabelEvaluation } from '../../metrics/evaluation.js';
import { html, type Markup } from '../markup.js';
import { type Cell, card, name, row, type Section, table, wrappingName } from '../parts.js';

/** Past this many classes, the matrix's cells are too small for their counts. */
const MOST_COUNTED = 26;
const MOST_MARKS = 4000;
const MOST_LISTED = 500;
const MOST_CONFUSIONS = 12;
/** A handful of mistakes should not look like many. */
const FEWEST_FOR_DEEP = 8;
/** Longer names head their columns sideways. */
const UPRIGHT_NAME = 3;

export function classesSection(evaluation: ClassificationEvaluation | MultilabelEvaluation): Section {
  const { classes } = evaluation;
  const reading = (noun: string): string =>
    `Precision is how often a predicted ${noun} is right, recall is how often a true one is found, and F1 joins the two.`;
  if (evaluation.task === 'multilabel')
    return {
      name: 'Labels',
      title: 'Label by label',
      lead: `Each label is scored separately. ${reading('label')}`,
      body: scoresCard(classes, 'label'),
    };
  const scores = scoresCard(classes, 'class');
  const isCounted = classes.length <= MOST_COUNTED;
  const matrix = card(
    'Confusion matrix',
    isCounted ? countedMatrix(evaluation) : denseMatrix(evaluation),
    'true class by row, prediction by column',
  );
  return {
    name: 'Classes',
    title: 'Class by class',
    lead: `Blue counts the rows that the model got right, and orange those it took for another class. ${reading('class')}`,
    body:
      classes.length <= 12
        ? row(matrix, scores)
        : isCounted
          ? [matrix, row(confusionsCard(evaluation), scores)]
          : [row(matrix, confusionsCard(evaluation)), scores],
  };
}

function scoresCard(classes: readonly ClassScore[], noun: string): Markup {
  const isLong = classes.length > 12;
  const shown = isLong
    ? classes
        .toSorted((a, b) => Number(b.support > 0) - Number(a.support > 0) || a.f1 - b.f1)
        .slice(0, MOST_LISTED)
    : classes;
  const share = (value: number): Cell => ({ text: percent(value, 1), value });
  const rows = shown.map(({ label, support, precision, recall, f1 }) => [
    wrappingName(label),
    { text: grouped(support), value: support },
    share(precision),
    share(recall),
    { ...share(f1), share: f1 },
  ]);
  const aside =
    shown.length < classes.length
      ? `the weakest ${shown.length} of ${grouped(classes.length)}`
      : isLong
        ? 'weakest first'
        : undefined;
  return card(
    `Metrics by ${noun}`,
    table([noun, 'rows', 'precision', 'recall', 'F1'], rows, 'sortable'),
    aside,
  );
}

/** Mistakes are shaded against the largest of them, since beside the diagonal those of a good model would vanish. */
function shader({
  classes,
  confusion,
}: ClassificationEvaluation): (actual: number, predicted: number) => number {
  const worst = Math.max(FEWEST_FOR_DEEP, confusionsOf(confusion)[0]?.count ?? 0);
  return (actual, predicted) => {
    const count = confusion[actual][predicted];
    const share = count / classes[actual].support;
    return actual === predicted ? share : Math.max(share, (0.6 * count) / worst);
  };
}

function countedMatrix(evaluation: ClassificationEvaluation): Markup {
  const { classes, confusion } = evaluation;
  const shade = shader(evaluation);
  const rows = confusion.map((counts, actual) => {
    const cells = counts.map((count, predicted) => {
      if (count === 0) return html`<td></td>`;
      const depth = shade(actual, predicted);
      return html`<td class="${actual === predicted ? 'right' : 'wrong'}${depth > 0.65 && ' deep'}" style="--depth:${depth.toFixed(2)}">${grouped(count)}</td>`;
    });
    return html`<tr><th scope="row">${name(classes[actual].label)}</th>${cells}</tr>`;
  });
  const isSideways = classes.some(
    ({ label }) => String(label).length > Math.max(UPRIGHT_NAME, 30 / classes.length),
  );
  const heads = classes.map(({ label }) => html`<th scope="col">${name(label)}</th>`);
  return html`<div class="scroll" tabindex="0"><table class="matrix${isSideways && ' sideways'}" style="--size:${classes.length}">
    <thead><tr><td></td>${heads}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** A mark for each filled cell. The page's script names the one under the pointer. */
function denseMatrix(evaluation: ClassificationEvaluation): Markup {
  const { classes, confusion } = evaluation;
  const shade = shader(evaluation);
  const diagonal = confusion
    .map((counts, at) => ({ count: counts[at], actual: at, predicted: at }))
    .filter(({ count }) => count > 0);
  const marks = [...confusionsOf(confusion).slice(0, MOST_MARKS), ...diagonal].map(
    ({ count, actual, predicted }) => {
      const opacity = (0.25 + 0.75 * shade(actual, predicted)).toFixed(2);
      return html`<rect width="1" height="1" x="${predicted}" y="${actual}" opacity="${opacity}" data-rows="${count}"${actual === predicted && html` class="right"`}/>`;
    },
  );
  const names = JSON.stringify(classes.map(({ label }) => clipped(String(label), 60)));
  return html`<svg class="marks" role="img" aria-label="The confusion matrix of ${counted(classes.length, 'class', 'classes')}" viewBox="0 0 ${classes.length} ${classes.length}" data-names="${names}">${marks}</svg>
    <p class="readout">Point at a mark to see its classes.</p>`;
}

function confusionsCard({ classes, confusion }: ClassificationEvaluation): Markup | undefined {
  const all = confusionsOf(confusion);
  if (all.length === 0) return undefined;
  const rows = all
    .slice(0, MOST_CONFUSIONS)
    .map(({ count, actual, predicted }) => [
      wrappingName(classes[actual].label),
      wrappingName(classes[predicted].label),
      { text: grouped(count) },
    ]);
  return card('Commonest confusions', table(['true', 'predicted', 'rows'], rows));
}
