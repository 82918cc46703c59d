// A table's target columns as numbers, for training and for evaluation alike.

import { DataError, LimitError } from '../core/errors.js';
import { copyRow } from '../core/matrix.js';
import { booleanOf, cleanLabel, isMissingMark, labelFinder, numberOf, quote } from '../data/cells/cells.js';
import { listOf } from '../data/cells/lists.js';
import { labelsOf, noSuchColumn, numbersOf, vectorsOf } from '../data/columns.js';
import {
  type Column,
  locate,
  type NumberColumn,
  type StringColumn,
  TABLE_LIMITS,
  type Table,
} from '../data/table.js';
import { type CellFormat, parseCell, valueIn } from '../features/formats.js';
import type { Label, Task } from '../metrics/evaluation.js';
import type { TargetScale } from '../metrics/regression.js';
import type { TargetColumns } from './spec.js';

export const MOST_CLASSES = 5000;

export interface EncodedTargets {
  /** The rows that have a target. */
  readonly rows: Uint32Array;
  /** `width` for each row of the table: a class number, the targets' values, or a 0 or 1 for each label. */
  readonly values: Int32Array | Float64Array | Uint8Array;
  readonly width: number;
  /** Labels outside the known classes, which are numbered after them. */
  readonly unseen: readonly Label[];
}

export interface TargetReading extends TargetColumns {
  readonly task: Task;
  readonly classes?: readonly Label[];
  /** In regression, how each target's cells are written, and which values stand for a missing one. */
  readonly scales?: readonly Pick<TargetScale, 'sentinels'>[];
  readonly formats?: readonly (CellFormat | null)[];
}

/** Distinct lists of labels, and which of them each row has; -1 for none. */
interface Lists {
  readonly codes: Int32Array;
  readonly lists: readonly (readonly Label[])[];
}

export function readTargets(table: Table, spec: TargetReading): EncodedTargets {
  const { task, layout, classes = [] } = spec;
  const columns = targetColumns(table, spec.columns);
  if (task === 'regress')
    return readNumbers(
      table,
      columns.map((column, at) => asAmounts(table, column, spec.formats?.[at])),
      layout === 'vector',
      spec.scales,
    );
  // Classes learned from one-hot rows may be given by number later.
  const isNumbered = task === 'classify' && layout === 'vector' && columns[0].kind === 'numbers';
  if (layout === 'cell' || isNumbered) return readLabels(table, columns[0], spec);
  const flags = readNumbers(
    table,
    layout === 'vector' ? columns : columns.map((column) => asFlags(table, column)),
    layout === 'vector',
  );
  if (flags.width !== classes.length) throw wrongWidth(table, spec, flags.width, classes.length);
  return task === 'classify' ? fromOneHot(table, spec, flags) : fromFlags(table, spec, flags);
}

export function wrongWidth(
  table: Table,
  { columns }: TargetColumns,
  found: number,
  wanted: number,
): DataError {
  const problem = `each row has ${found} targets, but the model has ${wanted}; give it rows of that width.`;
  return new DataError(problem, { file: table.source, column: columns[0] });
}

export function targetColumns(table: Table, names: readonly string[]): Column[] {
  return names.map((name) => {
    const column = table.columns.find((candidate) => candidate.name === name);
    if (!column) throw noSuchColumn(table, name, 'it is the target, so check the spelling or add it');
    return column;
  });
}

/** The chosen rows of a row-major array, side by side. */
export function pickRows(values: ArrayLike<number>, width: number, rows: Uint32Array): Float64Array {
  const picked = new Float64Array(rows.length * width);
  for (let at = 0; at < rows.length; at++) {
    for (let item = 0; item < width; item++) picked[at * width + item] = values[rows[at] * width + item];
  }
  return picked;
}

/** A column with one value a cell. A matrix of one column counts as that column. */
export function scalarColumn(table: Table, column: Column): NumberColumn | StringColumn {
  if (column.kind !== 'vectors') return column;
  if (column.values.columns !== 1) {
    const problem = `each row has ${column.values.columns} values where one is needed.`;
    throw new DataError(problem, { file: table.source, column: column.name });
  }
  return { kind: 'numbers', name: column.name, values: vectorItems(table, column).values };
}

