import { DataError, LimitError } from '../core/errors.js';
import { copyRow, firstNonFiniteCell, isSparse, type Matrix } from '../core/matrix.js';
import { runSync, type Steps } from '../core/steps.js';
import { provenOrder } from '../data/cells/dates.js';
import { withMissing } from '../data/cells/missing.js';
import { noSuchColumn, vectorsOf } from '../data/columns.js';
import {
  type Column,
  locate,
  type NumberColumn,
  type StringColumn,
  TABLE_LIMITS,
  type Table,
  type VectorColumn,
} from '../data/table.js';
import { type CellCount, CellTally, invalidCell } from './cell-messages.js';
import { type CellEncoder, cellEncoders, type Outcome, scalarWriter, scaleNumber } from './encode-cell.js';
import { DenseRow, Entries, type InputWriter } from './entries.js';
import { type Parsed, parseCell } from './formats.js';
import { farVectorTest } from './outliers.js';
import {
  type DateFeature,
  type Feature,
  type FeatureSpec,
  featureWidth,
  formatOf,
  loneVector,
  type NumberFeature,
  scaleItem,
  type VectorFeature,
} from './spec.js';

export interface Encoded {
  readonly matrix: Matrix;
  /** For each column, its cells that are empty, new, or far from training. */
  counts(): CellCount[];
}

type RowWriter = (row: number, out: InputWriter) => Outcome;
/** Writes rows of a dense matrix for as long as their cells are ordinary, and gives the first row that is not. */
type RunWriter = (first: number, end: number, out: Float32Array) => number;
type NumberRun = Record<'center' | 'scale' | 'clip' | 'least' | 'most' | 'offset' | 'width', number> & {
  values: Float64Array;
};
type Report = (feature: number, row: number, outcome: Exclude<Outcome, 'known'>) => void;

/** A dense matrix is written a column at a time within blocks of rows, which keeps both sides in cache. */
const BLOCK = { leastRows: 128, values: 2 ** 15 };
/** After this many rows of a sparse matrix, their size foretells the whole. */
const ROWS_TO_ESTIMATE_FROM = 1000;

const encodersBySpec = new WeakMap<FeatureSpec, CellEncoder[]>();

/** Every row of `table` as the model's inputs. Columns are matched by name. A lone vector column is not copied. */
export function encodeTable(spec: FeatureSpec, table: Table): Encoded {
  return runSync(encodeTableInSteps(spec, table));
}

export function* encodeTableInSteps(spec: FeatureSpec, table: Table): Steps<Encoded> {
  const { features, width, sparse } = spec;
  const { rows } = table;
  const columns = matchColumns(spec, withMissing(table, spec.missing));
  const lone = loneVector(spec);
  if (lone && rows > 0) {
    const matrix = loneMatrix(lone, table, columns[0]);
    return { matrix, counts: () => countFarVectors(lone, matrix, table.rowsBefore) };
  }

  // Chunks of one file share the encoders, whose look-up tables can be large.
  const encoders = encodersBySpec.get(spec) ?? cellEncoders(spec);
  encodersBySpec.set(spec, encoders);
  const writers: RowWriter[] = [];
  const runWriters: (RunWriter | undefined)[] = [];
  for (let at = 0, offset = 0; at < features.length; offset += featureWidth(features[at++])) {
    yield;
    writers.push(rowWriter(table, columns[at], features[at], encoders[at], offset));
    runWriters.push(runWriter(features[at], columns[at], offset, width));
  }
  const tally = new CellTally(rows, table.rowsBefore);
  const report: Report = (at, row, outcome) => {
    const { name } = features[at];
    if (outcome === 'invalid')
      throw invalidCell(features[at], cellAt(columns[at], row), locate(table, name, row));
    tally.add(name, outcome, row, () => cellAt(columns[at], row));
  };
  const matrix = yield* sparse
    ? writeSparse(table, width, writers, report)
    : writeDense(table, width, writers, runWriters, report);
  return { matrix, counts: () => tally.counts() };
}

/** The rows of a lone vector column that are far from training. */
export function countFarVectors(feature: VectorFeature, matrix: Matrix, rowsBefore?: number): CellCount[] {
  const isFar = farVectorTest(feature);
  const tally = new CellTally(matrix.rows, rowsBefore);
  for (let row = 0; row < matrix.rows; row++)
    if (isFar(matrix, row)) tally.add(feature.name, 'far', row, () => undefined);
  return tally.counts();
}

