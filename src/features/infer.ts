// What a column holds, judged from its name and its cells.

import { sampleRows } from '../core/sample.js';
import { booleanOf, isCode, isMissingMark, numberOf } from '../data/cells/cells.js';
import { isDate } from '../data/cells/dates.js';
import { clockOf } from '../data/cells/durations.js';
import { isBracketed, listOf, vectorOf } from '../data/cells/lists.js';
import { countCodes } from '../data/columns.js';
import type { Column, NumberColumn, StringColumn } from '../data/table.js';
import { isCompactDate } from './fit-dates.js';
import { separatorOf } from './fit-labels.js';
import type { ScalarReading } from './fit-scalars.js';
import { countUnits, decimalOfQuantities } from './fit-units.js';
import { type CellFormat, parseCell, valueIn } from './formats.js';
import { keyKind } from './keys.js';
import type { Feature } from './spec.js';

/** A key names its row. It would let a model learn the order of a sorted file, and nothing that lasts. */
export type InferredKind = Feature['kind'] | 'row-number' | 'key';

export type Reading = ScalarReading | { readonly kind: Exclude<InferredKind, ScalarReading['kind']> };

/** Some of a column's distinct values, without the marks for a missing cell, and the rows that hold each. */
export interface Sample {
  readonly texts: readonly string[];
  readonly counts: readonly number[];
  /** All of the column's distinct values and filled cells. */
  readonly distinct: number;
  readonly cells: number;
}

/** With fewer rows than this, values are distinct by chance. */
const FEWEST_ROWS_FOR_KEY = 8;
/** A few values such as `36 months` and `60 months`, or `1`, `2` and `many`, serve well as categories. */
const FEWEST_MEASURES = 8;
/** The kind is judged on at most this many distinct values, evenly spaced. */
const SAMPLE = 2000;
const UNSPACED_SCRIPT =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;

/** `distinctRows` gives `rows` without their exact copies. */
export function inferReading(
  column: Column,
  rows: Uint32Array,
  distinctRows = (): Uint32Array => rows,
): Reading {
  if (column.kind === 'vectors') return { kind: 'vector' };
  if (column.kind === 'strings') return inferFromText(column, rows, distinctRows);
  if (column.origin === 'dates' || areCompactDates(column, rows)) return { kind: 'date', format: 'date' };
  const key = keyKind(column.name, column.values, rows, distinctRows);
  return key ? { kind: key } : { kind: 'number', format: 'number' };
}

/** How to read a column that the user calls numbers or dates. */
export function readingOfKind(
  column: NumberColumn | StringColumn,
  rows: Uint32Array,
  kind: 'number' | 'date',
): ScalarReading {
  const inferred = inferReading(column, rows);
  if (inferred.kind === kind || (inferred.kind === 'date' && column.kind === 'numbers' && column.origin))
    return inferred as ScalarReading;
  if (column.kind === 'numbers') return { kind, format: kind === 'date' ? 'epoch' : 'number' };
  const { texts } = sampleOf(column, rows);
  const formats =
    kind === 'date' ? (['date', 'clock', 'epoch'] as const) : (['number', 'quantity', 'duration'] as const);
  const readable = (name: (typeof formats)[number]): number => {
    const format = trialFormat(name, texts, column);
    return texts.filter((text) =>
      name === 'date'
        ? isDate(text)
        : name === 'epoch'
          ? numberOf(text) !== undefined
          : !Number.isNaN(valueIn(parseCell(text, format, column))),
    ).length;
  };
  return { kind, format: formats.reduce((best, name) => (readable(name) > readable(best) ? name : best)) };
}

export function sampleOf(column: StringColumn, rows: Uint32Array): Sample {
  const counts = countCodes(column, rows);
  const seen = Uint32Array.from(counts.keys()).filter((code) => counts[code] > 0);
  const codes = [...sampleRows(seen, SAMPLE)].filter((code) => !isMissingMark(column.dictionary[code]));
  return {
    texts: codes.map((code) => column.dictionary[code]),
    counts: codes.map((code) => counts[code]),
    distinct: seen.length,
    cells: counts.reduce((sum, count) => sum + count, 0),
  };
}

/** A quick test that spares columns of words every parser. */
export function mostlyHaveDigits(texts: readonly string[]): boolean {
  return texts.filter((text) => /\d/.test(text)).length >= texts.length / 2;
}