/** Each cell of a column as a list of labels, which keep the type that they were given in. */
export function listsOf(table: Table, column: Column, task: Task, separator?: string): Lists {
  if (task === 'multilabel' && column.kind === 'vectors') {
    const { values, width } = vectorItems(table, column);
    const lists = Array.from({ length: table.rows }, (_, row) => [
      ...values.subarray(row * width, (row + 1) * width),
    ]);
    return { codes: Int32Array.from(lists, ([first], row) => (Number.isNaN(first) ? -1 : row)), lists };
  }
  const scalar = scalarColumn(table, column);
  const isNumbers = scalar.kind === 'numbers' && !scalar.origin;
  const { codes, lists } = isNumbers
    ? numberLists(numbersOf(table, scalar))
    : textLists(scalar, task, separator);
  if (task !== 'multilabel' || scalar.origin === 'lists') return { codes, lists };
  // In a file of text, an empty cell is how a row says that it has no labels.
  return { codes: codes.map((code) => (code < 0 ? lists.length : code)), lists: [...lists, []] };
}

function numberLists(values: Float64Array): Lists {
  const known = new Map<number, number>([[Number.NaN, -1]]);
  const lists: Label[][] = [];
  const codes = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    if (!known.has(values[row])) known.set(values[row], lists.push([values[row] + 0]) - 1);
    codes[row] = known.get(values[row]) as number;
  }
  return { codes, lists };
}

function textLists(column: NumberColumn | StringColumn, task: Task, separator?: string): Lists {
  const { codes, dictionary } = labelsOf(column);
  const toList =
    task === 'multilabel'
      ? (text: string): Label[] => listOf(text, separator)
      : (text: string): Label[] => [column.origin === 'booleans' ? text === 'true' : text];
  // Among numerals NA is a missing cell, as it is in a column of numbers. Among names it is a name.
  const marks = dictionary.map(isMissingMark);
  const isNumerals = marks.includes(false) && dictionary.every((text) => numberOf(text) !== undefined);
  if (!isNumerals || !marks.includes(true)) return { codes, lists: dictionary.map(toList) };
  return {
    codes: codes.map((code) => (marks[code] ? -1 : code)),
    lists: dictionary.map((text, code) => (marks[code] ? [] : toList(text))),
  };
}

/** Between two classes that say yes and no, any other spelling of those finds them too. */
function classFinder(classes: readonly Label[]): (label: Label) => number {
  const find = labelFinder(classes.map(cleanLabel));
  const flags = classes.map(booleanOf);
  if (classes.length !== 2 || !flags.includes(0) || !flags.includes(1)) return find;
  return (label) => (find(label) >= 0 ? find(label) : flags.indexOf(booleanOf(label)));
}

function readLabels(
  table: Table,
  column: Column,
  { task, classes = [], separator }: TargetReading,
): EncodedTargets {
  const { codes, lists } = listsOf(table, column, task, separator);
  const find = classFinder(classes);
  const unseen = new Map<Label, number>();
  const numbered = lists.map((list) =>
    list.map((label) => {
      const known = find(label);
      if (known >= 0) return known;
      if (!unseen.has(label)) unseen.set(label, classes.length + unseen.size);
      return unseen.get(label) as number;
    }),
  );
  const width = task === 'classify' ? 1 : classes.length + unseen.size;
  if (unseen.size > MOST_CLASSES || table.rows * width > TABLE_LIMITS.values) {
    const problem = `${classes.length + unseen.size} labels in ${table.rows} rows are too many; check that this is the target.`;
    throw new LimitError(problem, { file: table.source, column: column.name });
  }
  const rows = rowsWhere(table.rows, (row) => codes[row] >= 0);
  const values = task === 'classify' ? new Int32Array(table.rows) : new Uint8Array(table.rows * width);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (task === 'classify') values[row] = numbered[codes[row]][0];
    else for (const label of numbered[codes[row]]) values[row * width + label] = 1;
  }
  return { rows, values, width, unseen: [...unseen.keys()] };
}

/** A column of quantities or lengths of time as plain numbers. */
function asAmounts(table: Table, column: Column, format?: CellFormat | null): Column {
  if (!format || column.kind !== 'strings') return column;
  const { name, codes, dictionary, decimal } = column;
  const parsed = dictionary.map((text) => parseCell(text, format, { decimal }));
  const stray = parsed.findIndex((cell) => typeof cell !== 'number');
  if (stray < 0)
    return { kind: 'numbers', name, values: Float64Array.from(codes, (code) => valueIn(parsed[code])) };
  const problem = `${quote(dictionary[stray])} is not a number in the unit of the others; correct the cell, or name it in \`missing\`.`;
  throw new DataError(problem, locate(table, name, codes.indexOf(stray)));
}

