import { DataError, UsageError } from '../core/errors.js';
import { type DecimalMark, quote } from './cells.js';
import { ColumnGatherer } from './csv-column.js';
import { type Dialect, findDecimal, findDialect, isBlank, isNumeral, splitRows } from './csv-dialect.js';
import { findLayout, type Layout } from './csv-header.js';
import { addPlainRows } from './csv-plain.js';
import { type ReadOptions, TABLE_LIMITS, type Table, tooManyRows } from './table.js';
import { rowTooLong } from './text-stream.js';

/** The dialect, header and decimal mark are judged on this many characters, or more if rows are very long. */
const SAMPLE_LENGTH = 2 ** 17;

/** Takes the text of a CSV file block by block, and gives its rows as tables. */
export class CsvReader {
  rows = 0;
  rowsBefore = 0;
  readonly #options: ReadOptions;
  readonly #fixedKinds: boolean;
  #pending = '';
  readonly #blocks: string[] = [];
  /** How many more characters to wait for. */
  #wanted = SAMPLE_LENGTH;
  /** The line on which `#pending` starts. */
  #line = 1;
  #dialect: Dialect | undefined;
  #layout: Layout | undefined;
  #decimal: DecimalMark | undefined;
  #columns: ColumnGatherer[] | undefined;

  constructor(options: ReadOptions, fixedKinds: boolean) {
    if (![undefined, '.', ','].includes(options.decimal)) {
      throw new UsageError(`\`decimal\` cannot be ${quote(options.decimal)}; choose "." or ",".`);
    }
    this.#options = options;
    this.#fixedKinds = fixedKinds;
    this.#decimal = options.decimal;
  }

  push(block: string, final: boolean): void {
    this.#blocks.push(block);
    this.#wanted -= block.length;
    if (!final && this.#wanted > 0) return;
    // Joining gives one flat string, whose characters are quicker to reach than those of a sum of strings.
    this.#pending = [this.#pending].concat(this.#blocks.splice(0)).join('');
    this.#refuseBinary();
    this.#addPlainRows();
    this.#addOtherRows(final);
    if (this.#pending.length > TABLE_LIMITS.rowLength) throw rowTooLong(this.#options.source, this.#line);
    // Waiting for twice the text keeps a very long row from being split again for every block.
    this.#wanted = this.#pending.length;
  }

  #refuseBinary(): void {
    const text = this.#pending;
    const { source } = this.#options;
    if (text.includes('\0')) {
      const problem = 'this is not a text table; save it as CSV in UTF-8, or set `encoding` if it is UTF-16.';
      throw new DataError(problem, {
        file: source,
        line: this.#line + lineBreaks(text, text.indexOf('\0'), '\n'),
      });
    }
  }

  #addPlainRows(): void {
    const text = this.#pending;
    const dialect = this.#dialect;
    if (dialect?.newline !== '\n' || dialect.delimiter.length > 1 || this.#mayShowDecimal(text)) return;
    const { names, header } = this.#layout as Layout;
    const mostRows = Math.min(lineBreaks(text, text.length, '\n'), Math.ceil(text.length / names.length));
    const columns = this.#roomFor(mostRows);
    const { rows, end } = addPlainRows(text, dialect, this.#decimal ?? '.', header?.[0], columns, this.rows);
    this.rows += rows;
    this.#line += rows;
    this.#pending = text.slice(end);
  }

  #mayShowDecimal(text: string): boolean {
    return this.#decimal === undefined && /\d[.,]\d/.test(text);
  }

  #addOtherRows(final: boolean): void {
    const text = this.#pending;
    const { source, delimiter } = this.#options;
    const dialect = this.#dialect ?? findDialect(text, final, delimiter);
    const { data, errors, meta } = splitRows(text, dialect, final);
    // The row that a block cuts short can look wrong; it is judged with the next block.
    const error = errors.find(({ row }) => row < data.length);
    if (error) {
      const problem =
        'a quote opens here and does not close at the end of the cell; close it, and write a quote inside a cell as "".';
      throw new DataError(problem, {
        file: source,
        line: this.#line + lineBreaks(text, error.index, dialect.newline),
      });
    }
    const enough = final || this.#layout || data.length >= 20 || text.length > TABLE_LIMITS.rowLength;
    if (enough && (final || data.length > 0)) {
      this.#dialect = dialect;
      this.#addRows(data, text, dialect);
      this.#line += lineBreaks(text, meta.cursor, dialect.newline);
      this.#pending = text.slice(meta.cursor);
    }
  }

