import { DataError, UsageError } from '../../core/errors.js';
import { type DecimalMark, quote } from '../cells/cells.js';
import { emptyRowsNote } from '../padding.js';
import { type ReadOptions, TABLE_LIMITS, type Table, tooManyRows } from '../table.js';
import { decodeUtf8, rowTooLong } from '../text-stream.js';
import { ColumnGatherer } from './column.js';
import { findDecimal, findDialect, isBlank, SEP_LINE, usualWidth } from './dialect.js';
import { findLayout, type Layout, RepeatedHeaders } from './header.js';
import type { NumberForm, NumberRows } from './numbers.js';
import { addPlainRows, isPlain, SPARE_BYTES } from './plain.js';
import { betterQuoting, rowsInside } from './quoting.js';
import { type Dialect, lineBreaks, type Row, splitRows } from './split.js';

/** The dialect, header and decimal mark are judged on this many bytes, or more if rows are very long. */
const SAMPLE_BYTES = 2 ** 17;
/** Room is made for this many rows at a time. */
const ROWS_AT_ONCE = 256;
/** The first rows say little of how many a file holds, so room grows by no more than this factor. */
const MOST_GROWTH = 64;
/** Filling out short rows without a bound would let a small file make a vast table. */
const MOST_CELLS_ADDED = 64;
/** A file, and each of several that were joined end to end, may start with one. */
const BYTE_ORDER_MARKS = /(?<=^|\n)\uFEFF+/g;

/** Takes a CSV file as blocks of UTF-8, and gives its rows as tables. */
export class CsvReader {
  rows = 0;
  rowsBefore = 0;
  readonly #options: ReadOptions;
  /** The rows are for a model: their kinds are fixed, and one of empty cells needs an answer like any other. */
  readonly #forModel: boolean;
  /** The first `#length` bytes are yet to be read. */
  #pending = new Uint8Array(0);
  #length = 0;
  #wanted = SAMPLE_BYTES;
  /** The line on which `#pending` starts. */
  #line = 1;
  #dialect: Dialect | undefined;
  #layout: Layout | undefined;
  #headers: RepeatedHeaders | undefined;
  #decimal: DecimalMark | undefined;
  #columns: ColumnGatherer[] | undefined;
  /** For each cell of a row, its column. */
  #order: readonly number[] = [];
  #emptyRows = 0;
  /** Whether it is known that quotes enclose cells, or the user has been told of the doubt. */
  #quotesJudged: boolean;
  readonly #notes: string[] = [];

  /** The bytes that have come, and how many will in all, where the rows are to be one table. */
  #received = 0;
  readonly #size: number | undefined;

  constructor(options: ReadOptions, forModel: boolean, size?: number) {
    if (![undefined, '.', ','].includes(options.decimal)) {
      throw new UsageError(`\`decimal\` cannot be ${quote(options.decimal)}; choose "." or ",".`);
    }
    this.#options = options;
    this.#forModel = forModel;
    this.#size = size;
    this.#quotesJudged = options.quotes !== undefined;
    this.#decimal = options.decimal;
  }

