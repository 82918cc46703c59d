// A column of numbers or dates, however its cells are written.

import { DataError } from '../core/errors.js';
import { sampleRows } from '../core/sample.js';
import type { Steps } from '../core/steps.js';
import { ambiguityOf, quote } from '../data/cells/cells.js';
import { type DateOrder, dateOf, isDate, provenOrder } from '../data/cells/dates.js';
import { DAY } from '../data/cells/durations.js';
import { countCodes } from '../data/columns.js';
import { locate, type NumberColumn, type StringColumn, type Table } from '../data/table.js';
import { fitDateFormat, fitEpoch, fitPeriods } from './fit-dates.js';
import { type BinCounts, fitNumbers, LARGEST_NUMBER, moments, type NumberScheme } from './fit-numbers.js';
import { fitUnits } from './fit-units.js';
import { type CellFormat, type FormatName, hashedUnit, type Parsed, parseCell, valueIn } from './formats.js';
import { findSentinels } from './sentinels.js';
import type { DateFeature, NumberEncoding, NumberFeature } from './spec.js';

/** How a column of numbers or dates is to be read. */
export interface ScalarReading {
  readonly kind: 'number' | 'date';
  readonly format: FormatName;
  readonly order?: DateOrder;
  /** The user set its kind, so no value is taken for a sentinel. */
  readonly isGiven?: boolean;
}

export interface ScalarSettings extends BinCounts {
  readonly numbers: NumberScheme;
  readonly fewestRows: number;
}

/** Every cell as a number, NaN where it has none, with what it takes to read more such cells. */
export interface Scalars extends Pick<NumberEncoding, 'format' | 'takesWords'> {
  readonly values: Float64Array;
  readonly order?: DateOrder;
  /** For each entry of the dictionary. */
  readonly parsed?: readonly Parsed[];
  /** The first cell that could not be read. */
  readonly stray?: { readonly text: string; readonly row: number };
}

type ScalarColumn = NumberColumn | StringColumn;

/** Fewer words than this among numbers are likelier mistakes than remarks. */
const FEWEST_WORD_CELLS = 3;
const SAMPLE = 5000;

export function* fitScalars(
  table: Table,
  column: ScalarColumn,
  reading: ScalarReading,
  rows: Uint32Array,
  { numbers, fewestRows, ...bins }: ScalarSettings,
): Steps<NumberFeature | DateFeature | 'empty' | 'constant'> {
  const { name } = column;
  const { values: all, format, order, takesWords, parsed } = yield* readScalars(table, column, reading);
  const isCalendar = reading.kind === 'date' && format?.name !== 'clock';
  const found = moments(all, rows);
  const sentinels = reading.isGiven && !isCalendar ? [] : findSentinels(all, rows, isCalendar, found);
  const values =
    sentinels.length > 0 ? all.map((value) => (sentinels.includes(value) ? Number.NaN : value)) : all;
  const fitted = fitNumbers(values, rows, numbers, bins, values === all ? found : undefined);
  if (fitted === 'overflowing') {
    const row = values.findIndex((value) => Math.abs(value) > LARGEST_NUMBER);
    const problem = `${values[row]} is ${Number.isFinite(values[row]) ? 'too large to scale' : 'not a finite number'}; if it means "unknown", leave the cell empty.`;
    throw new DataError(problem, locate(table, name, row));
  }
  if (typeof fitted === 'string') return fitted;
  const flags =
    parsed && column.kind === 'strings' ? flagsOf(parsed, countCodes(column, rows), fewestRows) : [];
  const encoding = {
    ...fitted,
    ...(format && format.name !== 'number' && { format }),
    ...(flags.length > 0 && { flags }),
    ...(takesWords && { takesWords }),
    ...(sentinels.length > 0 && { sentinels }),
  };
  if (reading.kind === 'number') return { kind: 'number', name, ...encoding };
  const periods = isCalendar ? fitPeriods(values, rows) : [DAY];
  return { kind: 'date', name, ...encoding, ...(order && { order }), periods };
}

