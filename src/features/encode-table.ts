import { DataError, LimitError } from '../core/errors.js';
import { copyRow, firstNonFiniteCell, isSparse, type Matrix } from '../core/matrix.js';
import { quote } from '../data/cells.js';
import { noSuchColumn, numbersOf, vectorsOf } from '../data/columns.js';
import {
  type Column,
  locate,
  type StringColumn,
  TABLE_LIMITS,
  type Table,
  type VectorColumn,
} from '../data/table.js';
import {
  type CellEncoder,
  cellEncoders,
  invalidCell,
  type Outcome,
  scaleItem,
  writeNumber,
} from './encode-cell.js';
import { DenseRow, Entries, type Inputs } from './entries.js';
import { type Feature, type FeatureSpec, featureWidth, loneVector, type VectorFeature } from './spec.js';

export interface Encoded {
  readonly matrix: Matrix;
  /** One line for each column with empty cells, and one for each with values that training did not see. */
  readonly notes: string[];
}

type RowWriter = (row: number, out: Inputs) => Outcome;
type Report = (feature: number, row: number, outcome: Outcome) => void;

/** A dense matrix is written a column at a time within this many rows, which keeps both sides in cache. */
const ROWS_IN_CACHE = 128;
/** After this many rows of a sparse matrix, their size foretells the whole. */
const ROWS_TO_ESTIMATE_FROM = 1000;

const encodersBySpec = new WeakMap<FeatureSpec, CellEncoder[]>();

/** Every row of `table` as the model's inputs. Columns are matched by name. A lone vector column is not copied. */
export function encodeTable(spec: FeatureSpec, table: Table): Encoded {
  const { features, width, sparse } = spec;
  const { rows } = table;
  const columns = matchColumns(spec, table);
  const lone = loneVector(spec);
  if (lone && rows > 0) return { matrix: loneMatrix(lone, table, columns[0]), notes: [] };

  // Chunks of one file share the encoders, whose look-up tables can be large.
  const encoders = encodersBySpec.get(spec) ?? cellEncoders(spec);
  encodersBySpec.set(spec, encoders);
  let offset = 0;
  const writers = features.map((feature, at) => {
    const writer = rowWriter(table, columns[at], feature, encoders[at], offset);
    offset += featureWidth(feature);
    return writer;
  });
  const tallies = features.map(() => ({ missing: 0, unseen: 0, firstUnseen: 0 }));
  const report: Report = (at, row, outcome) => {
    if (outcome === 'missing') tallies[at].missing++;
    else if (outcome === 'invalid') {
      throw invalidCell(features[at], cellAt(columns[at], row), locate(table, features[at].name, row));
    } else if (tallies[at].unseen++ === 0) tallies[at].firstUnseen = row;
  };
  const matrix = (sparse ? writeSparse : writeDense)(table, width, writers, report);

  const notes = tallies.flatMap(({ missing, unseen, firstUnseen }, at) => {
    const lines = [];
    if (missing > 0) lines.push(`${missing} of ${rows} cells are empty`);
    if (unseen > 0) {
      const example = quote(cellAt(columns[at], firstUnseen));
      lines.push(`${unseen} of ${rows} cells are new or were rare in training, such as ${example}`);
    }
    return lines.map((line) => `Column ${quote(features[at].name)}: ${line}.`);
  });
  return { matrix, notes };
}

function writeDense(table: Table, width: number, writers: readonly RowWriter[], report: Report): Matrix {
  const { rows } = table;
  if (rows * width > TABLE_LIMITS.values) throw tooLarge(table, width);
  const out = new DenseRow(new Float32Array(rows * width));
  for (let first = 0; first < rows; first += ROWS_IN_CACHE) {
    const end = Math.min(rows, first + ROWS_IN_CACHE);
    for (let at = 0; at < writers.length; at++) {
      const write = writers[at];
      for (let row = first; row < end; row++) {
        out.start = row * width;
        const outcome = write(row, out);
        if (outcome !== 'known') report(at, row, outcome);
      }
    }
  }
  return { rows, columns: width, values: out.values };
}

function writeSparse(table: Table, width: number, writers: readonly RowWriter[], report: Report): Matrix {
  const { rows } = table;
  const out = new Entries();
  const offsets = new Uint32Array(rows + 1);
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < writers.length; at++) {
      const outcome = writers[at](row, out);
      if (outcome !== 'known') report(at, row, outcome);
    }
    offsets[row + 1] = out.length;
    if (row + 1 === ROWS_TO_ESTIMATE_FROM) {
      const expected = Math.ceil((1.2 * out.length * rows) / ROWS_TO_ESTIMATE_FROM);
      if (expected > TABLE_LIMITS.values) throw tooLarge(table, width);
      out.reserve(expected);
    }
  }
  const { indices, values, length } = out;
  return {
    rows,
    columns: width,
    offsets,
    indices: indices.subarray(0, length),
    values: values.subarray(0, length),
  };
}