function readNumbers(
  table: Table,
  columns: readonly Column[],
  asVectors: boolean,
  scales: TargetReading['scales'] = [],
): EncodedTargets {
  const { values, width } = asVectors ? vectorItems(table, columns[0]) : sideBySide(table, columns);
  scales.forEach(({ sentinels }, column) => {
    for (let at = column; sentinels && at < values.length; at += width) {
      if (sentinels.includes(values[at])) values[at] = Number.NaN;
    }
  });
  const rows = rowsWhere(table.rows, (row) => {
    for (let at = row * width; at < (row + 1) * width; at++) if (Number.isNaN(values[at])) return false;
    return true;
  });
  return { rows, values, width, unseen: [] };
}

function sideBySide(table: Table, columns: readonly Column[]): { values: Float64Array; width: number } {
  const width = columns.length;
  const values = new Float64Array(table.rows * width);
  const remedy = width === 1 ? 'set `task` to classify' : 'train one model for each column of classes';
  columns.forEach((column, at) => {
    const numbers = numbersOf(
      table,
      scalarColumn(table, column),
      `correct the cell, name it in \`missing\`, or ${remedy}`,
    );
    for (let row = 0; row < table.rows; row++) values[row * width + at] = numbers[row];
  });
  return { values, width };
}

/** Every item of a column of vectors; NaN for a missing vector. */
export function vectorItems(table: Table, column: Column): { values: Float64Array; width: number } {
  const { values: matrix, missing } = vectorsOf(table, column);
  const width = matrix.columns;
  const values = new Float64Array(table.rows * width).fill(Number.NaN);
  for (let row = 0; row < table.rows; row++) if (!missing?.[row]) copyRow(matrix, row, values, row * width);
  return { values, width };
}

/** Reads true, false, yes and no as 1 and 0. */
function asFlags(table: Table, column: Column): Column {
  if (column.kind !== 'strings') return column;
  const flags = column.dictionary.map(booleanOf);
  const values = Float64Array.from(column.codes, (code, row) => {
    const flag = code < 0 ? Number.NaN : flags[code];
    if (flag === undefined) throw notFlag(table, column.name, row, column.dictionary[code]);
    return flag;
  });
  return { kind: 'numbers', name: column.name, values };
}

function notFlag(table: Table, column: string, row: number, cell: unknown): DataError {
  const problem = `${quote(cell)} is not 0, 1, true or false; correct it, or train one model for each target.`;
  return new DataError(problem, locate(table, column, row));
}

function fromFlags(table: Table, { columns }: TargetColumns, encodedTargets: EncodedTargets): EncodedTargets {
  const { values, width } = encodedTargets;
  const stray = values.findIndex((value) => value !== 0 && value !== 1 && !Number.isNaN(value));
  if (stray < 0) return { ...encodedTargets, values: new Uint8Array(values) };
  throw notFlag(table, columns[(stray % width) % columns.length], Math.floor(stray / width), values[stray]);
}

function fromOneHot(table: Table, spec: TargetColumns, encodedTargets: EncodedTargets): EncodedTargets {
  const { rows, values: flags, width } = fromFlags(table, spec, encodedTargets);
  const values = new Int32Array(table.rows);
  for (const row of rows) {
    const items = flags.subarray(row * width, (row + 1) * width);
    values[row] = items.indexOf(1);
    if (values[row] < 0 || values[row] !== items.lastIndexOf(1)) {
      const problem = 'a one-hot row needs exactly one 1; correct it, or set `task` to multilabel.';
      throw new DataError(problem, locate(table, spec.columns[0], row));
    }
  }
  return { rows, values, width: 1, unseen: [] };
}

function rowsWhere(count: number, holds: (row: number) => boolean): Uint32Array {
  const rows = new Uint32Array(count);
  let length = 0;
  for (let row = 0; row < count; row++) if (holds(row)) rows[length++] = row;
  return rows.subarray(0, length);
}

/** The 0s and 1s of the row at each position in `rows`, with no copy. */
export function labelsAt(
  { values, width }: EncodedTargets,
  rows: Uint32Array,
): (at: number) => ArrayLike<number> {
  return (at) => values.subarray(rows[at] * width, (rows[at] + 1) * width);
}
