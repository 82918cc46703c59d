import { DataError } from '../core/errors.js';
import { quote } from '../data/cells.js';
import { labelsOf } from '../data/columns.js';
import { type DateOrder, dateOf } from '../data/dates.js';
import { locate, type NumberColumn, type StringColumn, type Table } from '../data/table.js';

const DAY = 86_400_000;
export const PERIODS = { day: DAY, week: 7 * DAY, year: 365.2425 * DAY };

/** The column as milliseconds since 1970, and the order in which it writes day and month. */
export function timesOf(
  table: Table,
  column: NumberColumn | StringColumn,
  givenOrder: DateOrder | undefined,
): { times: Float64Array; order?: DateOrder } {
  if (column.kind === 'numbers' && column.origin === 'dates') return { times: column.values };
  const { name, codes, dictionary } = column.kind === 'strings' ? column : labelsOf(column);
  const refusal = (code: number, problem: string): DataError =>
    new DataError(`${quote(dictionary[code])} ${problem}.`, locate(table, name, codes.indexOf(code)));
  const order = givenOrder ?? provenOrder(dictionary);
  const parsed = dictionary.map((text) => dateOf(text, order));
  const stray = parsed.indexOf(undefined);
  if (stray >= 0 && !order && dateOf(dictionary[stray], 'day-first') !== undefined) {
    const remedy = `set the column's kind to "date-day-first" or "date-month-first"`;
    throw refusal(stray, `could have the day or the month first; ${remedy}`);
  }
  if (stray >= 0) {
    const remedy = `correct the cell, or set the column's kind to "category"`;
    throw refusal(stray, `is not a ${order ? `${order} ` : ''}date like the others; ${remedy}`);
  }
  return { times: Float64Array.from(codes, (code) => parsed[code] ?? Number.NaN), order };
}

/** The order shown by the first date that can be read only one way. */
export function provenOrder(texts: readonly string[]): DateOrder | undefined {
  for (const text of texts) {
    const parts = /^(\d\d?)[-/](\d\d?)[-/]/.exec(text);
    if (parts && +parts[1] > 12) return 'day-first';
    if (parts && +parts[2] > 12) return 'month-first';
  }
  return undefined;
}

/** The cycles that the times both vary within and mostly cover. */
export function fitPeriods(times: Float64Array, rows: Uint32Array): number[] {
  let first = Number.POSITIVE_INFINITY;
  let last = Number.NEGATIVE_INFINITY;
  const varying = new Set<number>();
  let reference = Number.NaN;
  for (const row of rows) {
    const time = times[row];
    if (Number.isNaN(time)) continue;
    if (Number.isNaN(reference)) reference = time;
    first = Math.min(first, time);
    last = Math.max(last, time);
    if ((time - reference) % PERIODS.day !== 0) varying.add(PERIODS.day);
    if ((time - reference) % PERIODS.week !== 0) varying.add(PERIODS.week);
  }
  return [...varying.add(PERIODS.year)].filter((period) => last - first >= period / 2).sort((a, b) => a - b);
}
