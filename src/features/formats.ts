// How a cell becomes one number. Inference, encoding and the JavaScript export all read cells through this table.

import { hashText } from '../core/random.js';
import { cleanLabel, type DecimalMark, numberOf } from '../data/cells/cells.js';
import { type DateOrder, dateOf, timestampOf, USUAL_LAST_YEAR } from '../data/cells/dates.js';
import { clockOf, durationOf } from '../data/cells/durations.js';
import { boundOf, quantityOf } from '../data/cells/quantities.js';

/** What each format learns from its column. It is stored with the model. */
interface Settings {
  number: object;
  /** `units` are those that can be converted, each with its size in the first. */
  quantity: { readonly units: readonly (readonly [string, number])[]; readonly decimal?: DecimalMark };
  /** In seconds. */
  duration: object;
  /** Without `lastYear`, two-digit years are refused. A `Date` states no local time, so `offset` is added to it. */
  date: { readonly lastYear?: number; readonly offset?: number };
  /** Dates in models of format version 1. */
  'utc-date': object;
  clock: object;
  /** A number of units of `milliseconds` since `origin`, such as a Unix time. */
  epoch: { readonly origin: number; readonly milliseconds: number };
}

export type FormatName = keyof Settings;
export type CellFormat<Name extends FormatName = FormatName> = {
  [Each in Name]: { readonly name: Each } & Settings[Each];
}[Name];

/** What the file or the column shows of how its cells are written. */
export interface Conventions {
  readonly decimal?: DecimalMark;
  readonly order?: DateOrder;
}

/** A number with a word, a bound or another unit, which is kept as a flag. A word alone has the value NaN. */
export interface Flagged {
  readonly value: number;
  readonly flag: string;
}

/** NaN is a missing cell, and undefined one that the format cannot read. */
export type Parsed = number | Flagged | undefined;

const YEAR_100 = Date.UTC(100, 0);
/** The furthest from 1970 that a `Date` can be. */
const LATEST_TIME = 8.64e15;
const LONGEST_WORD = 40;

const PARSERS: {
  [Name in FormatName]: (cell: unknown, format: CellFormat<Name>, conventions: Conventions) => Parsed;
} = {
  number: (cell, _, { decimal }) => numberOf(cell, decimal),
  quantity: (cell, format, { decimal }) => {
    const quantity = typeof cell === 'string' ? quantityOf(cell, format.decimal) : undefined;
    // A unit with no number is what a template makes of a missing one.
    if (!quantity && format.units.some(([name]) => name === cleanLabel(cell).toLowerCase()))
      return Number.NaN;
    if (!quantity?.unit) return numberOf(cell, decimal);
    const { value, unit } = quantity;
    const size = format.units.find(([name]) => name === unit)?.[1];
    return size === undefined ? { value, flag: unit } : value * size;
  },
  duration: durationOf,
  date: (cell, { lastYear = Number.NaN, offset = 0 }, { order }) =>
    cell instanceof Date ? cell.getTime() + offset : dateOf(cell, order, lastYear),
  'utc-date': (cell, _, { order }) => {
    const stamp = timestampOf(cell, order, USUAL_LAST_YEAR);
    if (!stamp || Number.isNaN(stamp.offset)) return undefined;
    const date = new Date(stamp.local);
    if (stamp.local < YEAR_100 && typeof cell === 'string') date.setUTCFullYear(date.getUTCFullYear() + 1900);
    return date.getTime() - (stamp.offset ?? 0);
  },
  clock: clockOf,
  epoch: (cell, { origin, milliseconds }, { decimal, order }) => {
    const count = numberOf(cell, decimal);
    if (count === undefined) return dateOf(cell, order);
    const time = origin + count * milliseconds;
    return Math.abs(time) > LATEST_TIME ? undefined : time;
  },
};

/** Reads a cell by its format, or else as a bound such as `<1` or a word such as `pending`. */
export function parseCell<Name extends FormatName>(
  cell: unknown,
  format: CellFormat<Name>,
  conventions: Conventions = {},
): Parsed {
  const parse = PARSERS[format.name];
  const parsed = parse(cell, format, conventions);
  if (parsed !== undefined || typeof cell !== 'string') return parsed;
  const bound = boundOf(cell);
  const limit = bound && parse(bound.limit, format, conventions);
  if (bound && typeof limit === 'number' && !Number.isNaN(limit)) return { value: limit, flag: bound.side };
  return isWord(cell) ? { value: Number.NaN, flag: cleanLabel(cell).toLowerCase() } : undefined;
}

/** The number in a parsed cell; NaN if it has none. */
export function valueIn(parsed: Parsed): number {
  return typeof parsed === 'number' ? parsed : (parsed?.value ?? Number.NaN);
}

/** The flag that is stored for a unit in few rows, which may be any word of a user's. */
export function hashedUnit(unit: string): string {
  return `rare unit ${hashText(unit) & 1023}`;
}

/** A cell with a digit in it is more likely a mistyped number than a remark. */
function isWord(text: string): boolean {
  return text.length <= LONGEST_WORD && !/\d/.test(text.replace(/^#DIV\/0!$/, ''));
}
