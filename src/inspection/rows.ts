// A table's rows as a reader would like to see them.

import { copyRow } from '../core/matrix.js';
import type { Picture } from '../data/images/picture.js';
import type { Column, ImageShape, Table, VectorColumn } from '../data/table.js';
import type { ScoredPredictions } from './scored-predictions.js';

export type ImageColumn = VectorColumn & { readonly image: ImageShape };

export function imageColumn({ columns }: Table): ImageColumn | undefined {
  return columns.find(
    (column): column is ImageColumn => column.kind === 'vectors' && column.image !== undefined,
  );
}

/** The images that a model read. Rows from a bare matrix take their shape from the model. */
export function imagesOf({ table, parts }: ScoredPredictions): ImageColumn | undefined {
  const feature = parts.features.features.find((one) => one.kind === 'vector' && one.image);
  const column = table.columns.find(({ name }) => name === feature?.name);
  return feature?.kind === 'vector' && feature.image && column?.kind === 'vectors'
    ? { ...column, image: feature.image }
    : undefined;
}

export function pictureAt({ values, image }: ImageColumn, row: number): Picture {
  const exact = new Float32Array(values.columns);
  copyRow(values, row, exact, 0);
  return { ...image, pixels: new Uint8Array(Uint8ClampedArray.from(exact).buffer) };
}

/** The cell as text, which is empty where the cell is. */
export function cellText(column: Column, row: number): string {
  if (column.kind === 'strings') return column.dictionary[column.codes[row]] ?? '';
  if (column.kind === 'numbers') return numberText(column.values[row], column.origin === 'dates');
  const items = new Float32Array(column.values.columns);
  copyRow(column.values, row, items, 0);
  const first = Array.from(items.subarray(0, 4), (item) => Number(item.toPrecision(3)));
  return column.missing?.[row] ? '' : `[${first.join(', ')}${items.length > 4 ? ', …' : ''}]`;
}

export function numberText(value: number, isDate = false): string {
  if (Number.isNaN(value)) return '';
  if (isDate) return (new Date(value).toJSON() ?? '').replace(/T00:00:00\.000Z|\.000Z/, '');
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

/** The columns that the model read, those in `first` leading. */
export function inputColumns(
  { table, parts }: ScoredPredictions,
  first: readonly { name: string }[] = [],
): Column[] {
  const byName = new Map(table.columns.map((column) => [column.name, column]));
  const names = new Set([...first, ...parts.features.features].map(({ name }) => name));
  return [...names].flatMap((name) => byName.get(name) ?? []);
}
