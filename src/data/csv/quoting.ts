// A file may first show how it uses quote marks on any line, so that is judged again wherever rows go wrong.

import { isBlank } from './dialect.js';
import { type Dialect, type Quoting, type Row, splitRows } from './split.js';

/** Another quoting that suits `text` better than the one that gave `rows`, if there is one. */
export function betterQuoting(
  text: string,
  rows: readonly Row[],
  dialect: Dialect,
  width: number,
  final: boolean,
): Quoting | undefined {
  if (dialect.quoting !== 'doubled') return undefined;
  const faults = (some: readonly Row[]): number =>
    some.filter(
      ({ cells, badQuote }) => badQuote !== undefined || (cells.length !== width && !isBlank(cells)),
    ).length;
  const own = faults(rows);
  if (own > 0 && text.includes('\\"')) {
    if (faults(splitRows(text, { ...dialect, quoting: 'backslash' }, final)) < own) return 'backslash';
  }
  // The TSV standard has no quoting, so there a quote mark that swallows whole rows is just text.
  if (dialect.delimiter !== '\t') return undefined;
  const open = { start: rows.at(-1)?.end ?? 0, end: text.lastIndexOf(dialect.newline) };
  const swallows = ({ badQuote, ...span }: Omit<Row, 'cells'>): boolean =>
    rowsInside(text, span, dialect, width) > (badQuote === undefined ? 1 : 0);
  return [...rows, open].some(swallows) ? 'none' : undefined;
}

/** The number of lines in a span of text, if each has a whole row's delimiters; otherwise 0. */
export function rowsInside(
  text: string,
  { start, end }: Pick<Row, 'start' | 'end'>,
  { delimiter, newline }: Dialect,
  width: number,
): number {
  const span = text.slice(start, end);
  if (width < 2 || !span.includes('"')) return 0;
  const lines = span.split(newline).filter((line) => line.trim() !== '');
  return lines.every((line) => line.split(delimiter).length === width) ? lines.length : 0;
}
