import { type DenseMatrix, isSparse, type Matrix, type SparseMatrix } from '../core/matrix.js';
import { sampleRows } from '../core/sample.js';
import { vectorOf } from '../data/cells/lists.js';
import type { Column, VectorColumn } from '../data/table.js';
import { fitUsualVectors } from './outliers.js';
import type { Scaling, VectorFeature } from './spec.js';

/**
 * For dense vectors of floats. `standard`: each item gets mean 0 and deviation 1. `shared`: each gets mean 0,
 * and one scale for all keeps the vectors' geometry. `none` leaves every vector but an image as it is.
 * Images are divided by 255; with `shared`, bright ones are centred too.
 */
export type VectorScheme = 'standard' | 'shared' | 'none';

/** A deviation this small beside the mean is float32's rounding. */
const ROUNDING = 1e-7;
const SAMPLE_ROWS = 256;
const UNSCALED: Scaling = { center: 0, scale: 1 };

export function fitVector(column: VectorColumn, rows: Uint32Array, scheme: VectorScheme): VectorFeature {
  const { name, values, image, missing } = column;
  const present = missing ? rows.filter((row) => !missing[row]) : rows;
  const scaling = fitScaling(column, present, scheme);
  const usual = fitUsualVectors(values, present, scaling, image !== undefined);
  return { kind: 'vector', name, length: values.columns, ...scaling, ...(image && { image }), ...usual };
}

function fitScaling(
  { values: matrix, image }: VectorColumn,
  present: Uint32Array,
  scheme: VectorScheme,
): Scaling {
  if (image) return { center: scheme === 'shared' ? brightCenter(matrix, present) : 0, scale: 1 / 255 };
  if (scheme === 'none') return UNSCALED;
  if (present.length === 0) return UNSCALED;
  // Sparse rows and bytes are not centred, so that their zeros stay zeros.
  if (isSparse(matrix)) return sparseScaling(matrix, present);
  if (matrix.values instanceof Uint8Array)
    return { center: 0, scale: 1 / (largestByte(matrix, present) || 1) };
  return denseScaling(matrix, present, scheme);
}

/** Whether a vector is long, and its items range about equally far, as in an embedding and unlike a row of a table. */
export function itemsAlike(column: Column, rows: Uint32Array): boolean {
  const sample = sampleVectors(column, rows);
  if (!sample) return true;
  const length = sample[0]?.length ?? 0;
  if (length < 64) return false;
  const ranges = Float64Array.from({ length }, (_, at) => {
    const items = sample.map((row) => row[at]);
    return Math.max(...items) - Math.min(...items);
  }).sort();
  return 8 * ranges[ranges.length >> 1] >= ranges[ranges.length - 1];
}

/** Some of a column's vectors, unless they are images or sparse. */
function sampleVectors(column: Column, rows: Uint32Array): ArrayLike<number>[] | undefined {
  if (column.kind === 'vectors')
    return column.image || isSparse(column.values) ? undefined : sampleOf(column.values, rows);
  const texts = column.kind === 'strings' ? column.dictionary.slice(0, SAMPLE_ROWS) : [];
  return texts.map((text) => vectorOf(text) as ArrayLike<number>).filter(Boolean);
}

/** The mean image, as a bright one would swamp what differs. Dark images keep their zeros, which kernels skip. */
function brightCenter(matrix: Matrix, rows: Uint32Array): Scaling['center'] {
  if (isSparse(matrix) || rows.length === 0) return 0;
  const sample = sampleOf(matrix, rows);
  const means = new Float64Array(matrix.columns);
  for (const row of sample) for (let at = 0; at < means.length; at++) means[at] += row[at] / sample.length;
  const isBright = means.reduce((sum, mean) => sum + mean) / means.length > 255 / 5;
  return isBright ? Array.from(means, Math.round) : 0;
}

function sampleOf({ columns, values }: DenseMatrix, rows: Uint32Array): ArrayLike<number>[] {
  return Array.from(sampleRows(rows, SAMPLE_ROWS), (row) =>
    values.subarray(row * columns, (row + 1) * columns),
  );
}

function largestByte({ columns, values }: DenseMatrix, rows: Uint32Array): number {
  let largest = 0;
  for (let at = 0; at < rows.length && largest < 255; at++) {
    for (let item = rows[at] * columns, end = item + columns; item < end; item++) {
      if (values[item] > largest) largest = values[item];
    }
  }
  return largest;
}

/** Brings each column within ±1, unless all are already. */
function sparseScaling({ columns, offsets, indices, values }: SparseMatrix, rows: Uint32Array): Scaling {
  const largest = new Float32Array(columns);
  for (const row of rows) {
    for (let entry = offsets[row]; entry < offsets[row + 1]; entry++) {
      largest[indices[entry]] = Math.max(largest[indices[entry]], Math.abs(values[entry]));
    }
  }
  if (largest.every((size) => size <= 1)) return UNSCALED;
  return { center: 0, scale: Array.from(largest, (size) => (size > 1 ? 1 / size : 1)) };
}

function denseScaling({ columns, values }: DenseMatrix, rows: Uint32Array, scheme: VectorScheme): Scaling {
  // Measured from the first row, the sums stay small and one pass is accurate.
  const origin = Float64Array.from(values.subarray(rows[0] * columns, (rows[0] + 1) * columns));
  const sums = new Float64Array(columns);
  const squares = new Float64Array(columns);
  for (const row of rows) {
    const items = values.subarray(row * columns, (row + 1) * columns);
    for (let at = 0; at < columns; at++) {
      const distance = items[at] - origin[at];
      sums[at] += distance;
      squares[at] += distance * distance;
    }
  }
  const center = Array.from(sums, (sum, at) => origin[at] + sum / rows.length);
  const variances = Array.from(squares, (square, at) => square / rows.length - (sums[at] / rows.length) ** 2);
  const scaleFor = (variance: number, mean: number): number => {
    const scale = 1 / Math.sqrt(variance);
    return variance > (ROUNDING * mean) ** 2 && Number.isFinite(Math.fround(scale)) ? scale : 1;
  };
  if (scheme === 'shared')
    return { center, scale: scaleFor(variances.reduce((a, b) => a + b, 0) / columns, 0) };
  return { center, scale: variances.map((variance, at) => scaleFor(variance, center[at])) };
}
