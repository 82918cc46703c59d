import { grouped, printable } from '../../core/format.js';
import type { Column } from '../../data/table.js';
import { type Mistake, sizeOf } from '../../inspection/mistakes.js';
import { cellText } from '../../inspection/rows.js';
import type { Screen } from './screen.js';
import { shorten, wrap } from './text.js';

const MOST_LINES = 2;
const MOST_COLUMNS = 40;

/** For each mistake, a line on what went wrong, and beneath it the row's cells. */
export function mistakeLines(
  screen: Screen,
  mistakes: readonly Mistake[],
  columns: readonly Column[],
): string[] {
  const room = screen.width - 4;
  const short = (text: string): string => shorten(printable(text.slice(0, 1000)), room - 1);
  return mistakes.flatMap((mistake) => {
    const { row, actual, predicted, target, error } = mistake;
    const result = [
      `  row ${grouped(row + 1)}:`,
      ...(target === undefined ? [] : [short(target)]),
      screen.dim('true'),
      `${screen.bold(short(actual))},`,
      screen.dim('predicted'),
      screen.paint('red', short(predicted)),
      screen.dim(`(${sizeOf(mistake)}${error === undefined ? ' sure' : ''})`),
    ];
    const cells =
      columns.length === 1
        ? printable(cellText(columns[0], row).slice(0, 1000)).split(' ').map(short)
        : columns
            .slice(0, MOST_COLUMNS)
            .map((column) => `${short(`${column.name}=${cellText(column, row)}`)} `);
    const lines = wrap(cells, room - 1).map((line) => line.trimEnd());
    const isCut = lines.length > MOST_LINES || columns.length > MOST_COLUMNS;
    const shown = lines
      .slice(0, MOST_LINES)
      .map((line, at, kept) => `    ${screen.dim(isCut && at === kept.length - 1 ? `${line}…` : line)}`);
    return [...wrap(result, screen.width, '    '), ...shown];
  });
}
