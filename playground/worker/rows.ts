// What the page shows of a data set: a summary, and single rows.

import type { Column, ImageShape, Table } from 'steepest';
import { measureHandwriting } from '../handwriting.js';
import { imagePicture } from '../image-picture.js';
import type { DataSummary, Example } from '../messages.js';
import type { NamedDataset } from './sources.js';

const SAMPLES_SHOWN = 10;
const SAMPLES_MEASURED = 300;

export function summarise({ name, train, test }: NamedDataset): DataSummary {
  const shape = imageShapeOf(train);
  const spread = (count: number): ArrayLike<number>[] =>
    Array.from(
      { length: Math.min(count, train.rows) },
      (_, turn) => cellAt(train.columns[0], scatteredRow(train, turn)) as ArrayLike<number>,
    );
  return {
    name,
    rows: train.rows,
    testRows: test?.rows ?? 0,
    columns: train.columns.map((column) => column.name),
    sheet: train.sheet,
    sheets: train.sheets,
    target: train.target?.[0],
    notes: [...(train.notes ?? []), ...(test?.notes ?? [])],
    images: shape && {
      shape,
      samples: spread(SAMPLES_SHOWN).map((pixels) => imagePicture(pixels, shape)),
      handwriting: measureHandwriting(spread(SAMPLES_MEASURED), shape),
    },
  };
}

export function exampleOf(table: Table, turn: number): Example {
  const at = scatteredRow(table, turn);
  const cells = table.columns.map((column) => [column.name, cellAt(column, at)] as const);
  const shape = imageShapeOf(table);
  return {
    row: Object.fromEntries(cells),
    picture: shape && imagePicture(cells[0][1] as ArrayLike<number>, shape),
  };
}

function imageShapeOf({ columns: [first] }: Table): ImageShape | undefined {
  return first.kind === 'vectors' ? first.image : undefined;
}

/** Steps of the golden ratio spread evenly over the rows, which files often sort by class. */
function scatteredRow({ rows }: Table, turn: number): number {
  return Math.floor((((turn * (Math.sqrt(5) - 1)) / 2) % 1) * rows);
}

function cellAt(column: Column, row: number): unknown {
  if (column.kind === 'strings') return column.dictionary[column.codes[row]] ?? null;
  if (column.kind === 'vectors') {
    const { columns, values } = column.values;
    return column.missing?.[row] ? null : values.slice(row * columns, (row + 1) * columns);
  }
  const value = column.values[row];
  if (Number.isNaN(value)) return null;
  return column.origin === 'dates' ? new Date(value).toISOString() : value;
}
