// Where a CSV file's rows start, and what its columns are called.

import { DataError, LimitError } from '../../core/errors.js';
import { cleanLabel, isMissingMark, parseNumber, quote } from '../cells/cells.js';
import { isDate } from '../cells/dates.js';
import { matchNames } from '../match-names.js';
import { type ReadOptions, type Schema, TABLE_LIMITS } from '../table.js';
import { isBlank, isNumeral, usualWidth } from './dialect.js';

export interface Layout {
  readonly names: readonly string[];
  /** The header's cells as the file spells them, if it has one. */
  readonly header?: readonly string[];
  /** Each row starts with a name that has no heading, as R writes it. It is the first of `names`, and is empty. */
  readonly rowNames?: boolean;
  /** How many rows come before the first row of data. */
  readonly skip: number;
  readonly notes: string[];
}

const LONGEST_PREAMBLE = 50;
export const ROWS_TO_COMPARE = 500;
/** What fewer rows than this have in common could be chance. */
const ROWS_TO_SHOW_A_PATTERN = 5;

/** `startQuoted` says that the rows' first cells were in quotes. */
export function findLayout(
  rows: readonly string[][],
  { source, schema, header }: ReadOptions,
  startQuoted = false,
): Layout {
  const filled = rows.filter((cells) => !isBlank(cells)).slice(0, ROWS_TO_COMPARE);
  if (filled.length === 0)
    throw new DataError('there are no rows; check that this is the right file.', { file: source });
  const known = header === false || schema?.headerless ? -1 : findKnownHeader(filled, schema);
  const start = known >= 0 ? known : countTitleRows(filled);
  const [first, ...body] = filled.slice(start);
  if (first.length > TABLE_LIMITS.columns) {
    throw new LimitError(`over ${TABLE_LIMITS.columns} columns; store a matrix this wide as NPY.`, {
      file: source,
    });
  }
  const notes =
    start > 0
      ? [
          `Skipped ${start} line${start > 1 ? 's' : ''} above the table, starting ${quote(filled[0].join(' ').trim())}.`,
        ]
      : [];
  const top = rows.indexOf(first);
  if (header !== false && !schema?.headerless && hasRowNames(first, body, startQuoted)) {
    notes.push('Left out the first cell of each row, which has no heading, as a row name.');
    const names = ['', ...matchNames(uniqueNames(first), schema)];
    return { names, header: first, rowNames: true, skip: top + 1, notes };
  }
  if (header ?? (known >= 0 || !(schema ? fitsSchema(first, schema) : isData(first, body)))) {
    if (header === undefined && known < 0 && first.some(isNumeral)) {
      notes.push(
        'The first row was taken as a header, though it holds numbers; turn `header` off if it is data.',
      );
    }
    const hasUnits = body.length > ROWS_TO_SHOW_A_PATTERN && isUnits(body[0], body.slice(1));
    if (hasUnits)
      notes.push(`Skipped the row below the header as units: ${quote(trimmed(body[0]).join(' ').trim())}.`);
    const skip = (hasUnits ? rows.indexOf(body[0]) : top) + 1;
    return { names: matchNames(uniqueNames(first), schema), header: first, skip, notes };
  }
  // With nothing above them, the first records may be empty.
  const skip = start > 0 ? top : 0;
  if (!schema) {
    notes.push(`There is no header, so the columns are named 1 to ${first.length}.`);
    return { names: first.map((_, at) => String(at + 1)), skip, notes };
  }
  const names = namesByPosition(first.length, schema);
  if (!names) {
    const problem = `there is no header, and rows have ${first.length} cells where training had ${schema.names.length}; give the same columns, with or without the target.`;
    throw new DataError(problem, { file: source });
  }
  if (!schema.headerless)
    notes.push('There is no header, so the columns are taken in the order of training.');
  return { names, skip, notes };
}