  push(block: Uint8Array, final: boolean): void {
    this.#append(block);
    this.#received += block.length;
    if (!final && this.#length < this.#wanted) return;
    // Cutting after a line end never cuts a character.
    const all = this.#pending.subarray(0, this.#length);
    const end = final ? all.length : all.findLastIndex((byte) => byte === 10 || byte === 13) + 1;
    const start = this.#addPlainRows(end);
    const rest = start < end || final ? this.#addOtherRows(this.#text(start, end), final) : '';
    const tail = all.slice(end);
    this.#length = 0;
    this.#append(new TextEncoder().encode(rest));
    this.#append(tail);
    if (rest.length + tail.length > TABLE_LIMITS.rowLength)
      throw rowTooLong(this.#options.source, this.#line);
    // Waiting for twice the bytes keeps a very long row from being split again for every block.
    this.#wanted = Math.min(2 * this.#length, Math.max(TABLE_LIMITS.rowLength + 1, 1.25 * this.#length));
  }

  /** How plain rows are being read, if every column is numbers so far. */
  numberForm(): NumberForm | undefined {
    const [dialect, decimal] = [this.#dialect, this.#decimal];
    if (!dialect || !decimal || !isPlain(dialect)) return undefined;
    const columns = this.#gatherers();
    if (columns.some(({ numbers }, at) => !numbers || this.#order[at] !== at)) return undefined;
    const takesFractions = columns.map((column) => column.takesFractions);
    return { dialect, decimal, oddStarts: (this.#headers as RepeatedHeaders).starts, takesFractions };
  }

  /** Adds the rows that come next in the file, unless a row is still open or the `form` that they were read in has changed. */
  addNumberRows({ columns, bytes, lines }: NumberRows, form: NumberForm): boolean {
    this.#wanted = 0;
    this.push(new Uint8Array(0), false);
    if (this.#length > 0 || this.numberForm()?.dialect !== form.dialect) return false;
    const rows = columns[0].length;
    this.#received += bytes;
    for (const [at, { numbers }] of this.#roomFor(rows).entries()) numbers?.set(columns[at], this.rows);
    this.rows += rows;
    this.#line += lines;
    return true;
  }

  /** The rows read since the last call. */
  take(): Table {
    const { header, rowNames } = this.#layout as Layout;
    const { source, schema } = this.#options;
    const { rows, rowsBefore } = this;
    const columns = this.#gatherers()
      .slice(rowNames ? 1 : 0)
      .map((column) => column.finish(rows, this.#decimal ?? '.'));
    this.#columns = undefined;
    this.rowsBefore += rows;
    this.rows = 0;
    const notes = [...this.#notes.splice(0), ...emptyRowsNote(this.#emptyRows)];
    const headerless = !header && (schema === undefined || schema.headerless);
    return { rows, columns, source, rowsBefore, notes, ...(headerless && { headerless }) };
  }

  #append(bytes: Uint8Array): void {
    const needed = this.#length + bytes.length + SPARE_BYTES;
    if (needed > this.#pending.length) {
      const old = this.#pending.subarray(0, this.#length);
      this.#pending = new Uint8Array(2 * needed);
      this.#pending.set(old);
    }
    this.#pending.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #text(start: number, end: number): string {
    return decodeUtf8(this.#pending.subarray(start, end), this.#options.source);
  }

  /** Adds the regular rows at the start of the pending bytes, and gives the position after them. */
  #addPlainRows(end: number): number {
    const dialect = this.#dialect;
    if (!dialect || !isPlain(dialect)) return 0;
    const lines = this.#pending.lastIndexOf(10, Math.max(0, end - 1)) + 1;
    if (end === 0 || lines === 0) return 0;
    let decoded: string | undefined;
    const text = (): string => {
      decoded ??= this.#text(0, lines);
      return decoded;
    };
    if (this.#decimal === undefined && mayShowDecimal(text())) return 0;
    const block = { bytes: this.#pending, end: lines, text, at: 0, extraBytes: 0, emptyLines: 0 };
    const { starts } = this.#headers as RepeatedHeaders;
    const room = Math.min(ROWS_AT_ONCE, Math.ceil(lines / this.#order.length));
    for (let rows = room; rows === room; ) {
      const columns = this.#roomFor(room);
      rows = addPlainRows(block, dialect, this.#decimal ?? '.', starts, columns, this.rows, room);
      this.rows += rows;
      this.#line += rows;
    }
    this.#line += block.emptyLines;
    return block.at;
  }

  /** Adds the whole rows in any text, and gives what is left. */
  #addOtherRows(given: string, final: boolean): string {
    const text = given.includes('\uFEFF') ? given.replace(BYTE_ORDER_MARKS, '') : given;
    if (text.includes('\0')) {
      const problem = 'this is not a text table; save it as CSV in UTF-8, or set `encoding` if it is UTF-16.';
      throw this.#error(problem, text, text.indexOf('\0'));
    }
    let dialect = this.#dialect ?? findDialect(text, final, this.#options);
    let rows = splitRows(text, dialect, final);
    if (this.#options.quotes !== false) {
      const width = this.#order.length || usualWidth(rows.map(({ cells }) => cells));
      const quoting = betterQuoting(text, rows, dialect, width, final);
      if (quoting && !(quoting === 'none' && this.#options.quotes)) {
        dialect = { ...dialect, quoting };
        rows = splitRows(text, dialect, final);
      }
    }
    const enough = final || this.#layout || rows.length >= 20 || text.length > TABLE_LIMITS.rowLength;
    if (!enough || (!final && rows.length === 0)) return text;
    if (
      dialect.quoting === 'none' &&
      this.#dialect?.quoting !== 'none' &&
      this.#options.quotes === undefined
    ) {
      this.#notes.push('Quote marks were read as part of the text; turn `quotes` on if they enclose cells.');
    }
    this.#dialect = dialect;
    this.#addRows(rows, text, dialect);
    const end = rows.at(-1)?.end ?? 0;
    this.#line += lineBreaks(text, end, dialect.newline);
    return text.slice(end);
  }

  #addRows(rows: readonly Row[], text: string, dialect: Dialect): void {
    const open = rows.find(({ badQuote }) => badQuote !== undefined);
    if (open) {
      const problem =
        'a quote opens here and does not close at the end of the cell; close it, and write a quote inside a cell as "". If no cell is quoted, turn `quotes` off.';
      throw this.#error(problem, text, open.badQuote as number);
    }
    const skip = this.#layout ? 0 : this.#findLayout(rows, text);
    this.#judgeQuotes(rows.slice(skip), text, dialect);
    const records: { cells: string[]; order: readonly number[] }[] = [];
    for (const row of rows.slice(skip)) {
      const cells = this.#recordOf(row, text, dialect);
      if (cells) records.push({ cells, order: this.#order });
    }
    if (this.#decimal === undefined && mayShowDecimal(text)) {
      const cells = records.map((record) => record.cells);
      this.#decimal = findDecimal(cells, dialect.delimiter, this.#options.source);
    }
    const decimal = this.#decimal ?? '.';
    this.#roomFor(records.length);
    const columns = this.#gatherers();
    for (const { cells, order } of records) {
      for (let at = 0; at < order.length; at++) columns[order[at]].set(this.rows, cells[at], decimal);
      this.rows++;
    }
  }

  /** Gives the number of rows above the first record. */
  #findLayout(rows: readonly Row[], text: string): number {
    const first = SEP_LINE.test(text) ? 1 : 0;
    const cells = rows.slice(first).map((row) => row.cells);
    const startQuoted = text[rows.at(-1)?.start ?? 0] === '"';
    this.#layout = findLayout(cells, this.#options, startQuoted);
    const { names, skip, notes } = this.#layout;
    this.#headers = new RepeatedHeaders(
      this.#layout,
      rows.slice(0, first + skip).map((row) => row.cells),
    );
    this.#order = names.map((_, at) => at);
    this.#notes.push(...notes);
    return first + skip;
  }

  /** A file that quotes nothing can still be valid CSV, if its quote marks and inch marks happen to pair up. */
  #judgeQuotes(rows: readonly Row[], text: string, dialect: Dialect): void {
    if (this.#quotesJudged || !text.includes('"')) return;
    const spanning = rows.filter(({ cells }) => cells.some((cell) => cell.includes(dialect.delimiter)));
    const swallowing = spanning.filter((row) => rowsInside(text, row, dialect, this.#order.length) > 1);
    this.#quotesJudged = spanning.length > 0;
    if (2 * swallowing.length <= spanning.length) return;
    const line = this.#lineAt(text, swallowing[0].start);
    this.#notes.push(
      `The quoted cell on line ${line} spans lines that look like rows; turn \`quotes\` off if they are.`,
    );
  }

  /** A row's cells, one for each column, or undefined if it is no record. */
  #recordOf(row: Row, text: string, dialect: Dialect): string[] | undefined {
    const { cells } = row;
    const { header, rowNames } = this.#layout as Layout;
    const width = this.#order.length;
    const isEmpty = isBlank(cells);
    // An empty line is a record only where there is one column, and so no delimiter to show it.
    if (isEmpty && cells.length === 1 && width > 1) return undefined;
    if (isEmpty && !this.#forModel) {
      this.#emptyRows++;
      return undefined;
    }
    const repeated = !isEmpty && (this.#headers as RepeatedHeaders).match(cells);
    if (repeated) {
      if (repeated !== true) this.#order = repeated;
      return undefined;
    }
    if (cells.length !== width) {
      // A delimiter at the end of a line, in the header or in a row, adds nothing.
      const spare = cells.length > width ? cells.slice(width) : header?.slice(cells.length);
      const isHarmless = isEmpty || (spare && isBlank(spare) && !(rowNames && cells.length < width));
      if (!isHarmless || width - cells.length > MOST_CELLS_ADDED) {
        throw this.#error(this.#raggedProblem(cells, dialect), text, row.start);
      }
      while (cells.length < width) cells.push('');
    }
    return cells;
  }

  #raggedProblem(cells: readonly string[], { delimiter, aligned }: Dialect): string {
    const { header, rowNames } = this.#layout as Layout;
    const width = this.#order.length;
    const model = header && !rowNames ? 'header' : 'first row';
    const problem = `this row has ${cells.length} cell${cells.length === 1 ? '' : 's'} where the ${model} has ${width}`;
    if (cells.length < width) return `${problem}; complete it or remove it.`;
    if (header && width > 1 && cells.at(-1)?.trim() === header.at(-1)?.trim())
      return `${problem}; it ends in the header of another file, so end each file with a line break before joining them.`;
    const lacksName = header && cells.length === width + 1 && this.rowsBefore + this.rows === 0;
    const quoting = `put quotes around a cell that holds ${quote(aligned ? ' ' : delimiter)}`;
    return `${problem}; ${quoting}${lacksName ? ', or add the name that the header lacks' : ''}.`;
  }

  #lineAt(text: string, position: number): number {
    return this.#line + lineBreaks(text, position, this.#dialect?.newline ?? '\n');
  }

  #error(problem: string, text: string, position: number): DataError {
    return new DataError(problem, { file: this.#options.source, line: this.#lineAt(text, position) });
  }

  /** The columns in the order of a row's cells, with room for `more` rows. */
  #roomFor(more: number): ColumnGatherer[] {
    const columns = this.#gatherers();
    // The scanner asks for room that it may not need.
    if (this.rows + more - ROWS_AT_ONCE > Math.min(TABLE_LIMITS.rows, TABLE_LIMITS.values / columns.length)) {
      throw tooManyRows(this.#options.source);
    }
    // Room that is never written takes no memory, so growing in big steps is cheap, and saves copying.
    const growth = this.#size ? Math.min(MOST_GROWTH, 1.25 * Math.max(1, this.#size / this.#received)) : 4;
    const likely = Math.ceil(growth * this.rows);
    if (more > 0) for (const column of columns) column.reserve(this.rows, more, likely, this.#decimal ?? '.');
    return this.#order.map((at) => columns[at]);
  }

  #gatherers(): ColumnGatherer[] {
    if (this.#columns) return this.#columns;
    const { source, schema } = this.#options;
    const numbers = new Set(schema?.numbers);
    this.#columns = (this.#layout as Layout).names.map((name) => {
      const kind = numbers.has(name) ? 'numbers' : 'strings';
      return new ColumnGatherer(name, this.#forModel ? kind : undefined, {
        source,
        rowsBefore: this.rowsBefore,
      });
    });
    return this.#columns;
  }
}

function mayShowDecimal(text: string): boolean {
  return /\d[.,]\d/.test(text);
}
