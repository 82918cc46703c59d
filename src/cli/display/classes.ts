import { grouped, percent, printable } from '../../core/format.js';
import { confusionsOf } from '../../inspection/summary.js';
import type { ClassScore } from '../../metrics/evaluation.js';
import type { Screen } from './screen.js';
import { padEnd, shorten, table, widest, widthOf, wrap } from './text.js';

/** With more classes than this, only the weakest are listed. */
const MOST_LISTED = 26;
const WEAKEST = 12;
const MOST_CONFUSIONS = 12;
const SCORE_HEADINGS = ['rows', 'precision', 'recall', 'F1'];

type Confusion = readonly (readonly number[])[];

/** Precision, recall and F1 by class. */
export function classTable(
  screen: Screen,
  classes: readonly ClassScore[],
  noun: 'class' | 'label',
  all = false,
): string[] {
  const cut = !all && classes.length > MOST_LISTED;
  const shown = cut
    ? classes
        .filter(({ support }) => support > 0)
        .sort((a, b) => a.f1 - b.f1)
        .slice(0, WEAKEST)
    : classes;
  // A narrow window keeps the names, the counts and F1.
  const kept = (cells: string[]): string[] => (screen.width < 50 ? [cells[0], cells[3]] : cells);
  const scores = [
    kept(SCORE_HEADINGS).map((heading) => screen.dim(heading)),
    ...shown.map(({ support, precision, recall, f1 }) =>
      kept([grouped(support), ...[precision, recall, f1].map((share) => percent(share, 1))]),
    ),
  ];
  const room = screen.width - widest(table(scores, 0)) - 2;
  const names = ['', ...shown.map(({ label }) => shorten(printable(label), room))];
  const title = cut
    ? heading(
        screen,
        `The ${shown.length} weakest of ${grouped(classes.length)} ${noun === 'class' ? 'classes' : 'labels'}`,
        '--all-classes lists every one',
      )
    : [screen.bold(`By ${noun}`)];
  return [...title, ...table(scores.map((cells, row) => [names[row], ...cells]))];
}

/** The whole matrix where it fits; otherwise its largest cells off the diagonal, which are what a reader looks for. */
export function confusionMatrix(
  screen: Screen,
  classes: readonly ClassScore[],
  confusion: Confusion,
): string[] {
  const names = classes.map(({ label }) => printable(label));
  const grid = 2 * names.length < screen.width ? confusionGrid(screen, names, confusion) : undefined;
  return grid ?? commonestMistakes(screen, names, confusion);
}

function confusionGrid(screen: Screen, names: readonly string[], confusion: Confusion): string[] | undefined {
  const digits = widest(confusion.flat().map(String));
  const fits = (cell: number, margin: number): boolean =>
    2 + margin + names.length * (cell + 1) <= screen.width;
  // Names too long to head the columns give way to numbers, which the rows explain.
  const numbered = !fits(Math.max(digits, widest(names)) + 1, widest(names));
  const headings = numbered && widest(names) > digits ? names.map((_, at) => String(at + 1)) : names;
  const keys =
    headings === names ? names.map(() => '') : headings.map((key) => `${key.padStart(widest(headings))} `);
  const least = Math.max(digits, widest(headings));
  if (!fits(least, keys[0].length + Math.min(widest(names), 10))) return undefined;
  const cell = fits(least + 1, keys[0].length + widest(names)) ? least + 2 : least + 1;
  const margin = Math.min(keys[0].length + widest(names), screen.width - 2 - names.length * cell);
  const right = (text: string): string => ' '.repeat(cell - widthOf(text)) + text;
  const rows = confusion.map((counts, actual) => {
    const cells = counts.map((count, predicted) =>
      count === 0
        ? screen.dim(right('·'))
        : screen.paint(actual === predicted ? 'green' : 'red', right(String(count))),
    );
    const name = screen.dim(keys[actual]) + shorten(names[actual], margin - keys[actual].length);
    return `  ${padEnd(name, margin)}${cells.join('')}`;
  });
  return [
    ...heading(screen, 'Confusion', 'a row for each true class, a column for each prediction'),
    ' '.repeat(2 + margin) + screen.dim(headings.map(right).join('')),
    ...rows,
  ];
}

function commonestMistakes(screen: Screen, names: readonly string[], confusion: Confusion): string[] {
  const mistakes = confusionsOf(confusion);
  if (mistakes.length === 0) return [];
  const shown = mistakes.slice(0, MOST_CONFUSIONS);
  const total = (some: typeof mistakes): string => grouped(some.reduce((sum, { count }) => sum + count, 0));
  const room = (screen.width - 6 - Math.max(4, grouped(shown[0].count).length)) >> 1;
  const rows = shown.map(({ count, actual, predicted }) => [
    shorten(names[actual], room),
    shorten(names[predicted], room),
    screen.paint('red', grouped(count)),
  ]);
  return [
    ...heading(screen, 'Commonest confusions', `${total(shown)} of the ${total(mistakes)} mistakes`),
    ...table([['true', 'predicted', 'rows'].map((title) => screen.dim(title)), ...rows], 2),
  ];
}

export function heading(screen: Screen, title: string, aside: string): string[] {
  const words = (text: string, style: 'bold' | 'dim'): string[] =>
    text.split(' ').map((word) => screen.paint(style, word));
  return wrap([...words(title, 'bold'), ...words(`(${aside})`, 'dim')], screen.width, '  ');
}
