// Which values lie so far from the training rows that a prediction on them is a guess.

import { type DenseMatrix, isSparse, type Matrix } from '../core/matrix.js';
import { sampleRows } from '../core/sample.js';
import { type Range, type Scaling, scaleItem, type VectorFeature } from './spec.js';

/** Up to this length a vector may be a row of a table, whose items each have a range of their own. */
const SHORT_VECTOR = 64;
const SAMPLE_ROWS = 1000;
/** A long vector is first judged by this many runs of this many items, so that prediction need not read it twice. */
const GLANCE = { runs: 3, items: 16 };

/**
 * The range of `count` values, widened so that more of their kind almost never fall outside it. It is rounded, and
 * so gives no row's value away. `typical` is their mean or median.
 */
export function usualRange(
  least: number,
  most: number,
  typical: number,
  count: number,
  leastMargin = 0,
): Range {
  const margin = Math.max(leastMargin, (most - least) * (0.5 + 10 / count));
  const step = 10 ** Math.floor(Math.log10(margin) - 1);
  const low = Math.floor((least - margin) / step) * step;
  const high = Math.ceil((most + margin) / step) * step;
  // Values that keep well away from 0 show a smaller unit, such as kg for g, by their size alone.
  const floor =
    count >= 30 && least > 0 && least > typical / 20 ? Number((least / 10).toPrecision(1)) : -Infinity;
  const finite = (value: number, otherwise: number): number =>
    Number.isFinite(value) ? Number(value.toPrecision(14)) : otherwise;
  return [finite(Math.max(low, floor), -Number.MAX_VALUE), finite(high, Number.MAX_VALUE)];
}

export function fitUsualVectors(
  matrix: Matrix,
  rows: Uint32Array,
  scaling: Scaling,
  isImage: boolean,
): Pick<VectorFeature, 'usualItems' | 'usualSize'> {
  if (rows.length === 0) return {};
  const { columns, values } = matrix;
  const rangeOf = (some: Uint32Array, measure: (row: number) => number, leastShare: number): Range => {
    let [least, most, mean] = [Infinity, -Infinity, 0];
    for (let at = 0; at < some.length; at++) {
      const value = measure(some[at]);
      if (value < least) least = value;
      if (value > most) most = value;
      mean += value / some.length;
    }
    return usualRange(least, most, mean, some.length, leastShare * Math.abs(most));
  };
  if (!isSparse(matrix) && !isImage && columns <= SHORT_VECTOR) {
    const some = sampleRows(rows, 100 * SAMPLE_ROWS);
    const item = (at: number): Range => rangeOf(some, (row) => values[row * columns + at], 0);
    return { usualItems: Array.from({ length: columns }, (_, at) => item(at)) };
  }
  const some = sampleRows(rows, SAMPLE_ROWS);
  // Embeddings of unit length all have one size, so the margin cannot come from their spread alone.
  const size = (by: Scaling | undefined): Range =>
    rangeOf(some, (row) => rootMeanSquare(matrix, row, by), 0.1);
  return { usualSize: { raw: size(undefined), scaled: size(scaling) } };
}

/** Tells whether a row of a matrix is far from the feature's training rows. */
export function farVectorTest(feature: VectorFeature): (matrix: Matrix, row: number) => boolean {
  const { usualItems, usualSize, length } = feature;
  const isOutside = (value: number, range: Range): boolean => value < range[0] || value > range[1];
  if (usualItems) {
    return (matrix, row) => {
      const { values } = matrix;
      if (!isSparse(matrix))
        return usualItems.some((range, at) => isOutside(values[row * length + at], range));
      const items = matrix.indices.subarray(matrix.offsets[row], matrix.offsets[row + 1]);
      return items.some((at, entry) => isOutside(values[matrix.offsets[row] + entry], usualItems[at]));
    };
  }
  if (!usualSize) return () => false;
  const { raw, scaled } = usualSize;
  const places = Uint32Array.from({ length: GLANCE.runs * GLANCE.items }, (_, at) => {
    const run = 1 + Math.floor(at / GLANCE.items);
    return Math.floor(((length - GLANCE.items) * run) / (GLANCE.runs + 1)) + (at % GLANCE.items);
  });
  const zeros = Float64Array.from(places, (at) => scaleItem(feature, at, 0));
  const slopes = Float64Array.from(places, (at) =>
    typeof feature.scale === 'number' ? feature.scale : feature.scale[at],
  );
  const looksUsual = ({ values }: DenseMatrix, row: number): boolean => {
    let squares = 0;
    let scaledSquares = 0;
    for (let at = 0; at < places.length; at++) {
      const item = values[row * length + places[at]];
      const scaledItem = zeros[at] + slopes[at] * item;
      squares += item * item;
      scaledSquares += scaledItem * scaledItem;
    }
    return (
      !isOutside(Math.sqrt(squares / places.length), raw) &&
      !isOutside(Math.sqrt(scaledSquares / places.length), scaled)
    );
  };
  return (matrix, row) =>
    (isSparse(matrix) || length <= SHORT_VECTOR || !looksUsual(matrix, row)) &&
    (isOutside(rootMeanSquare(matrix, row), raw) || isOutside(rootMeanSquare(matrix, row, feature), scaled));
}

function rootMeanSquare(matrix: Matrix, row: number, scaling?: Scaling): number {
  if (scaling?.center === 0 && typeof scaling.scale === 'number')
    return scaling.scale * rootMeanSquare(matrix, row);
  const { columns, values } = matrix;
  const indices = isSparse(matrix) ? matrix.indices : undefined;
  const first = isSparse(matrix) ? matrix.offsets[row] : row * columns;
  const end = isSparse(matrix) ? matrix.offsets[row + 1] : first + columns;
  let squares = 0;
  if (!scaling) for (let at = first; at < end; at++) squares += values[at] * values[at];
  else
    for (let at = first; at < end; at++)
      squares += scaleItem(scaling, indices ? indices[at] : at - first, values[at]) ** 2;
  // The zeros that a sparse row leaves out move too, if the model centres them.
  if (indices && scaling && scaling.center !== 0) {
    for (let at = 0; at < columns; at++) squares += scaleItem(scaling, at, 0) ** 2;
    for (let at = first; at < end; at++) squares -= scaleItem(scaling, indices[at], 0) ** 2;
  }
  return Math.sqrt(squares / columns);
}
