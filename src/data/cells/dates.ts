// Calendar dates. `Date.parse` will not do: it follows the machine's zone, and finds a date in "Room 12".

import { isMissingMark } from './cells.js';
import { CLOCK, DAY, timeOfDay, withColons } from './durations.js';

export type DateOrder = 'day-first' | 'month-first';

/** A date and time as a cell states them. */
export interface Timestamp {
  /** Milliseconds since 1970, as if the stated time were UTC. */
  readonly local: number;
  /** How far that is ahead of UTC, in milliseconds: absent if the cell does not say, and NaN if it only names a zone. */
  readonly offset?: number;
}

/** Two-digit years end here unless their column says otherwise, as in POSIX. */
export const USUAL_LAST_YEAR = 2068;

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const OFFSET = String.raw`(Z|UTC|GMT)?(?:([+-]\d\d?):?(\d\d)?)?`;
const ZONE_NAME = String.raw`( ?[a-z]{2,5}| ?\([a-z ]+\)| ?\[?[a-z]+(?:/[\w+-]+)+\]?|\[UTC\])?`;
const TIME = new RegExp(`(?:T|,? +(?:at +)?|[:_])${CLOCK} ?${OFFSET}${ZONE_NAME}$`, 'i');
const YEAR_FIRST = /^(\d{4})(?:-(\d\d)|[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const NAMED_MONTH =
  /^(?:[a-z]{3,9},? )?(?:(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?,?[ /-]?|([a-z]{3,9})\.?[ /-](\d\d?)(?:st|nd|rd|th)?,?[ /-])(\d{4}|\d\d)$/i;
type Rewrite = string | ((whole: string, ...parts: string[]) => string);
/** Other spellings, which are rewritten in turn until one of those above is left. */
const REWRITES: readonly [RegExp, Rewrite][] = [
  [/\s{2,}|[^\S ]/g, ' '],
  // Basic ISO 8601.
  [/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3'],
  [/^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d(?:[.,]\d+)?)(?=$|[Z +-])/, '$1-$2-$3T$4:$5:$6'],
  [/^(\d{4})(\d\d)(\d\d)[T _]?(\d\d):?(\d\d)(?!\d)/, '$1-$2-$3T$4:$5'],
  // C's ctime; a web server's log; syslog, which has no year, so any leap year serves.
  [/^((?:[a-z]{3} )?[a-z]{3}) +(\d\d?) (\d\d?:.*) (\d{4})$/i, '$1 $2 $4 $3'],
  [/^\[(\d\d\/.*)\]$/, '$1'],
  [/^([a-z]{3}) +(\d\d?) (\d\d:\d\d:\d\d)$/i, '$1 $2 2000 $3'],
  // A month's name after the year, or with no day.
  [/^(\d{4})[ /-]([a-z]{3,9})[ /-](\d\d?)/i, '$3 $2 $1'],
  [/^([a-z]{3,9})\.?,?[ -](\d{4})$/i, '1 $1 $2'],
  [/^([a-z]{3})(?:-| ?['’])(\d\d)$/i, '1 $1 $2'],
  [/^(\d{4})[ -]([a-z]{3,9})$/i, '1 $2 $1'],
  [/^(\d\d?(?:st|nd|rd|th)) of /i, '$1 '],
  // A month, a quarter or a week stands for its first day.
  [/^((?:19|20)\d\d)[/M](\d\d?)$/, '$1-$2-1'],
  [/^(\d\d?)[/-]((?:19|20)\d\d)$/, '$2-$1-1'],
  [/^(Q[1-4])[ /-]?(\d{4})$/i, '$2$1'],
  [/^(\d{4})[ /-]?Q([1-4])$/i, (_, year, quarter) => `${year}-${3 * +quarter - 2}-1`],
  [/^(\d{4})-?W([0-4]\d|5[0-3])(?:-?([1-7]))?$/, (_, year, week, day = '1') => weekDate(+year, +week, +day)],
  // Other separators, as in Exif, file names and DB2, or with a space after each dot.
  [/^(\d{4})([:_])(\d\d)\2(\d\d)/, '$1-$3-$4'],
  [/^(\d{4}-\d\d-\d\d)[T _-](\d\d)([._-]?)(\d\d)\3(\d\d)/, '$1T$2:$4:$5'],
  [/^(\d{1,4})\. ?(\d\d?)\. ?(\d{1,4})\.?(?= |$)/, '$1.$2.$3'],
  // An hour alone, a zone with no time, the time first, and a time with no colon.
  [/^\d{4}-\d\d-\d\d[T ]\d\d$/, '$&:00'],
  [/^(\d{4}-\d\d-\d\d)Z$/, '$1T00:00Z'],
  [/^(\d\d?:[\d:]+(?: ?[ap]m)?),? (.+)$/i, '$2 $1'],
  [/^.*[ap]\.?m\b/i, withColons],
];
/** MySQL's missing date. */
const ZERO_DATE = /^0000-00-00(?:[ T]00:00:00)?$/;
const LONGEST_DATE = 90;

/**
 * A cell as milliseconds since 1970, by the date and time of day that it states, whatever its zone; NaN when it is
 * missing, and undefined when it is no date. Two-digit years fall in the century up to `lastYear`.
 */
export function dateOf(cell: unknown, order?: DateOrder, lastYear = USUAL_LAST_YEAR): number | undefined {
  return timestampOf(cell, order, lastYear)?.local;
}

/** The same, with the cell's zone. A `lastYear` of NaN refuses two-digit years. */
export function timestampOf(
  cell: unknown,
  order: DateOrder | undefined,
  lastYear: number,
): Timestamp | undefined {
  if (cell instanceof Date) return { local: cell.getTime() };
  if (cell === null || cell === undefined || Number.isNaN(cell)) return { local: Number.NaN };
  const text = typeof cell === 'string' || typeof cell === 'number' ? String(cell).trim() : undefined;
  if (text === undefined || text.length > LONGEST_DATE) return undefined;
  let [spelling, stamp] = [text, parseTimestamp(text, order, lastYear)];
  for (let at = 0; !stamp && at < REWRITES.length; at++) {
    const rewritten = spelling.replace(REWRITES[at][0], REWRITES[at][1] as string);
    if (rewritten !== spelling) [spelling, stamp] = [rewritten, parseTimestamp(rewritten, order, lastYear)];
  }
  return stamp ?? (isMissingMark(text) || ZERO_DATE.test(text) ? { local: Number.NaN } : undefined);
}

/** Whether text is a date, with the day and month in either order. */
export function isDate(text: string): boolean {
  return Number.isFinite(dateOf(text, 'day-first') ?? dateOf(text, 'month-first'));
}

/** The order shown by the first date that can be read only one way. */
export function provenOrder(texts: readonly string[]): DateOrder | undefined {
  for (const text of texts) {
    const parts = /(?:^| )(\d\d?)[-/](\d\d?)[-/]/.exec(text);
    if (parts && +parts[1] > 12) return 'day-first';
    if (parts && +parts[2] > 12) return 'month-first';
  }
  return undefined;
}

function parseTimestamp(text: string, order: DateOrder | undefined, lastYear: number): Timestamp | undefined {
  const time = TIME.exec(text);
  const day = parseDay(time ? text.slice(0, time.index) : text, order, lastYear);
  if (day === undefined) return undefined;
  if (!time) return { local: day };
  const [, hour, minute, second, half, utc, zoneHours, zoneMinutes = '0', zoneName] = time;
  const sinceMidnight = timeOfDay(hour, minute, second, half);
  if (sinceMidnight === undefined) return undefined;
  const local = day + sinceMidnight;
  if (zoneHours === undefined) return { local, offset: utc ? 0 : zoneName ? Number.NaN : undefined };
  return { local, offset: 60_000 * (+zoneHours * 60 + (zoneHours[0] === '-' ? -zoneMinutes : +zoneMinutes)) };
}

function parseDay(text: string, order: DateOrder | undefined, lastYear: number): number | undefined {
  const fullYear = (year: string): number =>
    year.length === 4 ? +year : lastYear - ((lastYear - +year + 100) % 100);
  let parts = YEAR_FIRST.exec(text);
  if (parts) return calendarDay(+parts[1], +(parts[2] ?? parts[3]), +(parts[4] ?? 1));
  parts = YEAR_LAST.exec(text);
  if (parts) {
    const [, first, separator, second, year] = parts;
    // Dots are day-first wherever they are used; with a short year, though, 1.2.10 is a version.
    const dotted = separator === '.';
    if (dotted && year.length === 2 && text.length < 8) return undefined;
    const dayFirst = calendarDay(fullYear(year), +second, +first);
    const monthFirst = calendarDay(fullYear(year), +first, +second);
    if (dotted || order === 'day-first') return dayFirst;
    if (order === 'month-first') return monthFirst;
    return +first > 12 || +second > 12 || +first === +second ? (dayFirst ?? monthFirst) : undefined;
  }
  parts = NAMED_MONTH.exec(text);
  if (!parts) return undefined;
  const name = (parts[2] ?? parts[3]).toLowerCase();
  const month = MONTHS.findIndex((known) => known.startsWith(name)) + 1;
  return calendarDay(fullYear(parts[5]), month, +(parts[1] ?? parts[4]));
}

/** An ISO 8601 week date as a calendar date. The first week is the one with 4 January. */
function weekDate(year: number, week: number, day: number): string {
  const fourth = new Date(calendarDay(year, 1, 4) as number);
  const days = 7 * (week - 1) + day - (fourth.getUTCDay() || 7);
  return new Date(fourth.getTime() + days * DAY).toISOString().slice(0, 10);
}

function calendarDay(year: number, month: number, day: number): number | undefined {
  // `Date.UTC` would take the years 0 to 99 for 1900 to 1999.
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : undefined;
}
