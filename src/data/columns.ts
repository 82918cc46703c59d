// Views of a column as the numbers, labels or vectors that a feature or a target needs.

import { DataError, LimitError } from '../core/errors.js';
import { ambiguityOf, arrayOf, cleanLabel, isMissingMark, numberOf, quote } from './cells/cells.js';
import { vectorOf } from './cells/lists.js';
import {
  type Column,
  locate,
  type NumberColumn,
  type StringColumn,
  TABLE_LIMITS,
  type Table,
  type VectorColumn,
} from './table.js';

/** Gives each distinct text a code, in order of appearance. The empty text is missing: -1. */
export class Dictionary {
  readonly entries: string[] = [];
  readonly #codes = new Map<string, number>([['', -1]]);
  readonly #column: string;

  constructor(column: string) {
    this.#column = column;
  }

  code(text: string): number {
    return this.#codes.get(text) ?? this.#add(text);
  }

  #add(slice: string): number {
    if (this.#codes.size > TABLE_LIMITS.distinct) {
      const problem = `more than ${TABLE_LIMITS.distinct} distinct values; remove this column or use fewer rows.`;
      throw new LimitError(problem, { column: this.#column });
    }
    // A slice keeps the whole chunk of the file alive; joining makes a copy of its own.
    const text = ` ${slice}`.slice(1);
    const trimmed = text.trim();
    const code = trimmed === text ? this.entries.push(text) - 1 : this.code(trimmed);
    this.#codes.set(text, code);
    return code;
  }
}

/** How many of `rows`, or of all rows, hold each entry of the dictionary. */
export function countCodes(
  { codes, dictionary }: Pick<StringColumn, 'codes' | 'dictionary'>,
  rows?: Uint32Array,
): Uint32Array {
  const counts = new Uint32Array(dictionary.length);
  for (let at = 0, end = (rows ?? codes).length; at < end; at++) {
    const code = codes[rows ? rows[at] : at];
    if (code >= 0) counts[code]++;
  }
  return counts;
}

/** The error for a column that the table lacks. */
export function noSuchColumn(table: Table, name: string, remedy: string): DataError {
  const names = table.columns.slice(0, 20).map((column) => quote(column.name));
  const listed = names.join(', ') + (table.columns.length > names.length ? ', …' : '');
  return new DataError(`there is no column ${quote(name)}; ${remedy}. The columns are ${listed}.`, {
    file: table.source,
  });
}

/** The column as cleaned labels: each is in the dictionary once, and -1 marks a missing cell. */
export function labelsOf(column: NumberColumn | StringColumn): StringColumn {
  const dictionary = new Dictionary(column.name);
  if (column.kind === 'strings') {
    const cleaned = column.dictionary.map(cleanLabel);
    if (cleaned.every((label, code) => label !== '' && label === column.dictionary[code])) return column;
    const recoded = cleaned.map((label) => dictionary.code(label));
    const codes = column.codes.map((code) => (code < 0 ? -1 : recoded[code]));
    return { ...column, codes, dictionary: dictionary.entries };
  }
  const codes = new Int32Array(column.values.length);
  column.values.forEach((value, row) => {
    codes[row] = dictionary.code(cleanLabel(column.origin === 'dates' ? new Date(value) : value));
  });
  return { kind: 'strings', name: column.name, codes, dictionary: dictionary.entries };
}

/** The column as numbers, NaN where missing. A cell that is no number is an error that names it. */
export function numbersOf(
  table: Pick<Table, 'source' | 'rowsBefore'>,
  column: NumberColumn | StringColumn,
  remedy = 'correct the cell or leave it empty',
): Float64Array {
  const refusal = (cell: unknown, row: number): DataError =>
    new DataError(
      ambiguityOf(cell) ?? `${quote(cell)} is not a finite number; ${remedy}.`,
      locate(table, column.name, row),
    );
  if (column.kind === 'numbers') {
    const { values } = column;
    for (let row = 0; row < values.length; row++) {
      if (Math.abs(values[row]) === Number.POSITIVE_INFINITY) throw refusal(values[row], row);
    }
    return values;
  }
  const { codes, dictionary, decimal, origin } = column;
  const parsed = dictionary.map((text) => numberOf(origin === 'booleans' ? text === 'true' : text, decimal));
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const value = codes[row] < 0 ? Number.NaN : parsed[codes[row]];
    if (value === undefined) throw refusal(dictionary[codes[row]], row);
    values[row] = value;
  }
  return values;
}

/** The column as vectors, also when its cells are text such as `[0.1, 0.2]`. */
export function vectorsOf(table: Table, column: Column): VectorColumn {
  if (column.kind === 'vectors') return column;
  const { codes, dictionary } = labelsOf(column);
  const arrays = dictionary.map((text) => vectorOf(text) ?? (isMissingMark(text) ? null : text));
  const cells = Array.from(codes, (code) => arrays[code]);
  const packed = packVectors(column.name, cells);
  if (typeof packed !== 'number') return packed;
  const problem = String(cells[packed]).includes('...')
    ? 'is cut short by "...", as NumPy prints a long array; save each array as a list'
    : 'does not fit; give every row an array of the same number of finite numbers';
  throw new DataError(`${quote(cells[packed])} ${problem}.`, locate(table, column.name, packed));
}

/** Packs arrays of numbers of one length, or gives the first row that is no such array. */
export function packVectors(name: string, cells: ArrayLike<unknown>): VectorColumn | number {
  const rows = cells.length;
  const present = Array.from(cells).filter((cell) => cell !== null && cell !== undefined);
  const columns = arrayOf(present[0])?.length ?? 0;
  const missing = present.length < rows ? new Uint8Array(rows).fill(1) : undefined;
  for (let row = 0; row < rows; row++) {
    if (cells[row] === null || cells[row] === undefined) continue;
    if (typeof cells[row] === 'string' || columns === 0 || arrayOf(cells[row])?.length !== columns)
      return row;
    if (missing) missing[row] = 0;
  }
  if (rows * columns > TABLE_LIMITS.values) {
    throw new LimitError(`more than ${TABLE_LIMITS.values} numbers; use fewer rows.`, { column: name });
  }
  const bytes = present.every((cell) => cell instanceof Uint8Array || cell instanceof Uint8ClampedArray);
  const values = bytes ? new Uint8Array(rows * columns) : new Float32Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    if (missing?.[row]) continue;
    const items = cells[row] as ArrayLike<unknown>;
    for (let at = 0; at < columns; at++) {
      const item = typeof items[at] === 'bigint' ? Number(items[at]) : items[at];
      if (typeof item !== 'number' || !Number.isFinite(Math.fround(item))) return row;
      values[row * columns + at] = item;
    }
  }
  return { kind: 'vectors', name, values: { rows, columns, values }, ...(missing && { missing }) };
}
