// The quick way through regular rows. A general parser makes a string of every cell, which costs more than all
// the rest of reading; here numbers are read where they lie. The first odd row is left to the general parser.

import { viewOf } from '../byte-reader.js';
import type { DecimalMark } from '../cells/cells.js';
import type { ColumnGatherer } from './column.js';
import type { Dialect } from './split.js';

const NEWLINE = 10;
const RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const PLUS = 43;
const MINUS = 45;
const ZERO = 48;
const BACKSLASH = 92;
const LETTER_E = 101;
const BYTE_ORDER_MARK = 0xfeff;
/** Digits are read four at a time, so this many bytes must follow a block. */
export const SPARE_BYTES = 4;
/** Below this, four more digits keep a whole number exact. */
const ROOM_FOR_FOUR = 1e11;
/** Whole numbers of this many digits, and the powers of ten up to the 22nd, are exact in float64. */
const EXACT_DIGITS = 15;
/** Enough for the longest numerals that programs write for a float64. */
const EXTRA_DIGITS = 9;
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Whether cells and rows each end in one byte, as the scanner needs. */
export function isPlain({ delimiter, newline, aligned }: Dialect): boolean {
  return newline === '\n' && /^[\t -~]$/.test(delimiter) && !aligned;
}

/** Whole lines of UTF-8, and how far they have been read. */
export interface Block {
  readonly bytes: Uint8Array;
  readonly end: number;
  /** The same lines decoded, which a block of numbers alone never needs. */
  text(): string;
  at: number;
  /** By how much `at` exceeds the same position in the text. */
  extraBytes: number;
  /** How many empty lines have been passed over. */
  emptyLines: number;
}

/**
 * Adds up to `most` of the block's next rows, as long as they have one line, one cell for each column and no
 * quote inside a cell, and gives their number. A row that starts with one of `oddStarts` counts as odd.
 */
export function addPlainRows(
  block: Block,
  { delimiter, quoting }: Dialect,
  decimal: DecimalMark,
  oddStarts: ReadonlySet<string>,
  columns: readonly ColumnGatherer[],
  firstRow: number,
  most: number,
): number {
  const { bytes, end } = block;
  const view = viewOf(bytes);
  const separator = delimiter.charCodeAt(0);
  const quote = quoting === 'none' ? -1 : QUOTE;
  const mark = decimal === delimiter ? -1 : decimal.charCodeAt(0);
  const last = columns.length - 1;
  let { at, extraBytes } = block;
  let text: string | undefined;
  let row = firstRow;
  lines: for (; row < firstRow + most && at < end; row++) {
    while (last > 0 && at < end && bytes[bytes[at] === RETURN ? at + 1 : at] === NEWLINE) {
      at += bytes[at] === RETURN ? 2 : 1;
      block.at = at;
      block.emptyLines++;
    }
    if (at === end) break;
    let filled = false;
    for (let index = 0; index <= last; index++) {
      const column = columns[index];
      const closer = index < last ? separator : NEWLINE;
      const after = column.numbers ? scanNumber(bytes, view, at, mark, closer, column, row) : -1;
      if (after >= 0) {
        at = after;
        filled = true;
        continue;
      }
      const quoted = bytes[at] === quote;
      const stop = quoted ? quote : separator;
      if (quoted) at++;
      const from = at - extraBytes;
      let byte = bytes[at];
      for (; byte !== stop && byte !== NEWLINE && byte !== 0; byte = bytes[++at]) {
        // Later bytes of a character add nothing to the text, and a first of four adds two code units.
        if (byte >= 0x80) extraBytes += byte < 0xc0 ? 1 : byte >= 0xf0 ? -1 : 0;
      }
      text ??= block.text();
      const cell = text.slice(from, at - extraBytes);
      if (quoted) {
        if (byte !== quote || bytes[at - 1] === BACKSLASH) break lines;
        at += bytes[at + 1] === RETURN ? 2 : 1;
      }
      if (bytes[at] !== closer) break lines;
      if (index === 0 && (oddStarts.has(cell) || cell.charCodeAt(0) === BYTE_ORDER_MARK)) break lines;
      filled ||= cell.trim() !== '';
      column.set(row, cell, decimal);
      at++;
    }
    if (!filled) break;
    block.at = at;
    block.extraBytes = extraBytes;
  }
  return row - firstRow;
}

