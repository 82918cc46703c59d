// Times of day, and lengths of time.

import { numberOf } from './cells.js';

export const DAY = 86_400_000;

/** Captures the arguments of `timeOfDay`. */
export const CLOCK = String.raw`(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?(?:([ap])\.?m\.?)?`;
const CLOCK_CELL = new RegExp(String.raw`^T?${CLOCK}(?: ?(?:Z|[a-z]{3,4}|[+-]\d\d(?::?\d\d)?))?$`, 'i');
/** `5 PM` and `5.30 pm`. */
const LOOSE_CLOCK = /(?<![\d:.])(\d\d?)(?:\.(\d\d)(?:\.(\d\d(?:\.\d+)?))?)?\s?(?=[ap]\.?m\b)/i;

const SPELLINGS: readonly [seconds: number, names: string][] = [
  [1e-9, 'ns nanosecond'],
  [1e-6, 'us µs μs microsecond'],
  [0.001, 'ms msec millisecond'],
  [1, 's sec second'],
  [60, 'm min minute'],
  [3600, 'h hr hour'],
  [86_400, 'd day'],
  [604_800, 'w wk week'],
  [2_629_746, 'mo mon month'],
  [31_556_952, 'y yr year'],
];
/** The seconds in each unit of time, under each of its names. */
export const SECONDS: ReadonlyMap<string, number> = new Map(
  SPELLINGS.flatMap(([seconds, names]) =>
    names
      .split(' ')
      .flatMap((name) =>
        [name, ...(name.length > 1 ? [`${name}s`] : [])].map((each) => [each, seconds] as const),
      ),
  ),
);

const AMOUNT = /^(-?\d+(?:\.\d+)?) ?([a-zµμ]+)\.?(?:,? and |,? ?)/;
const STOPWATCH = /^([+-]?)(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$/;
const ISO_DURATION = /^p(?=t?\d)([\d.ymwd]*)(?:t([\d.hms]+))?$/;
/** .NET and Slurm put the days first, with no unit. */
const LEADING_DAYS = /^(\d+)[.-](?=\d\d:\d\d:\d\d)/;
const BARE_MINUTES = /^\d+ ?h ?[0-5]\d$/;
const LONGEST = 60;

/** Milliseconds since midnight, from the parts that `CLOCK` captures. */
export function timeOfDay(hour: string, minute: string, second = '0', half?: string): number | undefined {
  const hours = half ? (+hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hour;
  if (hours > 24 || +minute > 59) return undefined;
  return (hours * 60 + +minute) * 60_000 + Math.round(+second.replace(',', '.') * 1000);
}

/** Rewrites a time before AM or PM as `CLOCK` expects it. */
export function withColons(text: string): string {
  return text.replace(LOOSE_CLOCK, (_, hour, minute = '00', second = '00') => `${hour}:${minute}:${second} `);
}

/** A cell such as `17:03` or `5 PM` as milliseconds since midnight; NaN when it is missing, and otherwise undefined. */
export function clockOf(cell: unknown): number | undefined {
  if (cell instanceof Date) return ((cell.getTime() % DAY) + DAY) % DAY;
  const text = typeof cell === 'string' ? cell.trim() : '';
  const parts = CLOCK_CELL.exec(withColons(text));
  if (parts) return timeOfDay(parts[1], parts[2], parts[3], parts[4]);
  return Number.isNaN(numberOf(cell)) ? Number.NaN : undefined;
}

/**
 * A cell such as `1:02:03`, `59:30`, `1h 30m`, `2 days 03:00:00` or `PT5M` in seconds, as is a bare number; NaN when
 * it is missing, and otherwise undefined.
 */
export function durationOf(cell: unknown): number | undefined {
  const bare = numberOf(cell);
  if (bare !== undefined || typeof cell !== 'string' || cell.length > LONGEST) return bare;
  const text = cell.trim().toLowerCase().replace(LEADING_DAYS, '$1d ').replace(BARE_MINUTES, '$&m');
  // In "-1h 30m" the sign is the whole's. In Python's "-1 day, 23:00:00" it is the days' alone.
  const sign = text.startsWith('-') && !text.includes(':') ? -1 : 1;
  let rest = (sign < 0 ? text.slice(1) : text).replace(
    ISO_DURATION,
    (_, date: string, time = '') => date.replace('m', 'mo') + time,
  );
  let seconds = 0;
  for (let amount = AMOUNT.exec(rest); amount; amount = AMOUNT.exec(rest)) {
    seconds += +amount[1] * (SECONDS.get(amount[2]) ?? Number.NaN);
    rest = rest.slice(amount[0].length);
  }
  if (rest !== '') {
    const [, minus, hours = '0', minutes, last = ''] = STOPWATCH.exec(rest) ?? [];
    seconds += (minus === '-' ? -1 : 1) * (+hours * 3600 + +minutes * 60 + +last.replace(',', '.'));
  }
  return Number.isFinite(seconds) ? sign * seconds : undefined;
}