function areCompactDates({ values }: NumberColumn, rows: Uint32Array): boolean {
  const filled = (row: number): boolean => !Number.isNaN(values[row]);
  return (
    values[rows.find(filled) ?? 0] > 1e7 &&
    sampleRows(rows, 10 * SAMPLE).every(
      (row) => !filled(row) || (values[row] > 1e7 && isCompactDate(String(values[row]))),
    )
  );
}

function inferFromText(column: StringColumn, rows: Uint32Array, distinctRows: () => Uint32Array): Reading {
  const { name, codes, dictionary, decimal = '.', origin } = column;
  const sample = sampleOf(column, rows);
  const { texts, distinct, cells } = sample;
  if (texts.length === 0) return { kind: 'category' };
  if (areVectors(texts)) return { kind: 'vector' };
  if (origin === 'lists') return { kind: areTags(sample, ',') ? 'tags' : 'text' };
  const mayBeScalars = mostlyHaveDigits(texts);
  if (texts.every(isCompactDate)) return { kind: 'date', format: 'date' };
  if (
    mayBeScalars &&
    !texts.some(isCode) &&
    fits(sample, { name: 'number' }, decimal) &&
    !hasMixedCurrencies(sample)
  ) {
    const numbers = dictionary.map((text) => numberOf(text, decimal) ?? Number.NaN);
    const values = Float64Array.from(codes, (code) => numbers[code]);
    return inferReading({ kind: 'numbers', name, values }, rows, distinctRows);
  }
  // Beside yes and no, a word such as "none" is a third answer.
  const isBoolean = (text: string): boolean => booleanOf(text) !== undefined && !/^n(?:one|il)$/i.test(text);
  if (
    distinct < 20 &&
    countCodes(column, rows).every((count, code) => count === 0 || isBoolean(dictionary[code]))
  )
    return { kind: 'boolean' };
  if (mayBeScalars && fits(sample, 'date', decimal)) return { kind: 'date', format: 'date' };
  if (mayBeScalars && texts.length >= FEWEST_MEASURES) {
    // One 25:30 makes them all lengths of time.
    const isLonger = (text: string): boolean => /^\d+:/.test(text) && clockOf(text) === undefined;
    if (!dictionary.some(isLonger) && fits(sample, { name: 'clock' }, decimal))
      return { kind: 'date', format: 'clock' };
    if (areQuantities(sample, column)) return { kind: 'number', format: 'quantity' };
    if (!texts.some(isCode) && fits(sample, { name: 'duration' }, decimal))
      return { kind: 'number', format: 'duration' };
  }
  const separator = separatorOf(texts);
  if (separator && areTags(sample, separator)) return { kind: 'tags' };

  const words = texts.reduce((sum, text) => sum + countWords(text), 0) / texts.length;
  // The more distinct values there are, the fewer words it takes to make them text.
  const wordsNeeded = distinct > cells / 2 ? 1.5 : distinct > 200 ? 2 : distinct > 20 ? 3 : 4;
  if (distinct > 3 && words >= wordsNeeded) return { kind: 'text' };
  return { kind: cells >= FEWEST_ROWS_FOR_KEY && distinct > 0.95 * cells ? 'key' : 'category' };
}

/**
 * Whether the cells are of a format. Among many values, words and bounds may stand too. A few other strays are
 * mistakes to report, and no sign of categories.
 */
function fits(
  { texts, counts }: Sample,
  format: CellFormat | 'date',
  decimal: StringColumn['decimal'],
): boolean {
  const parse = (text: string): ReturnType<typeof parseCell> =>
    format === 'date'
      ? isDate(text)
        ? 0
        : parseCell(text, { name: 'date' })
      : parseCell(text, format, { decimal });
  // Most columns are of no format, and their first values show it.
  if (texts.length > 100 && texts.slice(0, 50).every((text) => Number.isNaN(valueIn(parse(text)))))
    return false;
  const parsed = texts.map(parse);
  const isPlain = (at: number): boolean =>
    typeof parsed[at] === 'number' ||
    (format !== 'date' && format.name === 'quantity' && !Number.isNaN(valueIn(parsed[at])));
  const all = [...texts.keys()];
  const fitting = all.filter(isPlain).length;
  const remarks = all.filter((at) => !isPlain(at) && parsed[at] !== undefined).length;
  const takesRemarks = fitting >= FEWEST_MEASURES && remarks <= Math.max(fitting / 2, 4);
  const strays = all.filter((at) => !isPlain(at) && !(takesRemarks && parsed[at] !== undefined));
  if (strays.length === 0 || (fitting > 30 && strays.length <= 3)) return true;
  const cellsAmong = (some: number[]): number => some.reduce((sum, at) => sum + counts[at], 0);
  // Fractions are never codes, so a heap of categories is not what they mean.
  const areMeasured =
    fitting > 30 && parsed.some((cell) => typeof cell === 'number' && !Number.isInteger(cell));
  if (
    areMeasured &&
    format !== 'date' &&
    format.name === 'number' &&
    cellsAmong(strays) < 0.2 * cellsAmong(all)
  )
    return !strays.some((at) => /\d\s*\p{L}+$/u.test(texts[at]) && strays.length > 3);
  const typos = strays.every((at) => counts[at] <= 2);
  const few = cellsAmong(strays) <= Math.max(1, 0.05 * cellsAmong(all)) || fitting >= 5 * strays.length;
  return typos && few && fitting >= 2;
}

