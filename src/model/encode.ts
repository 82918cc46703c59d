// Features leave a lone vector column as it is. These say where it is scaled instead.

import { isSparse, type Matrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import type { Table } from '../data/table.js';
import { type Encoded, encodeTableInSteps } from '../features/encode-table.js';
import { type FeatureSpec, loneVector } from '../features/spec.js';

/** A sparse vector is scaled before the graph, where it stays sparse only if it goes straight into a product. */
export function toGraphInput(features: FeatureSpec, matrix: Matrix): Matrix {
  const scale = features.sparse ? (loneVector(features)?.scale ?? 1) : 1;
  if (scale === 1) return matrix;
  const indices = isSparse(matrix) ? matrix.indices : undefined;
  const values = new Float32Array(matrix.values);
  for (let at = 0; at < values.length; at++) {
    values[at] *= typeof scale === 'number' ? scale : scale[indices ? indices[at] : at % matrix.columns];
  }
  return { ...matrix, values };
}

/** A table's rows as the graph's input `x`. */
export function* encodeRows(features: FeatureSpec, table: Table): Steps<Encoded> {
  const encoded = yield* encodeTableInSteps(features, table);
  return { ...encoded, matrix: toGraphInput(features, encoded.matrix) };
}