/** The first row that names half or more of the columns that a model reads. */
function findKnownHeader(rows: readonly string[][], schema: Schema | undefined): number {
  if (!schema) return -1;
  const inputs = new Set(schema.inputs);
  return rows
    .slice(0, LONGEST_PREAMBLE)
    .map((cells) => matchNames(cells.map(cleanLabel), schema))
    .findIndex((names) => 2 * names.filter((name) => inputs.has(name)).length >= inputs.size);
}

/** Whether each row has one cell more than a header of words, and the first of them differs from row to row. */
function hasRowNames(first: readonly string[], body: readonly string[][], startQuoted: boolean): boolean {
  if (first.length < 2 || first.some((cell) => cell.trim() === '') || first.every(isValue)) return false;
  const rows = body.filter((cells) => cells.join() !== first.join());
  if (rows.length < (startQuoted ? 1 : ROWS_TO_SHOW_A_PATTERN)) return false;
  if (
    rows.some(({ length }) => length !== first.length + 1) ||
    isBlank(rows.map((cells) => cells[first.length]))
  )
    return false;
  // Where files were joined, the names start again after each header.
  const end = body.findIndex(({ length }) => length === first.length);
  const names = rows.slice(0, end > 0 ? end : undefined).map(([name]) => name.trim());
  return (
    new Set(names).size === names.length &&
    (startQuoted || !names.some((name) => /^-?\d*\.\d+$|^$/.test(name)))
  );
}

/** Finds the titles and headers that come again where files were joined end to end. */
export class RepeatedHeaders {
  /** The cells that such a row can start with. */
  readonly starts = new Set<string>();
  readonly #columns = new Map<string, number>();
  readonly #above = new Set<string>();
  readonly #rowNames: boolean;

