// What a column holds, judged from its name and its cells.

import { sampleRows } from '../core/sample.js';
import { booleanOf, isCode, numberOf } from '../data/cells/cells.js';
import { isDate } from '../data/cells/dates.js';
import { clockOf } from '../data/cells/durations.js';
import { countCodes } from '../data/columns.js';
import type { Column, NumberColumn, StringColumn } from '../data/table.js';
import { countWords, mostlyHaveDigits, SAMPLE, type Sample, sampleOf } from './column-sample.js';
import { isCompactDate } from './fit-dates.js';
import { separatorOf } from './fit-labels.js';
import type { ScalarReading } from './fit-scalars.js';
import { parseCell, valueIn } from './formats.js';
import { headingWords } from './headings.js';
import { areTags, areVectors } from './infer-lists.js';
import { areQuantities, FEWEST_MEASURES, fits, hasMixedCurrencies, trialFormat } from './infer-scalars.js';
import { keyKind } from './keys.js';
import type { Feature } from './spec.js';

/** A key names its row. It would let a model learn the order of a sorted file, and nothing that lasts. */
export type InferredKind = Feature['kind'] | 'row-number' | 'key';

export type Reading = ScalarReading | { readonly kind: Exclude<InferredKind, ScalarReading['kind']> };

/** With fewer rows than this, values are distinct by chance. */
const FEWEST_ROWS_FOR_KEY = 8;
/** Under such a name, `3:45` is a length of time and no time of day. */
const DURATION_NAME = /\b(?:duration|length|elapsed|runtime|pace|lap)\b/;

/** `distinctRows` gives `rows` without their exact copies. A `sample` of a column of text spares taking another. */
export function inferReading(
  column: Column,
  rows: Uint32Array,
  distinctRows = (): Uint32Array => rows,
  sample?: Sample,
): Reading {
  if (column.kind === 'vectors') return { kind: 'vector' };
  if (column.kind === 'strings') return inferFromText(column, rows, distinctRows, sample);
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

function areCompactDates({ values }: NumberColumn, rows: Uint32Array): boolean {
  const filled = (row: number): boolean => !Number.isNaN(values[row]);
  return (
    values[rows.find(filled) ?? 0] > 1e7 &&
    sampleRows(rows, 10 * SAMPLE).every(
      (row) => !filled(row) || (values[row] > 1e7 && isCompactDate(String(values[row]))),
    )
  );
}

function inferFromText(
  column: StringColumn,
  rows: Uint32Array,
  distinctRows: () => Uint32Array,
  sample = sampleOf(column, rows),
): Reading {
  const { name, codes, dictionary, decimal = '.', origin } = column;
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
    texts.every(isBoolean) &&
    countCodes(column, rows).every((count, code) => count === 0 || isBoolean(dictionary[code]))
  )
    return { kind: 'boolean' };
  if (mayBeScalars && fits(sample, 'date', decimal)) return { kind: 'date', format: 'date' };
  if (mayBeScalars && texts.length >= FEWEST_MEASURES) {
    // One 25:30 makes them all lengths of time.
    const isLonger = (text: string): boolean => /^\d+:/.test(text) && clockOf(text) === undefined;
    const areLengths = DURATION_NAME.test(headingWords(name)) || dictionary.some(isLonger);
    if (!areLengths && fits(sample, { name: 'clock' }, decimal)) return { kind: 'date', format: 'clock' };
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
