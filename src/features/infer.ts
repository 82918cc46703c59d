// What a column holds, judged from its training rows.

import { arrayOf, booleanOf, isCode, isMissingMark, numberOf } from '../data/cells.js';
import { isDate } from '../data/dates.js';
import type { Column, StringColumn } from '../data/table.js';
import type { Feature } from './spec.js';

/** A key names its row. It would let a model learn the order of a sorted file, and nothing that lasts. */
export type InferredKind = Feature['kind'] | 'row-number' | 'key';

/** With fewer rows than this, values are distinct by chance. */
const FEWEST_ROWS_FOR_KEY = 8;
/** The kind is judged on at most this many distinct values, evenly spaced. */
const SAMPLE = 2000;
const KEY_NAME =
  /(?:^|[^a-z])(?:id|uuid|guid|key|idx|row|rowid|serial)$|^(?:|#|no\.?|nr\.?|index|unnamed.*)$|.[ _](?:no|nr|num|number|code)\.?$/i;
const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

export function inferKind(column: Column, rows: Uint32Array): InferredKind {
  if (column.kind === 'vectors') return 'vector';
  if (column.kind === 'strings') return inferFromText(column, rows);
  return column.origin === 'dates' ? 'date' : inferFromNumbers(column.name, column.values, rows);
}

/** How many of `rows` hold each entry of the dictionary. */
export function countCodes({ codes, dictionary }: StringColumn, rows: Uint32Array): Uint32Array {
  const counts = new Uint32Array(dictionary.length);
  for (let at = 0; at < rows.length; at++) if (codes[rows[at]] >= 0) counts[codes[rows[at]]]++;
  return counts;
}

/** Distinct whole numbers are a key if they count the rows or are named like one. Measurements stay. */
function inferFromNumbers(name: string, values: Float64Array, rows: Uint32Array): InferredKind {
  const namedLikeKey = KEY_NAME.test(name) || /[a-z](?:Id|ID|Key|No)$/.test(name);
  if (rows.length < (namedLikeKey ? 3 : FEWEST_ROWS_FOR_KEY)) return 'number';
  let least = Number.POSITIVE_INFINITY;
  let most = Number.NEGATIVE_INFINITY;
  const early = new Set<number>();
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (!Number.isInteger(value) || (at < SAMPLE && early.add(value).size <= at)) return 'number';
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  // Measurements this crowded would have ties; a count with some rows removed has none.
  const countsRows = most - least < values.length * (rows.length < 20 ? 1 : 1.5);
  if (!countsRows && !namedLikeKey) return 'number';
  const sorted = Float64Array.from(rows, (row) => values[row]).sort();
  if (sorted.some((value, at) => value === sorted[at - 1])) return 'number';
  return countsRows ? 'row-number' : 'key';
}

function inferFromText(column: StringColumn, rows: Uint32Array): InferredKind {
  const { name, codes, dictionary, decimal, origin } = column;
  const counts = countCodes(column, rows);
  const seen = Array.from(counts.keys()).filter((code) => counts[code] > 0);
  const step = Math.ceil(seen.length / SAMPLE);
  const sample = seen.filter((code, at) => at % step === 0 && !isMissingMark(dictionary[code]));
  const cellsAmong = (some: number[]): number => some.reduce((sum, code) => sum + counts[code], 0);
  const all = (test: (text: string) => boolean): boolean => sample.every((code) => test(dictionary[code]));
  /** A few strays among many numbers or dates are mistakes to report, not a sign of categories. */
  const nearlyAll = (test: (text: string) => boolean): boolean => {
    const strays = sample.filter((code) => !test(dictionary[code]));
    const fitting = sample.length - strays.length;
    if (strays.length === 0 || (fitting > 30 && strays.length <= 3)) return true;
    const typos = strays.every((code) => counts[code] <= 2);
    const few = cellsAmong(strays) <= Math.max(1, 0.05 * cellsAmong(sample)) || fitting >= 5 * strays.length;
    return typos && few && fitting >= 2;
  };
  if (sample.length === 0) return 'category';

  const isNumbers = (text: string): boolean => {
    const items = arrayOf(text);
    return items !== undefined && typeof items[0] === 'number';
  };
  if (all(isNumbers)) return 'vector';
  if (origin === 'lists') return 'text';
  if (all((text) => !isCode(text)) && nearlyAll((text) => numberOf(text, decimal ?? '.') !== undefined)) {
    const numbers = dictionary.map((text) => numberOf(text, decimal ?? '.') ?? Number.NaN);
    return inferFromNumbers(
      name,
      Float64Array.from(codes, (code) => numbers[code]),
      rows,
    );
  }
  // Beside yes and no, a word such as "none" is a third answer.
  const isBoolean = (text: string): boolean => booleanOf(text) !== undefined && !/^n(?:one|il)$/i.test(text);
  if (seen.every((code) => isBoolean(dictionary[code]))) return 'boolean';
  if (nearlyAll(isDate)) return 'date';

  const cells = cellsAmong(seen);
  const words = sample.reduce((sum, code) => sum + countWords(dictionary[code]), 0) / sample.length;
  // The more distinct values there are, the fewer words it takes to make them text.
  const wordsNeeded = seen.length > cells / 2 ? 1.5 : seen.length > 200 ? 2 : seen.length > 20 ? 3 : 4;
  if (seen.length > 3 && words >= wordsNeeded) return 'text';
  return cells >= FEWEST_ROWS_FOR_KEY && seen.length > 0.95 * cells ? 'key' : 'category';
}

function countWords(text: string): number {
  const start = text.slice(0, 200);
  const spaced = start.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
  return Math.max(spaced, (start.match(UNSPACED_SCRIPT)?.length ?? 0) / 2);
}