  /** `above` are the rows above the first record, the header included. */
  constructor({ header = [], rowNames = false }: Layout, above: readonly string[][]) {
    this.#rowNames = rowNames;
    // A header of one cell, or of numbers, could be data.
    if (header.length < 2 || header.every(isNumeral)) return;
    for (const [at, name] of uniqueNames(header).entries()) this.#columns.set(name.toLowerCase(), at);
    // Names that differ in case alone leave only the exact header to be found, among the rows above.
    if (this.#columns.size < header.length) this.#columns.clear();
    for (const cells of above.filter((row) => !isBlank(row))) this.#above.add(trimmed(cells).join('\0'));
    for (const cell of [...header, ...above.map(([first]) => first)].map((text) => text.trim())) {
      if (cell !== '' || header[0].trim() === '')
        for (const form of [cell, cell.toLowerCase(), cell.toUpperCase()]) this.starts.add(form);
    }
  }

  /** For a header, the column of each cell from there on; true for a title; otherwise false. */
  match(cells: readonly string[]): readonly number[] | boolean {
    if (!this.starts.has(cells[0].trim())) return false;
    const order = uniqueNames(cells).map((name) => this.#columns.get(name.toLowerCase()) ?? -1);
    if (order.length !== this.#columns.size || order.includes(-1) || new Set(order).size < order.length) {
      return this.#above.has(trimmed(cells).join('\0'));
    }
    return this.#rowNames ? [0, ...order.map((at) => at + 1)] : order;
  }
}

function trimmed(cells: readonly string[]): string[] {
  return cells.map((cell) => cell.trim());
}

/** Titles and comments have a cell or two, where the table's rows have more. */
function countTitleRows(rows: readonly string[][]): number {
  const width = usualWidth(rows);
  for (let at = 0; at < Math.min(LONGEST_PREAMBLE, rows.length - 1); at++) {
    const cells = rows[at];
    const texts = cells.filter((cell) => cell.trim() !== '');
    const isComment = cells[0].startsWith('#') && cells.length !== width;
    const isAlone = texts.length === 1 && cells[0].trim() !== '' && width > 1 && !isNumeral(texts[0]);
    if (isComment || (isAlone && (width > 2 || cells.length === 1))) continue;
    // A longer title looks like a short header, unless the real header follows it.
    const next = rows.findIndex(
      (later, index) => index > at && later.length >= width && later[1]?.trim() !== '',
    );
    const isShort = isAlone || (2 * texts.length <= width && texts.length <= 3);
    if (isShort && next > 0 && namesValues(rows[next], rows.slice(next + 1))) continue;
    return at;
  }
  return rows.length > LONGEST_PREAMBLE ? 0 : rows.length - 1;
}

function isValue(text: string): boolean {
  return isNumeral(text) || isDate(text);
}

function cellsBelow(body: readonly string[][], column: number, limit = body.length): string[] {
  return body
    .slice(0, limit)
    .map((cells) => cells[column]?.trim() ?? '')
    .filter((cell) => !isMissingMark(cell));
}

/** Whether some word in `first` stands above numbers or dates. */
function namesValues(first: readonly string[], body: readonly string[][]): boolean {
  return first.some((cell, column) => {
    if (isValue(cell) || isMissingMark(cell)) return false;
    const below = cellsBelow(body, column, 50);
    return below.length > 0 && below.filter(isValue).length >= 0.9 * below.length;
  });
}

/** Whether a row has words above several columns of numbers, and nothing that the rows below it have. */
function isUnits(cells: readonly string[], body: readonly string[][]): boolean {
  const words = trimmed(cells).flatMap((word, column) => (isMissingMark(word) ? [] : { word, column }));
  if (words.some(({ word }) => isValue(word) || /^\W*\d(?!\/)/.test(word))) return false;
  let aboveNumbers = 0;
  for (const { word, column } of words) {
    const below = cellsBelow(body, column);
    if (below.includes(word)) return false;
    if (below.length > 0 && below.every(isNumeral)) aboveNumbers++;
  }
  // Over one column, a word such as "pending" is more likely, unless it is in brackets.
  return aboveNumbers > (words.every(({ word }) => /^[[(].*[\])]$/.test(word)) ? 0 : 1);
}

/** Whether the first row looks like the rows below it. */
function isData(first: readonly string[], body: readonly string[][]): boolean {
  if (namesValues(first, body)) return false;
  // pandas numbers the columns that have no name.
  const numerals = first.filter(isNumeral);
  if (numerals.length >= 3 && numerals.every((cell, at) => cell.trim() === String(at))) return false;
  let recurs = false;
  let standsOut = false;
  first.forEach((cell, column) => {
    if (isValue(cell) || isMissingMark(cell)) return;
    const below = cellsBelow(
      body.filter((cells) => cells.some((other, at) => other !== first[at])),
      column,
    );
    if (below.includes(cell.trim())) recurs = true;
    else if (10 * new Set(below).size <= below.length) standsOut = true;
  });
  return recurs || (first.some(isValue) && !standsOut);
}

/** Whether a row that names none of a model's columns can be a row of its data. */
function fitsSchema(first: readonly string[], schema: Schema): boolean {
  const names = namesByPosition(first.length, schema);
  if (!names) return Boolean(schema.headerless) || first.some((cell) => !Number.isNaN(parseNumber(cell)));
  const numbers = new Set(schema.numbers);
  const cells = first.filter((cell, at) => numbers.has(names[at]) && !isMissingMark(cell));
  return cells.length > 0 ? cells.some(isNumeral) : Boolean(schema.headerless);
}

function namesByPosition(width: number, { names, inputs, targets }: Schema): readonly string[] | undefined {
  return [names, names.filter((name) => !targets.includes(name)), inputs].find(
    ({ length }) => length === width,
  );
}

/** A blank name becomes the column's position, and a repeated one gains a number: `x`, `x (2)`. */
function uniqueNames(header: readonly string[]): string[] {
  const taken = new Map<string, number>();
  return header.map((cell, at) => {
    const base = cleanLabel(cell) || String(at + 1);
    let name = base;
    while (taken.has(name)) {
      const copies = (taken.get(base) as number) + 1;
      taken.set(base, copies);
      name = `${base} (${copies})`;
    }
    taken.set(name, 1);
    return name;
  });
}
