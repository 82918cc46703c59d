import { DataError } from '../core/errors.js';
import { numberOf } from '../data/cells/cells.js';
import { type DateOrder, dateOf, isDate, timestampOf, USUAL_LAST_YEAR } from '../data/cells/dates.js';
import { DAY } from '../data/cells/durations.js';
import type { CellFormat } from './formats.js';

export const PERIODS = { day: DAY, week: 7 * DAY, year: 365.2425 * DAY };

/** Two-digit years, with no full ones beside them, are taken in the century that puts their middle nearest this. */
const USUAL_YEAR = 1995;
/** With less of a cycle than this, its sine and cosine would learn the trend, and bend it back later. */
const LEAST_COVER = 0.9;
/** Spreadsheets' day numbers, and Unix times in seconds down to nanoseconds, by the least that is likely of each. */
const EPOCHS = [
  { least: 1e17, origin: 0, milliseconds: 1e-6 },
  { least: 1e14, origin: 0, milliseconds: 1e-3 },
  { least: 1e11, origin: 0, milliseconds: 1 },
  { least: 1e6, origin: 0, milliseconds: 1000 },
  { least: 1e4, origin: Date.UTC(1899, 11, 30), milliseconds: DAY },
];

/** The century of two-digit years, and the zone of `Date`s, as a column's distinct cells show them. */
export function fitDateFormat(texts: readonly string[], order: DateOrder | undefined): CellFormat<'date'> {
  const [full, short] = [new Set<number>(), new Set<number>()];
  const offsets = new Map<number, number>();
  for (const text of texts) {
    const stamp = timestampOf(text, order, Number.NaN);
    const time = stamp?.local ?? dateOf(text, order);
    const year = new Date(time ?? Number.NaN).getUTCFullYear();
    // The years 1 and 9999 stand for "never".
    if (year > 1 && year < 9999) (stamp ? full : short).add(year);
    if (stamp?.offset) offsets.set(stamp.offset, (offsets.get(stamp.offset) ?? 0) + 1);
  }
  const lastYear = lastYearOf([...full], [...short]);
  const [offset] = [...offsets].sort((a, b) => b[1] - a[1])[0] ?? [];
  return { name: 'date', ...(lastYear && { lastYear }), ...(offset && { offset }) };
}

/** The end of the hundred years around a column's own; none if its years span more. */
function lastYearOf(full: readonly number[], short: readonly number[]): number | undefined {
  const middle = full.length > 0 ? (Math.min(...full) + Math.max(...full)) / 2 : USUAL_YEAR;
  if (Math.max(...full) - Math.min(...full) >= 100) return undefined;
  if (short.length === 0) return full.length > 0 ? Math.floor(middle) + 50 : USUAL_LAST_YEAR;
  // The century turns in the longest run of years that no cell has.
  const years = [...new Set([...full, ...short].map((year) => year % 100))].sort((a, b) => a - b);
  const gaps = years.map((year, at) => (years[at + 1] ?? years[0] + 100) - year);
  const widest = Math.max(...gaps);
  const last = years[gaps.indexOf(widest)] + Math.floor(widest / 2);
  return last + 100 * Math.round((middle + 50 - last) / 100);
}

/** How numbers that are said to be dates count time. */
export function fitEpoch(cells: readonly string[], location: DataError['location']): CellFormat<'epoch'> {
  const sizes = cells.map((text) => Math.abs(numberOf(text, '.') as number)).filter(Number.isFinite);
  const typical = sizes.sort((a, b) => a - b)[sizes.length >> 1];
  const epoch = EPOCHS.find(({ least }) => typical >= least);
  if (epoch) return { name: 'epoch', origin: epoch.origin, milliseconds: epoch.milliseconds };
  const problem = `numbers such as ${typical} are no dates, Unix times or day numbers; set the column's kind to "number".`;
  throw new DataError(problem, location);
}

/** Whether a numeral is a date in basic ISO 8601, such as 20230223. */
export function isCompactDate(numeral: string): boolean {
  return /^(?:(?:19|20)\d{6}(?:\d{4}|\d{6})?|99991231)$/.test(numeral) && isDate(numeral);
}

/** The cycles that the times both vary within and cover. */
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
  // Dates without a time stand for whole days.
  const span = last - first + (varying.has(PERIODS.day) ? 0 : DAY);
  return [...varying.add(PERIODS.year)]
    .filter((period) => span >= LEAST_COVER * period)
    .sort((a, b) => a - b);
}
