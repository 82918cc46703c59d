import { DataError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import { quote } from '../data/cells/cells.js';
import { missingTest } from '../data/cells/missing.js';
import { type CellWarning, invalidCell } from './cell-messages.js';
import { cellEncoders } from './encode-cell.js';
import { DenseRow, Entries } from './entries.js';
import type { FeatureSpec } from './spec.js';

/**
 * Encodes one raw record as a matrix of one row, which the next call overwrites. It tells `onWarning` of each
 * cell that earns a note.
 */
export type RecordEncoder = (
  record: object,
  onWarning?: (column: string, warning: CellWarning, cell: unknown) => void,
) => Matrix;

export function recordEncoder(
  spec: Pick<FeatureSpec, 'features' | 'width' | 'sparse' | 'missing'>,
): RecordEncoder {
  const { features, width, sparse } = spec;
  const encoders = cellEncoders(spec);
  const isMissing = spec.missing && missingTest(spec.missing);
  const entries = new Entries();
  const offsets = new Uint32Array(2);
  const dense = { rows: 1, columns: width, values: new Float32Array(sparse ? 0 : width) };
  const out = sparse ? entries : new DenseRow(dense.values);
  return (record, onWarning) => {
    entries.length = 0;
    dense.values.fill(0);
    for (let at = 0; at < features.length; at++) {
      const feature = features[at];
      const { name } = feature;
      const cell = fieldOf(record, name);
      if (cell === undefined && !feature.optional && !(name in Object(record))) {
        throw new DataError(
          `the record has no field ${quote(name)}; add it, as null if the value is unknown.`,
        );
      }
      const outcome = encoders[at](isMissing?.(cell) ? null : cell, out);
      if (outcome === 'known') continue;
      if (outcome === 'invalid') throw invalidCell(feature, cell, { column: name });
      onWarning?.(name, outcome, cell);
    }
    if (!sparse) return dense;
    const { indices, values, length } = entries;
    offsets[1] = length;
    return {
      rows: 1,
      columns: width,
      offsets,
      indices: indices.subarray(0, length),
      values: values.subarray(0, length),
    };
  };
}

/** The field `name`, or else the nested field that it spells with dots. */
function fieldOf(record: unknown, name: string): unknown {
  const fields = record as Record<string, unknown> | null | undefined;
  const cell = fields?.[name];
  if (cell !== undefined) return typeof cell === 'function' ? undefined : cell;
  for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
    const outer = fields?.[name.slice(0, dot)];
    if (typeof outer === 'object') return outer && fieldOf(outer, name.slice(dot + 1));
  }
  return undefined;
}