function tooLarge({ rows, source }: Table, width: number): LimitError {
  const problem = `${rows} rows of ${width} inputs are over ${TABLE_LIMITS.values} numbers; use fewer rows or columns.`;
  return new LimitError(problem, { file: source });
}

function matchColumns({ features }: FeatureSpec, table: Table): Column[] {
  const byName = new Map(table.columns.map((column) => [column.name, column]));
  return features.map(({ name, optional }) => {
    const column = byName.get(name);
    if (column) return column;
    if (!optional && table.rows > 0) throw noSuchColumn(table, name, 'the model needs it, so add it');
    return { kind: 'strings', name, codes: new Int32Array(table.rows).fill(-1), dictionary: [] };
  });
}

function loneMatrix(feature: VectorFeature, table: Table, column: Column): Matrix {
  const { values, missing } = checkedVectors(feature, table, column);
  if (missing) throw invalidCell(feature, null, locate(table, feature.name, missing.indexOf(1)));
  return values;
}

function checkedVectors({ name, length }: VectorFeature, table: Table, column: Column): VectorColumn {
  const vectors = vectorsOf(table, column);
  const { values, missing } = vectors;
  const stray = firstNonFiniteCell(values);
  if (stray) {
    const problem = `value ${stray.column + 1} is ${stray.value}; replace it with a finite number that fits in float32.`;
    throw new DataError(problem, locate(table, name, stray.row));
  }
  if (values.columns === length || missing?.every(Boolean)) return vectors;
  // A sparse file is only as wide as its last non-zero.
  if (isSparse(values) && values.columns < length)
    return { ...vectors, values: { ...values, columns: length } };
  const problem = `each row has ${values.columns} values, but the model was trained on ${length}; give it rows of that width.`;
  throw new DataError(problem, { file: table.source, column: name });
}

function rowWriter(
  table: Table,
  column: Column,
  feature: Feature,
  encode: CellEncoder,
  offset: number,
): RowWriter {
  if (feature.kind === 'vector')
    return vectorWriter(feature, checkedVectors(feature, table, column), encode, offset);
  if (feature.kind === 'number' && column.kind !== 'vectors') {
    const numbers = numbersOf(table, column);
    return (row, out) => writeNumber(feature, numbers[row], offset, out);
  }
  if (column.kind === 'strings' && 2 * column.dictionary.length < table.rows)
    return repeatWriter(column, encode);
  return (row, out) => encode(cellAt(column, row), out);
}

/** Encodes each distinct value once, and copies its entries to the rows that hold it. */
function repeatWriter({ codes, dictionary }: StringColumn, encode: CellEncoder): RowWriter {
  const encoded = new Entries();
  const starts = new Uint32Array(dictionary.length + 2);
  const outcomes = [null, ...dictionary].map((cell, slot) => {
    const outcome = encode(cell, encoded);
    starts[slot + 1] = encoded.length;
    return outcome;
  });
  const { indices, values } = encoded;
  return (row, out) => {
    const slot = codes[row] + 1;
    for (let entry = starts[slot]; entry < starts[slot + 1]; entry++) out.push(indices[entry], values[entry]);
    return outcomes[slot];
  };
}

function vectorWriter(
  feature: VectorFeature,
  column: VectorColumn,
  encode: CellEncoder,
  offset: number,
): RowWriter {
  const { values: matrix, missing } = column;
  if (isSparse(matrix) && feature.center === 0) {
    const { offsets, indices, values } = matrix;
    return (row, out) => {
      for (let entry = offsets[row]; entry < offsets[row + 1]; entry++) {
        out.push(offset + indices[entry], scaleItem(feature, indices[entry], values[entry]));
      }
      return 'known';
    };
  }
  const items = new Float32Array(matrix.columns);
  return (row, out) => {
    copyRow(matrix, row, items, 0);
    return encode(missing?.[row] ? null : items, out);
  };
}

/** The cell as a record would hold it. */
function cellAt(column: Column, row: number): unknown {
  if (column.kind === 'strings') return column.codes[row] < 0 ? null : column.dictionary[column.codes[row]];
  if (column.kind === 'numbers') return column.origin ? new Date(column.values[row]) : column.values[row];
  const items = new Float32Array(column.values.columns);
  copyRow(column.values, row, items, 0);
  return column.missing?.[row] ? null : Array.from(items);
}
