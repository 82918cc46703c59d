import { DataError } from '../../core/errors.js';
import { type DecimalMark, isCode, isMissingMark, numberOf, parseNumber, quote } from '../cells/cells.js';
import { Dictionary } from '../columns.js';
import { type Column, locate, type Table } from '../table.js';

type Place = Pick<Table, 'source' | 'rowsBefore'>;

/** Past this many distinct numbers, a column is measurements, and their spelling no longer matters. */
const SPELLINGS_TO_KEEP = 500;

/**
 * Gathers one column of a CSV file. Unless its kind is given, it is held as numbers only while that forgets
 * nothing of use: while every cell is a plain whole number, or once it has many distinct numbers and no text.
 */
export class ColumnGatherer {
  /** The cells, while they are held as numbers. */
  numbers: Float64Array | undefined = new Float64Array(0);
  /** Whether numbers with a fraction or an exponent may go straight into `numbers`. */
  takesFractions: boolean;
  #codes = new Int32Array(0);
  #dictionary: Dictionary;
  #mayBeNumbers: boolean;
  /** The one currency sign that the numbers came with. A second makes them text, which keeps both. */
  #currency: string | undefined;
  readonly #name: string;
  readonly #mustBeNumbers: boolean;
  readonly #place: Place;

  constructor(name: string, given: 'numbers' | 'strings' | undefined, place: Place) {
    this.#name = name;
    this.#place = place;
    this.#dictionary = new Dictionary(name);
    this.#mayBeNumbers = given !== 'strings';
    this.#mustBeNumbers = given === 'numbers';
    this.takesFractions = this.#mustBeNumbers;
    if (given === 'strings') this.numbers = undefined;
  }

  /** Makes room for `more` rows after the first `rows`, and if that takes new room, for the `likely` total too. */
  reserve(rows: number, more: number, likely: number, decimal: DecimalMark): void {
    if (this.#dictionary.entries.length > SPELLINGS_TO_KEEP) this.#tryNumbers(rows, decimal);
    const old = this.numbers ?? this.#codes;
    if (rows + more <= old.length) return;
    const capacity = Math.max(rows + more, likely);
    if (this.numbers) this.numbers = new Float64Array(capacity);
    else this.#codes = new Int32Array(capacity);
    (this.numbers ?? this.#codes).set(old.subarray(0, rows));
  }

  set(row: number, cell: string, decimal: DecimalMark): void {
    if (this.numbers) {
      const value = numberOf(cell, decimal);
      const text = cell.trim();
      const fits = this.takesFractions
        ? value !== undefined && (this.#mustBeNumbers || (!isCode(text) && this.#keepsCurrency(text)))
        : text === '' || (Number.isInteger(value) && String(value) === text);
      if (fits) {
        this.numbers[row] = value as number;
        return;
      }
      if (this.#mustBeNumbers) {
        const problem = `${quote(text)} is not a finite number; correct the cell or leave it empty.`;
        throw new DataError(problem, locate(this.#place, this.#name, row));
      }
      this.#becomeText(this.numbers, row, decimal);
    }
    this.#codes[row] = this.#dictionary.code(cell);
  }

  finish(rows: number, decimal: DecimalMark): Column {
    this.#tryNumbers(rows, decimal);
    const name = this.#name;
    if (this.numbers) return { kind: 'numbers', name, values: this.numbers.subarray(0, rows) };
    const codes = this.#codes.subarray(0, rows);
    return {
      kind: 'strings',
      name,
      codes,
      dictionary: this.#dictionary.entries,
      decimal,
    };
  }

  #tryNumbers(rows: number, decimal: DecimalMark): void {
    if (this.numbers || !this.#mayBeNumbers) return;
    const { entries } = this.#dictionary;
    // Marks alone, as in a column that only says NA or None, are categories.
    this.#mayBeNumbers =
      entries.every(
        (text) => numberOf(text, decimal) !== undefined && !isCode(text) && this.#keepsCurrency(text),
      ) && !entries.every(isMissingMark);
    if (!this.#mayBeNumbers) return;
    const parsed = Float64Array.from(['', ...entries], (text) => parseNumber(text, decimal));
    const codes = this.#codes;
    const numbers = new Float64Array(codes.length);
    for (let row = 0; row < rows; row++) numbers[row] = parsed[codes[row] + 1];
    this.numbers = numbers;
    this.takesFractions = true;
    this.#codes = new Int32Array(0);
    this.#dictionary = new Dictionary(this.#name);
  }

  #keepsCurrency(text: string): boolean {
    const sign = /\p{Sc}/u.exec(text)?.[0];
    this.#currency ??= sign;
    return sign === undefined || sign === this.#currency;
  }

  #becomeText(numbers: Float64Array, rows: number, decimal: DecimalMark): void {
    this.#codes = new Int32Array(numbers.length);
    for (let row = 0; row < rows; row++) {
      const text = Number.isNaN(numbers[row])
        ? ''
        : (this.#currency ?? '') + String(numbers[row]).replace('.', decimal);
      this.#codes[row] = this.#dictionary.code(text);
    }
    this.numbers = undefined;
  }
}
