// The quick way through regular rows. A general parser makes a string of every cell, which costs more than all
// the rest of reading; here numbers are read where they lie. The first odd row is left to the general parser.

import type { DecimalMark } from './cells.js';
import type { ColumnGatherer } from './csv-column.js';
import type { Dialect } from './csv-dialect.js';

const NEWLINE = 10;
const RETURN = 13;
const SPACE = 32;
const PLUS = 43;
const MINUS = 45;
const ZERO = 48;
const LETTER_E = 101;
/** Whole numbers of this many digits, and the powers of ten up to the 22nd, are exact in float64. */
const EXACT_DIGITS = 15;
/** Enough for the longest numerals that programs write for a float64. */
const EXTRA_DIGITS = 8;
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/**
 * Adds the leading rows of `text` that have one line, one cell for each column and no quote inside a cell.
 * The columns must have room from `firstRow` on. A row that starts with `headerStart` counts as odd.
 */
export function addPlainRows(
  text: string,
  { delimiter, quoteChar }: Dialect,
  decimal: DecimalMark,
  headerStart: string | undefined,
  columns: readonly ColumnGatherer[],
  firstRow: number,
): { rows: number; end: number } {
  const separator = delimiter.charCodeAt(0);
  const quote = quoteChar.charCodeAt(0);
  const mark = decimal === delimiter ? -1 : decimal.charCodeAt(0);
  const last = columns.length - 1;
  let row = firstRow;
  let start = 0;
  lines: for (let lineEnd = text.indexOf('\n'); lineEnd >= 0; lineEnd = text.indexOf('\n', start)) {
    let at = start;
    let filled = false;
    for (let index = 0; index <= last; index++) {
      const column = columns[index];
      const closer = index < last ? separator : NEWLINE;
      const after = column.numbers ? scanNumber(text, at, mark, closer, column, row) : -1;
      if (after >= 0) {
        at = after;
        filled = true;
        continue;
      }
      const quoted = text.charCodeAt(at) === quote;
      let end = text.indexOf(quoted ? quoteChar : delimiter, quoted ? at + 1 : at);
      if (!quoted && index === last && (end < 0 || end > lineEnd)) end = lineEnd;
      if (end < 0 || end > lineEnd) break lines;
      const cell = text.slice(quoted ? at + 1 : at, end);
      if (quoted) end += text.charCodeAt(end + 1) === RETURN ? 2 : 1;
      if (text.charCodeAt(end) !== closer || (index === 0 && cell === headerStart)) break lines;
      filled ||= cell.trim() !== '';
      column.set(row, cell, decimal);
      at = end + 1;
    }
    if (!filled) break;
    row++;
    start = at;
  }
  return { rows: row - firstRow, end: start };
}

/**
 * Stores the numeral that runs from `start` to the character `closer`, and gives the position after that. Gives
 * -1 for anything that needs thought: other text, a leading zero, or a size past the exact powers of ten.
 */
function scanNumber(
  text: string,
  start: number,
  mark: number,
  closer: number,
  column: ColumnGatherer,
  row: number,
): number {
  let at = start;
  let code = text.charCodeAt(at);
  if (code === SPACE && closer !== SPACE) code = text.charCodeAt(++at);
  // Signs come at random, so arithmetic on them beats a branch.
  const negative = +(code === MINUS);
  at += negative;
  const first = at;
  let head = 0;
  for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at))
    head = head * 10 + (code - ZERO);
  const digits = at - first;
  if (digits === 0 || digits > EXACT_DIGITS || (digits > 1 && text.charCodeAt(first) === ZERO)) return -1;
  let power = 0;
  let tail = 0;
  let tailDigits = 0;
  if (code === mark && column.takesFractions) {
    const point = at;
    const headEnd = at + EXACT_DIGITS - digits;
    for (
      code = text.charCodeAt(++at);
      at <= headEnd && (code - ZERO) >>> 0 < 10;
      code = text.charCodeAt(++at)
    ) {
      head = head * 10 + (code - ZERO);
    }
    for (; (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) tail = (tail * 10 + (code - ZERO)) | 0;
    power = at - point - 1;
    tailDigits = Math.max(0, at - 1 - headEnd);
  }
  if ((code | 32) === LETTER_E && column.takesFractions) {
    const sign = text.charCodeAt(++at);
    if (sign === MINUS || sign === PLUS) at++;
    const from = at;
    let exponent = 0;
    for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
      exponent = exponent * 10 + (code - ZERO);
    }
    if (at === from) return -1;
    power += sign === MINUS ? exponent : -exponent;
  }
  if (code === RETURN) code = text.charCodeAt(++at);
  if (code !== closer || power < 0 || power >= POWERS_OF_TEN.length || tailDigits > EXTRA_DIGITS) return -1;
  const divisor = POWERS_OF_TEN[power];
  const size =
    tailDigits === 0 ? head / divisor : longQuotient(head, POWERS_OF_TEN[tailDigits], tail, divisor);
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
