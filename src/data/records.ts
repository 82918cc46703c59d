import { DataError, LimitError } from '../core/errors.js';
import { cleanLabel, quote } from './cells/cells.js';
import { Dictionary, packVectors } from './columns.js';
import { expandsTooFar } from './expansion.js';
import { type Column, type ReadOptions, TABLE_LIMITS, type Table } from './table.js';

const DEEPEST_NESTING = 8;

export interface RecordOptions extends ReadOptions {
  /** Fields that are not looked at, whatever they hold. Each gives a column of missing cells. */
  readonly skip?: readonly string[];
}

/** A table from an array of objects. A nested object's fields become columns named `outer.inner`. */
export function tableFromRecords(records: Iterable<unknown>, options: RecordOptions = {}): Table {
  const gatherer = new RecordGatherer(options.source, 0, options.skip);
  for (const record of records) gatherer.add(record);
  return gatherer.finish();
}

/** Sorts the fields of records into columns, one record at a time. */
export class RecordGatherer {
  rows = 0;
  readonly #fields = new Map<string, { cells: unknown[]; given: number }>();
  readonly #source: string | undefined;
  readonly #rowsBefore: number;
  readonly #skip: ReadonlySet<string>;

  constructor(source: string | undefined, rowsBefore = 0, skip: readonly string[] = []) {
    this.#skip = new Set(skip);
    this.#source = source;
    this.#rowsBefore = rowsBefore;
  }

  add(record: unknown): void {
    if (!isRecord(record)) {
      const problem = `${quote(record)} is not a record; give each row as an object with a field for each column.`;
      throw new DataError(problem, { file: this.#source, row: this.#rowsBefore + this.rows + 1 });
    }
    this.#addFields(record, '', 0);
    this.rows++;
  }

  #addFields(record: Record<string, unknown>, prefix: string, depth: number): void {
    if (depth > DEEPEST_NESTING) throw this.#limit(`objects are nested over ${DEEPEST_NESTING} deep`);
    for (const key of Object.keys(record)) {
      const cell = record[key];
      const name = prefix + key;
      if (this.#skip.has(name)) this.#addCell(name, null);
      else if (isRecord(cell)) this.#addFields(cell, `${name}.`, depth + 1);
      else if (cell !== undefined) this.#addCell(name, cell);
    }
  }

  #addCell(name: string, cell: unknown): void {
    let field = this.#fields.get(name);
    if (field === undefined) {
      if (this.#fields.size >= TABLE_LIMITS.columns) throw this.#limit(`over ${TABLE_LIMITS.columns} fields`);
      field = { cells: [], given: 0 };
      this.#fields.set(name, field);
    }
    field.cells[this.rows] = cell;
    field.given++;
  }

  #limit(problem: string): LimitError {
    const location = { file: this.#source, row: this.#rowsBefore + this.rows + 1 };
    return new LimitError(`${problem}; keep only the fields to learn from.`, location);
  }

  /** The table, with a column for each of `expected` even if no record had that field. */
  finish(expected: readonly string[] = []): Table {
    const { rows } = this;
    for (const name of expected) if (!this.#fields.has(name)) this.#fields.set(name, { cells: [], given: 0 });
    if (rows * this.#fields.size > TABLE_LIMITS.values)
      throw this.#limit(`over ${TABLE_LIMITS.values} cells`);
    const given = [...this.#fields.values()].reduce((sum, field) => sum + field.given, 0);
    if (expandsTooFar(rows * this.#fields.size, given))
      throw this.#limit(
        `the records have ${this.#fields.size} different fields, and each has only a few of them`,
      );
    const columns = Array.from(this.#fields, ([name, { cells, given }]) => {
      cells.length = rows;
      const column = columnFromCells(name, cells);
      return given < rows ? { ...column, optional: true } : column;
    });
    return { rows, columns, source: this.#source, rowsBefore: this.#rowsBefore };
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && typeOfCell(value) === 'record';
}

/** Types a column of JavaScript values. Cells of mixed types become text, which loses nothing. */
export function columnFromCells(name: string, cells: ArrayLike<unknown>): Column {
  const type = commonType(cells);
  if (type === 'number' || type === 'date') {
    const values = new Float64Array(cells.length);
    for (let row = 0; row < cells.length; row++) values[row] = Number(cells[row] ?? Number.NaN);
    return { kind: 'numbers', name, values, ...(type === 'date' && { origin: 'dates' }) };
  }
  if (type === 'array') {
    const packed = packVectors(name, cells);
    if (typeof packed !== 'number') return packed;
  }
  const dictionary = new Dictionary(name);
  const codes = new Int32Array(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const cell = ArrayBuffer.isView(cells[row]) ? Array.from(cells[row] as Float32Array) : cells[row];
    codes[row] = dictionary.code(typeof cell === 'string' ? cell : cleanLabel(cell));
  }
  const origin = type === 'boolean' ? 'booleans' : type === 'array' ? 'lists' : undefined;
  return { kind: 'strings', name, codes, dictionary: dictionary.entries, ...(origin && { origin }) };
}

function commonType(cells: ArrayLike<unknown>): string {
  let common: string | undefined;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (cell === null || cell === undefined || Number.isNaN(cell)) continue;
    const type = typeOfCell(cell);
    common ??= type;
    if (type !== common) return 'string';
  }
  return common ?? 'number';
}

function typeOfCell(cell: unknown): string {
  if (typeof cell === 'bigint') return Number.isSafeInteger(Number(cell)) ? 'number' : 'string';
  if (typeof cell !== 'object') return typeof cell;
  if (cell instanceof Date) return 'date';
  return Array.isArray(cell) || ArrayBuffer.isView(cell) ? 'array' : 'record';
}