  /** The rows read since the last call. */
  take(): Table {
    const { header, notes } = this.#layout as Layout;
    const { source, schema } = this.#options;
    const { rows, rowsBefore } = this;
    const columns = this.#gatherers().map((column) => column.finish(rows, this.#decimal ?? '.'));
    this.#columns = undefined;
    this.rowsBefore += rows;
    this.rows = 0;
    const headerless = !header && (schema === undefined || schema.headerless);
    return { rows, columns, source, rowsBefore, notes: notes.splice(0), ...(headerless && { headerless }) };
  }

  #addRows(data: string[][], text: string, { delimiter, newline }: Dialect): void {
    const { source } = this.#options;
    const isFirst = this.#layout === undefined;
    this.#layout ??= findLayout(data, this.#options);
    const { names, header, skip } = this.#layout;
    // Files joined end to end repeat their header; one of a single cell or of numbers could be data.
    const repeated = names.length > 1 && !header?.every(isNumeral) ? header : undefined;
    const rows: string[][] = [];
    for (let at = isFirst ? skip : 0; at < data.length; at++) {
      const cells = data[at];
      if (isBlank(cells) || repeated?.every((name, column) => name === cells[column])) continue;
      if (cells.length !== names.length) {
        // A delimiter at the end of a line, in the header or in a row, adds nothing.
        const spare = cells.length > names.length ? cells.slice(names.length) : header?.slice(cells.length);
        if (!spare || !isBlank(spare)) {
          const before = data.slice(0, at).flat().join();
          const line = this.#line + at + lineBreaks(before, before.length, newline);
          const remedy =
            cells.length > names.length
              ? `put quotes around a cell that holds ${quote(delimiter)}`
              : 'complete it or remove it';
          const problem = `this row has ${cells.length} cell${cells.length === 1 ? '' : 's'} where the ${header ? 'header' : 'first row'} has ${names.length}; ${remedy}.`;
          throw new DataError(problem, { file: source, line });
        }
        while (cells.length < names.length) cells.push('');
      }
      rows.push(cells);
    }
    if (this.#mayShowDecimal(text)) this.#decimal = findDecimal(rows, delimiter, source);
    const decimal = this.#decimal ?? '.';
    const columns = this.#roomFor(rows.length);
    for (const cells of rows) {
      for (let at = 0; at < columns.length; at++) columns[at].set(this.rows, cells[at], decimal);
      this.rows++;
    }
  }

  #roomFor(more: number): ColumnGatherer[] {
    const columns = this.#gatherers();
    if (this.rows + more > Math.min(TABLE_LIMITS.rows, TABLE_LIMITS.values / columns.length)) {
      throw tooManyRows(this.#options.source);
    }
    if (more > 0) for (const column of columns) column.reserve(this.rows, more, this.#decimal ?? '.');
    return columns;
  }

  #gatherers(): ColumnGatherer[] {
    if (this.#columns) return this.#columns;
    const { source, schema } = this.#options;
    const numbers = new Set(schema?.numbers);
    this.#columns = (this.#layout as Layout).names.map((name) => {
      const kind = numbers.has(name) ? 'numbers' : 'strings';
      return new ColumnGatherer(name, this.#fixedKinds ? kind : undefined, {
        source,
        rowsBefore: this.rowsBefore,
      });
    });
    return this.#columns;
  }
}

function lineBreaks(text: string, end: number, newline: string): number {
  let count = 0;
  for (let at = text.indexOf(newline); at >= 0 && at < end; at = text.indexOf(newline, at + 1)) count++;
  return count;
}
