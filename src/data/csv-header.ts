// Where a CSV file's rows start, and what its columns are called.

import { DataError, LimitError } from '../core/errors.js';
import { cleanLabel, isMissingMark, parseNumber, quote } from './cells.js';
import { isBlank, isNumeral, usualWidth } from './csv-dialect.js';
import { isDate } from './dates.js';
import { type ReadOptions, type Schema, TABLE_LIMITS } from './table.js';

export interface Layout {
  readonly names: readonly string[];
  /** The header's cells as the file spells them, if it has one. */
  readonly header?: readonly string[];
  /** How many rows come before the first row of data. */
  readonly skip: number;
  readonly notes: string[];
}

const LONGEST_PREAMBLE = 50;
const ROWS_TO_COMPARE = 500;

export function findLayout(rows: readonly string[][], { source, schema, header }: ReadOptions): Layout {
  const filled = rows.slice(0, ROWS_TO_COMPARE).filter((cells) => !isBlank(cells));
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
  const skip = rows.indexOf(first);
  if (header ?? (known >= 0 || !(schema ? fitsSchema(first, schema) : isData(first, body)))) {
    if (header === undefined && known < 0 && first.some(isNumeral)) {
      notes.push(
        'The first row was taken as a header, though it holds numbers; turn `header` off if it is data.',
      );
    }
    return { names: uniqueNames(first), header: first, skip: skip + 1, notes };
  }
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
    .findIndex((cells) => 2 * cells.filter((cell) => inputs.has(cleanLabel(cell))).length >= inputs.size);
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