function* writeDense(
  table: Table,
  width: number,
  writers: readonly RowWriter[],
  runWriters: readonly (RunWriter | undefined)[],
  report: Report,
): Steps<Matrix> {
  const { rows } = table;
  if (rows * width > TABLE_LIMITS.values) throw tooLarge(table, width);
  const out = new DenseRow(new Float32Array(rows * width));
  const writeRows = (first: number, end: number): void => {
    for (let at = 0; at < writers.length; at++) {
      const write = writers[at];
      const writeRun = runWriters[at];
      for (let row = first; row < end; row++) {
        if (writeRun) row = writeRun(row, end, out.values);
        if (row === end) break;
        out.start = row * width;
        const outcome = write(row, out);
        if (outcome !== 'known') report(at, row, outcome);
      }
    }
  };
  const blockRows = Math.max(BLOCK.leastRows, Math.floor(BLOCK.values / width));
  for (let first = 0; first < rows; first += blockRows) {
    writeRows(first, Math.min(rows, first + blockRows));
    yield;
  }
  return { rows, columns: width, values: out.values };
}

function* writeSparse(
  table: Table,
  width: number,
  writers: readonly RowWriter[],
  report: Report,
): Steps<Matrix> {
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
    if (row % 16 === 0) yield;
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
  if ((feature.kind === 'number' || feature.kind === 'date') && column.kind !== 'vectors')
    return scalarRowWriter(feature, column, offset);
  if (column.kind === 'strings' && 2 * column.dictionary.length < table.rows)
    return repeatWriter(column, encode);
  return (row, out) => encode(cellAt(column, row), out);
}

/** Most cells of most tables are plain numbers within their usual range, which one tight loop writes. */
function runWriter(feature: Feature, column: Column, offset: number, width: number): RunWriter | undefined {
  if (feature.kind !== 'number' || column.kind !== 'numbers') return undefined;
  const { scaled, usual, edges, sentinels } = feature;
  if (!scaled || !usual || edges || sentinels) return undefined;
  const run = {
    values: column.values,
    ...scaled,
    clip: scaled.clip ?? 0,
    least: usual[0],
    most: usual[1],
    offset,
    width,
  };
  return (first, end, out) => writeNumbers(run, first, end, out);
}

function writeNumbers(run: NumberRun, first: number, end: number, out: Float32Array): number {
  const { values, center, scale, clip, least, most, offset, width } = run;
  for (let row = first; row < end; row++) {
    const value = values[row];
    if (!(value >= least && value <= most)) return row;
    out[row * width + offset] = scaleNumber(value, center, scale, clip);
  }
  return end;
}

function scalarRowWriter(
  feature: NumberFeature | DateFeature,
  column: NumberColumn | StringColumn,
  offset: number,
): RowWriter {
  const [format, write] = [formatOf(feature), scalarWriter(feature, offset)];
  if (column.kind === 'numbers') {
    const { values } = column;
    if (feature.kind === 'date') return (row, out) => write(parseCell(cellAt(column, row), format), out);
    return (row, out) => write(Math.abs(values[row]) === Infinity ? undefined : values[row], out);
  }
  const { codes, dictionary, decimal, origin } = column;
  // Where training did not show whether the day or the month comes first, this column may.
  const order = feature.kind === 'date' ? (feature.order ?? provenOrder(dictionary)) : undefined;
  const parsed = new Array<Parsed>(dictionary.length);
  return (row, out) => {
    const code = codes[row];
    if (code < 0) return write(Number.NaN, out);
    const text = dictionary[code];
    parsed[code] ??= parseCell(origin === 'booleans' ? text === 'true' : text, format, { decimal, order });
    return write(parsed[code], out);
  };
}

/** Encodes each distinct value once, and copies its entries to the rows that hold it. */
function repeatWriter({ codes, dictionary }: StringColumn, encode: CellEncoder): RowWriter {
  const encoded = new Entries();
  const [starts, ends] = [0, 0].map(() => new Uint32Array(dictionary.length + 1));
  const outcomes = new Array<Outcome | undefined>(dictionary.length + 1).fill(undefined);
  return (row, out) => {
    const slot = codes[row] + 1;
    let outcome = outcomes[slot];
    if (outcome === undefined) {
      starts[slot] = encoded.length;
      outcome = encode(dictionary[slot - 1] ?? null, encoded);
      outcomes[slot] = outcome;
      ends[slot] = encoded.length;
    }
    const { indices, values } = encoded;
    for (let entry = starts[slot]; entry < ends[slot]; entry++) out.push(indices[entry], values[entry]);
    return outcome;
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
    const isFar = farVectorTest(feature);
    return (row, out) => {
      for (let entry = offsets[row]; entry < offsets[row + 1]; entry++) {
        out.push(offset + indices[entry], scaleItem(feature, indices[entry], values[entry]));
      }
      return isFar(matrix, row) ? 'far' : 'known';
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
