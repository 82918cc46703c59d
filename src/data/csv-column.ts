import { DataError } from '../core/errors.js';
import { type DecimalMark, isCode, isMissingMark, numberOf, parseNumber, quote } from './cells.js';
import { Dictionary } from './columns.js';
import { type Column, locate, type Table } from './table.js';

/** Past this many distinct numbers, a column is measurements, and their spelling no longer matters. */
const SPELLINGS_TO_KEEP = 500;

/**
 * Gathers one column of a CSV file. Unless its kind is given, it starts as text, which forgets nothing, and
 * becomes numbers once every cell is known to be a number or a missing mark.
 */
export class ColumnGatherer {
  readonly #name: string;
  readonly #given: 'numbers' | 'strings' | undefined;
  readonly #place: Pick<Table, 'source' | 'rowsBefore'>;
  #dictionary: Dictionary;
  #cells: Int32Array | Float64Array;
  #length = 0;
  #mayBeNumbers: boolean;

  constructor(
    name: string,
    given: 'numbers' | 'strings' | undefined,
    place: Pick<Table, 'source' | 'rowsBefore'>,
  ) {
    this.#name = name;
    this.#given = given;
    this.#place = place;
    this.#dictionary = new Dictionary(name);
    this.#cells = given === 'numbers' ? new Float64Array(0) : new Int32Array(0);
    this.#mayBeNumbers = given === undefined;
  }

  /** Adds the cell at `column` of each row. */
  add(rows: readonly string[][], column: number, decimal: DecimalMark): void {
    this.#reserve(this.#length + rows.length);
    if (this.#cells instanceof Float64Array) {
      const stray = fillNumbers(this.#cells, this.#length, rows, column, decimal, this.#given === undefined);
      if (stray >= 0 && this.#given) {
        const problem = `${quote(rows[stray][column].trim())} is not a finite number; correct the cell or leave it empty.`;
        throw new DataError(problem, locate(this.#place, this.#name, this.#length + stray));
      }
      if (stray >= 0) this.#becomeText(decimal);
    }
    if (this.#cells instanceof Int32Array)
      fillCodes(this.#cells, this.#length, rows, column, this.#dictionary);
    this.#length += rows.length;
    if (this.#dictionary.entries.length > SPELLINGS_TO_KEEP) this.#tryNumbers(decimal);
  }

  finish(decimal: DecimalMark): Column {
    this.#tryNumbers(decimal);
    const name = this.#name;
    const cells = this.#cells.subarray(0, this.#length);
    if (cells instanceof Float64Array) return { kind: 'numbers', name, values: cells };
    return {
      kind: 'strings',
      name,
      codes: cells,
      dictionary: this.#dictionary.entries,
      ...(decimal === ',' && { decimal }),
    };
  }

  #reserve(length: number): void {
    const old = this.#cells;
    if (length <= old.length) return;
    const capacity = Math.max(length, 4 * old.length);
    this.#cells = old instanceof Int32Array ? new Int32Array(capacity) : new Float64Array(capacity);
    this.#cells.set(old.subarray(0, this.#length));
  }

  #tryNumbers(decimal: DecimalMark): void {
    const codes = this.#cells;
    if (!this.#mayBeNumbers || codes instanceof Float64Array) return;
    const { entries } = this.#dictionary;
    // Marks alone, as in a column that only says NA or None, are categories.
    this.#mayBeNumbers =
      entries.every((text) => numberOf(text, decimal) !== undefined && !isCode(text)) &&
      (entries.length === 0 || !entries.every(isMissingMark));
    if (!this.#mayBeNumbers) return;
    const numbers = Float64Array.from(['', ...entries], (text) => parseNumber(text, decimal));
    const values = new Float64Array(codes.length);
    for (let row = 0; row < this.#length; row++) values[row] = numbers[codes[row] + 1];
    this.#cells = values;
    this.#dictionary = new Dictionary(this.#name);
  }

  #becomeText(decimal: DecimalMark): void {
    const values = this.#cells;
    const codes = new Int32Array(values.length);
    for (let row = 0; row < this.#length; row++) {
      codes[row] = Number.isNaN(values[row])
        ? -1
        : this.#dictionary.code(String(values[row]).replace('.', decimal));
    }
    this.#cells = codes;
    this.#mayBeNumbers = false;
  }
}

/** Gives the first row whose cell is no number, or -1. */
function fillNumbers(
  values: Float64Array,
  start: number,
  rows: readonly string[][],
  column: number,
  decimal: DecimalMark,
  refuseCodes: boolean,
): number {
  for (let row = 0; row < rows.length; row++) {
    const cell = rows[row][column];
    const value = parseNumber(cell, decimal);
    if (!Number.isFinite(value)) {
      if (!isMissingMark(cell)) return row;
    } else if (
      refuseCodes &&
      Number.isInteger(value) &&
      (cell.charCodeAt(0) === 48 || value >= 1e15) &&
      isCode(cell.trim())
    ) {
      return row;
    }
    values[start + row] = value;
  }
  return -1;
}

function fillCodes(
  codes: Int32Array,
  start: number,
  rows: readonly string[][],
  column: number,
  dictionary: Dictionary,
): void {
  for (let row = 0; row < rows.length; row++) codes[start + row] = dictionary.code(rows[row][column]);
}