function trialFormat(
  name: CellFormat['name'],
  texts: readonly string[],
  { decimal }: StringColumn,
): CellFormat {
  if (name === 'quantity') return { name, units: [], decimal: decimalOfQuantities(texts, decimal) };
  return name === 'epoch' ? { name, origin: 0, milliseconds: 1 } : { name };
}

/** Numbers with a unit or two. Many units, as in the seats `12A` to `12F`, make names. */
function areQuantities(sample: Sample, column: StringColumn): boolean {
  const { texts, counts } = sample;
  const format = trialFormat('quantity', texts.slice(0, 200), column) as CellFormat<'quantity'>;
  if (texts.some(isCode) || !fits(sample, format, column.decimal)) return false;
  const units = countUnits(texts, counts, format.decimal ?? '.').filter(([unit]) => unit !== '');
  const cells = units.reduce((sum, [, count]) => sum + count, 0);
  const areLetters = units.length > 3 && units.every(([unit]) => /^[a-z]$/.test(unit));
  const areFew = units.length <= 6 || units[0][1] > 0.8 * cells;
  return cells >= 3 && areFew && !areLetters;
}

function hasMixedCurrencies({ texts }: Sample): boolean {
  return new Set(texts.flatMap((text) => /\p{Sc}/u.exec(text)?.[0] ?? [])).size > 1;
}

/** Without brackets it takes more, since `555 123 4567` is a phone number and `1,5` one number. */
function areVectors(texts: readonly string[]): boolean {
  const isVector = (text: string): boolean => {
    // NumPy shortens a long array. Reading it is then an error that says so.
    const items = vectorOf(text.replace(' ... ', ' '));
    if (typeof items?.[0] !== 'number') return false;
    if (text.startsWith('[')) return true;
    return /^[{(at]/.test(text)
      ? items.length > 1
      : items.length >= (text.includes('.') ? 3 : 8) && numberOf(text, ',') === undefined;
  };
  if (!texts.every(isVector)) return false;
  return (
    texts[0].startsWith('[') || new Set(texts.slice(0, 100).map((text) => vectorOf(text)?.length)).size === 1
  );
}

/** Short items that recur in different lists. */
function areTags({ texts }: Sample, separator: string): boolean {
  const first = texts.slice(0, 50).flatMap((text) => text.slice(0, 1000).split(/[|;,]/));
  if (
    first.filter((item) => item.split(' ').length > 6).length > first.length / 4 &&
    !texts.every(isBracketed)
  )
    return false;
  const lists = texts.slice(0, 500).map((text) => listOf(text.slice(0, 1000), separator).map(String));
  const tags = new Set(lists.flat());
  const items = lists.reduce((sum, list) => sum + list.length, 0);
  if (tags.size === 0 || [...tags].filter((tag) => countWords(tag) > 4).length > 0.1 * tags.size)
    return false;
  if (texts.every(isBracketed)) return items >= 2 * tags.size || tags.size <= 20;
  // In "Paris, France" the commas part fields, which never change places.
  const firsts = new Set(lists.map(([first]) => first));
  const moves = lists.filter((list) => list.slice(1).some((tag) => firsts.has(tag))).length;
  return (
    items >= 2 * tags.size &&
    moves >= 0.2 * lists.length &&
    [...tags].some((tag) => /\p{L}/u.test(tag) || separator !== ',')
  );
}

function countWords(text: string): number {
  const start = text.slice(0, 200);
  const spaced = start.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
  return Math.max(spaced, (start.match(UNSPACED_SCRIPT)?.length ?? 0) / 2);
}
