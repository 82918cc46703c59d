import { DataError } from '../core/errors.js';
import { checkFinite, type MatrixLike, toShapedMatrix } from '../core/matrix.js';
import { quote } from '../data/cells/cells.js';
import { columnFromCells, isRecord, tableFromRecords } from '../data/records.js';
import type { Column, Table } from '../data/table.js';
import type { Label } from '../metrics/evaluation.js';

/** A label or number for each row; a list of labels for each row; or a matrix of numbers. */
export type LabelValues = ArrayLike<Label> | readonly (readonly Label[])[] | MatrixLike;

export interface LabelledMatrix<Y extends LabelValues = LabelValues> {
  readonly x: MatrixLike;
  readonly y: Y;
}

/** Rows with their targets, in any form that `train` and `evaluate` take. */
export type Data = readonly object[] | LabelledMatrix | Table;

export function isTable(value: object): value is Table {
  const { rows, columns } = value as Table;
  return typeof rows === 'number' && Array.isArray(columns) && columns.every((column) => column?.kind);
}

/** Whether a value is a flat matrix, dense or sparse. */
export function isFlatMatrix(value: object): boolean {
  const { rows, columns, values } = value as Record<string, unknown>;
  return typeof rows === 'number' && typeof columns === 'number' && typeof values === 'object';
}

export function isArrayLike(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** Any form of labelled data as a table. `names` are the columns that `x` and `y` become; records' fields in `skip` are not read. */
export function toTable(
  data: Data,
  names: readonly [string, string] = ['x', 'y'],
  skip?: readonly string[],
): Table {
  if (Array.isArray(data) && !isArrayLike(data[0])) return tableFromRecords(data, { skip });
  if (typeof data === 'object' && data !== null) {
    if (isTable(data)) return data;
    if ('x' in data && 'y' in data) {
      const x = matrixColumn(names[0], data.x);
      checkFinite(x.values, names[0]);
      return { rows: x.values.rows, columns: [x, labelColumn(names[1], data.y, x.values.rows)] };
    }
  }
  throw new DataError(
    'the data must be an array of records, a table, or `{ x, y }` with the rows of numbers in x and their labels in y.',
  );
}

export function matrixColumn(name: string, source: MatrixLike): Column & { kind: 'vectors' } {
  if (!Array.isArray(source) && !isFlatMatrix(Object(source))) {
    throw new DataError(`${name} must be an array of rows, or a flat matrix: { rows, columns, values }.`);
  }
  return { kind: 'vectors', name, values: toShapedMatrix(source, name) };
}

function labelColumn(name: string, labels: LabelValues, rows: number): Column {
  const cells = isArrayLike(labels) ? labels : undefined;
  const matrix = cells ? undefined : matrixColumn(name, labels as MatrixLike);
  const count = cells?.length ?? matrix?.values.rows;
  if (count !== rows)
    throw new DataError(`x has ${rows} rows and y has ${count}; give one label for each row.`);
  if (matrix) checkFinite(matrix.values, name);
  if (!cells) return matrix as Column;
  for (let row = 0; row < rows; row++) {
    const cell = cells[row];
    if (isArrayLike(cell) ? Array.prototype.some.call(cell, isVoid) : isVoid(cell)) {
      throw new DataError(`y holds ${quote(cell)}; give a label or a finite number, or remove the row.`, {
        row: row + 1,
      });
    }
  }
  return columnFromCells(name, cells);
}

function isVoid(cell: unknown): boolean {
  return typeof cell === 'number'
    ? !Number.isFinite(cell)
    : cell === null || cell === undefined || isRecord(cell);
}
