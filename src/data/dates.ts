import { isMissingMark } from './cells.js';

export type DateOrder = 'day-first' | 'month-first';

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const TIME =
  /(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])m)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})(?:-(\d\d)|[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const NAMED_MONTH =
  /^(?:[a-z]{3,9},? )?(?:(\d\d?)(?:st|nd|rd|th)?[ -]([a-z]{3,9})\.?|([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?),?[ -](\d{4}|\d\d)$/i;
const LONGEST_DATE = 60;

/**
 * A cell as milliseconds since 1970; NaN when it is missing, and undefined when it is no date. A time with no
 * zone counts as UTC. `Date.parse` will not do: it follows the machine's zone, and finds a date in "Room 12".
 */
export function dateOf(cell: unknown, order?: DateOrder): number | undefined {
  if (cell instanceof Date) return cell.getTime();
  if (cell === null || cell === undefined || Number.isNaN(cell)) return Number.NaN;
  if (typeof cell !== 'string' || cell.length > LONGEST_DATE) return undefined;
  const text = cell.trim();
  const time = TIME.exec(text);
  const day = parseDay(time ? text.slice(0, time.index) : text, order);
  if (day === undefined) return isMissingMark(text) ? Number.NaN : undefined;
  if (!time) return day;
  const [, hour, minute, second = '0', half, zoneHours = '0', zoneMinutes = '0'] = time;
  const hours = half ? (+hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hour;
  if (hours > 24 || +minute > 59) return undefined;
  const zone = +zoneHours * 60 + (zoneHours[0] === '-' ? -zoneMinutes : +zoneMinutes);
  return day + (hours * 60 + +minute - zone) * 60_000 + Math.round(+second.replace(',', '.') * 1000);
}

function parseDay(text: string, order: DateOrder | undefined): number | undefined {
  let parts = YEAR_FIRST.exec(text);
  if (parts) return calendarDay(parts[1], +(parts[2] ?? parts[3]), +(parts[4] ?? 1));
  parts = YEAR_LAST.exec(text);
  if (parts) {
    const [, first, separator, second, year] = parts;
    // Dots are day-first wherever they are used; with a short year, though, 1.2.10 is a version.
    const dotted = separator === '.';
    if (dotted && year.length === 2 && text.length < 8) return undefined;
    const dayFirst = calendarDay(year, +second, +first);
    const monthFirst = calendarDay(year, +first, +second);
    if (dotted || order === 'day-first') return dayFirst;
    if (order === 'month-first') return monthFirst;
    return +first > 12 || +second > 12 || +first === +second ? (dayFirst ?? monthFirst) : undefined;
  }
  parts = NAMED_MONTH.exec(text);
  if (!parts) return undefined;
  const name = (parts[2] ?? parts[3]).toLowerCase();
  return calendarDay(
    parts[5],
    MONTHS.findIndex((month) => month.startsWith(name)) + 1,
    +(parts[1] ?? parts[4]),
  );
}

function calendarDay(year: string, month: number, day: number): number | undefined {
  // Two digits mean 1969 to 2068, as in POSIX.
  const fullYear = year.length === 4 ? +year : +year + (+year < 69 ? 2000 : 1900);
  const time = Date.UTC(fullYear, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time < Date.UTC(fullYear, month));
  return exists ? time : undefined;
}

/** Whether text is a date, with the day and month in either order. */
export function isDate(text: string): boolean {
  return Number.isFinite(dateOf(text, 'day-first') ?? dateOf(text, 'month-first'));
}