/**
 * Stores the numeral that runs from `start` to the character `closer`, and gives the position after that. Gives
 * -1 for anything that needs thought: other text, a leading zero, or a size past the exact powers of ten.
 */
function scanNumber(
  bytes: Uint8Array,
  view: DataView,
  start: number,
  mark: number,
  closer: number,
  column: ColumnGatherer,
  row: number,
): number {
  let at = start;
  let code = bytes[at];
  if (code === SPACE && closer !== SPACE) code = bytes[++at];
  // Signs come at random, so arithmetic on them beats a branch.
  const negative = +(code === MINUS);
  at += negative;
  const first = at;
  let head = 0;
  for (code = bytes[at]; (code - ZERO) >>> 0 < 10; code = bytes[++at]) head = head * 10 + (code - ZERO);
  const digits = at - first;
  if (digits === 0 || digits > EXACT_DIGITS || (digits > 1 && bytes[first] === ZERO)) return -1;
  let power = 0;
  let tail = 0;
  let tailDigits = 0;
  if (code === mark && column.takesFractions) {
    const point = ++at;
    for (; head < ROOM_FOR_FOUR; at += 4) {
      const word = view.getInt32(at, true);
      // Either sum sets the top bit of a byte that is no digit.
      if (((word - 0x30303030) | (word + 0x46464646)) & 0x80808080) break;
      // One product joins the digits in pairs, and the next joins the pairs.
      const pairs = (Math.imul(word & 0x0f0f0f0f, 10 * 256 + 1) >>> 8) & 0x00ff00ff;
      head = head * 10_000 + (Math.imul(pairs, 100 * 65_536 + 1) >>> 16);
    }
    const headEnd = at;
    for (code = bytes[at]; (code - ZERO) >>> 0 < 10; code = bytes[++at])
      tail = (tail * 10 + (code - ZERO)) | 0;
    power = at - point;
    tailDigits = at - headEnd;
  }
  if ((code | 32) === LETTER_E && column.takesFractions) {
    const sign = bytes[++at];
    if (sign === MINUS || sign === PLUS) at++;
    const from = at;
    let exponent = 0;
    for (code = bytes[at]; (code - ZERO) >>> 0 < 10; code = bytes[++at]) {
      exponent = exponent * 10 + (code - ZERO);
    }
    if (at === from) return -1;
    power += sign === MINUS ? exponent : -exponent;
  }
  if (code === RETURN) code = bytes[++at];
  if (code !== closer || power < 0 || power >= POWERS_OF_TEN.length || tailDigits > EXTRA_DIGITS) return -1;
  const divisor = POWERS_OF_TEN[power];
  const shift = POWERS_OF_TEN[tailDigits];
  const size =
    head < ROOM_FOR_FOUR ? (head * shift + tail) / divisor : longQuotient(head, shift, tail, divisor);
  (column.numbers as Float64Array)[row] = size * (1 - 2 * negative);
  return at + 1;
}

/** `(head * shift + tail) / divisor`, worked to twice float64's precision and rounded once. */
function longQuotient(head: number, shift: number, tail: number, divisor: number): number {
  const product = head * shift;
  const quotient = product / divisor;
  const back = quotient * divisor;
  const remainder =
    product - back - roundingOf(quotient, divisor, back) + (roundingOf(head, shift, product) + tail);
  return quotient + remainder / divisor;
}

/** What `product` lost of `a * b`, by Dekker's split of each into halves that multiply exactly. */
function roundingOf(a: number, b: number, product: number): number {
  const aHigh = a * 134217729 - (a * 134217729 - a);
  const bHigh = b * 134217729 - (b * 134217729 - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}