/** A cell that cannot be read is an error that names it, unless `lenient` lets it count as empty. */
export function* readScalars(
  table: Table,
  column: ScalarColumn,
  reading: ScalarReading,
  lenient = false,
): Steps<Scalars> {
  const { kind } = reading;
  if (column.kind === 'numbers' && (kind === 'number' || column.origin)) {
    return { values: column.values, ...(kind === 'date' && { format: fitDateFormat([], undefined) }) };
  }
  const { codes, dictionary, decimal, origin } = column.kind === 'strings' ? column : asText(column);
  const order = kind === 'date' ? (reading.order ?? provenOrder(dictionary)) : undefined;
  const counts = countCodes({ codes, dictionary });
  const format = fitFormat(
    reading.format,
    { dictionary, counts, decimal, order },
    { file: table.source, column: column.name },
  );
  const parsed: Parsed[] = [];
  for (const text of dictionary) {
    if (
      parsed.push(parseCell(origin === 'booleans' ? text === 'true' : text, format, { decimal, order })) %
        512 ===
      0
    )
      yield;
  }
  const isWord = (cell: Parsed): boolean => typeof cell === 'object' && Number.isNaN(cell.value);
  const takesWords =
    parsed.reduce<number>((sum, cell, code) => sum + (isWord(cell) ? counts[code] : 0), 0) >=
    FEWEST_WORD_CELLS;
  const strayCode = parsed.findIndex((cell) => cell === undefined || (isWord(cell) && !takesWords));
  const stray = strayCode < 0 ? undefined : { text: dictionary[strayCode], row: codes.indexOf(strayCode) };
  if (stray && !lenient)
    throw new DataError(whyStray(stray.text, reading, order), locate(table, column.name, stray.row));
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = valueIn(parsed[codes[row]]);
  return { values, format, order, takesWords, parsed, stray };
}

function fitFormat(
  name: FormatName,
  {
    dictionary,
    counts,
    decimal,
    order,
  }: Pick<StringColumn, 'dictionary' | 'decimal'> & { counts: Uint32Array; order?: DateOrder },
  location: DataError['location'],
): CellFormat {
  if (name === 'quantity') return fitUnits(dictionary, counts, decimal);
  if (name !== 'date' && name !== 'epoch') return { name };
  const sample = Array.from(
    sampleRows(Uint32Array.from(dictionary.keys()), SAMPLE),
    (code) => dictionary[code],
  );
  return name === 'date' ? fitDateFormat(sample, order) : fitEpoch(sample, location);
}

/** A bound or another unit always gets a flag, hashed if it is a word too rare to store. Such a word alone gets none. */
function flagsOf(parsed: readonly Parsed[], counts: Uint32Array, fewestRows: number): string[] {
  const totals = new Map<string, number>();
  const besideNumbers = new Set<string>();
  parsed.forEach((cell, code) => {
    if (typeof cell !== 'object') return;
    totals.set(cell.flag, (totals.get(cell.flag) ?? 0) + counts[code]);
    if (!Number.isNaN(cell.value)) besideNumbers.add(cell.flag);
  });
  const flags = [...totals].flatMap(([flag, total]) => {
    if (total >= fewestRows) return flag;
    if (!besideNumbers.has(flag)) return [];
    return fewestRows > 1 && /[^\p{Sc}<>~%]/u.test(flag) ? hashedUnit(flag) : flag;
  });
  return [...new Set(flags)].sort();
}

function asText({ name, values }: NumberColumn): StringColumn {
  const known = new Map<number, number>([[Number.NaN, -1]]);
  const dictionary: string[] = [];
  const codes = Int32Array.from(values, (value) => {
    if (!known.has(value)) known.set(value, dictionary.push(String(value)) - 1);
    return known.get(value) as number;
  });
  return { kind: 'strings', name, codes, dictionary, decimal: '.' };
}

function remedyFor(kind: ScalarReading['kind']): string {
  return `correct the cell${kind === 'number' ? ' or leave it empty' : ''}, name it in \`missing\`, or set the column's kind to "category"`;
}

function whyStray(text: string, { kind, format }: ScalarReading, order: DateOrder | undefined): string {
  if (kind === 'number')
    return ambiguityOf(text) ?? `${quote(text)} is not a finite number; ${remedyFor(kind)}.`;
  if (format === 'clock') return `${quote(text)} is not a time of day like the others; ${remedyFor(kind)}.`;
  if (dateOf(text, order) !== undefined)
    return `${quote(text)} could be in either of two centuries; write its year in full.`;
  if (!order && isDate(text))
    return `${quote(text)} could have the day or the month first; set the column's kind to "date-day-first" or "date-month-first".`;
  return `${quote(text)} is not a ${order ? `${order} ` : ''}date like the others; ${remedyFor(kind)}.`;
}
