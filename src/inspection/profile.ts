// What each column of a table holds, before any model is made of it.

import { isSparse } from '../core/matrix.js';
import { runSync } from '../core/steps.js';
import { isMissingMark, quote } from '../data/cells/cells.js';
import { provenOrder } from '../data/cells/dates.js';
import { countCodes, labelsOf } from '../data/columns.js';
import type { Column, ImageShape, StringColumn, Table, VectorColumn } from '../data/table.js';
import { caseWarning, misreadWarning } from '../features/column-warnings.js';
import { readScalars } from '../features/fit-scalars.js';
import { type InferredKind, inferReading } from '../features/infer.js';

const BINS = 12;
const MOST_COMMON = 100;

export interface ColumnProfile {
  readonly name: string;
  /** What training would take it for. */
  readonly kind: InferredKind;
  /** For a date: its values are times of day. */
  readonly isClock?: boolean;
  readonly empty: number;
  readonly distinct?: number;
  /** For numbers, and dates as milliseconds since 1970. `histogram` counts rows in equal steps from `min` to `max`. */
  readonly range?: {
    readonly min: number;
    readonly median: number;
    readonly max: number;
    readonly histogram: readonly number[];
  };
  /** For other values, and few numbers: the commonest first. */
  readonly common?: readonly { readonly value: string; readonly rows: number }[];
  readonly vector?: {
    readonly length: number;
    readonly min: number;
    readonly max: number;
    readonly image?: ImageShape;
  };
  readonly notes: readonly string[];
}

export function profileColumns(table: Table): ColumnProfile[] {
  const rows = Uint32Array.from({ length: table.rows }, (_, row) => row);
  return table.columns.map((column) => profile(table, column, rows));
}

function profile(table: Table, column: Column, rows: Uint32Array): ColumnProfile {
  const reading = inferReading(column, rows);
  const { name } = column;
  const { kind } = reading;
  if (column.kind === 'vectors') return { name, kind, notes: [], ...ofVectors(column) };
  if (column.kind === 'strings' && !('format' in reading) && kind !== 'row-number') {
    const spelling = kind === 'category' ? caseWarning(column.dictionary) : undefined;
    const notes = [misreadWarning(column, kind), spelling && `Column ${quote(name)}: ${spelling}`].filter(
      (note) => note !== undefined,
    );
    return { name, kind, notes, ...ofLabels(column, rows, kind) };
  }
  const order = column.kind === 'strings' ? (provenOrder(column.dictionary) ?? 'month-first') : undefined;
  const scalar =
    'format' in reading ? { ...reading, order } : ({ kind: 'number', format: 'number' } as const);
  const { values, stray } = runSync(readScalars(table, column, scalar, true));
  const notes = stray
    ? [
        `Column ${quote(name)}: row ${stray.row + 1} holds ${quote(stray.text)}, which is not a ${scalar.kind} like the others; here it counts as empty.`,
      ]
    : [];
  return { name, kind, notes, ...(scalar.format === 'clock' && { isClock: true }), ...ofNumbers(values) };
}

type Statistics = Omit<ColumnProfile, 'name' | 'kind' | 'notes'>;

function ofNumbers(values: Float64Array): Statistics {
  // NaN sorts last, and the infinities next to it or first.
  const all = values.toSorted();
  const sorted = all.subarray(
    Math.max(0, all.findIndex(Number.isFinite)),
    all.findLastIndex(Number.isFinite) + 1,
  );
  const empty = values.length - sorted.length;
  if (sorted.length === 0) return { empty, distinct: 0 };
  const [min, max] = [sorted[0], sorted[sorted.length - 1]];
  const middle = (sorted.length - 1) / 2;
  const median = sorted[Math.floor(middle)] / 2 + sorted[Math.ceil(middle)] / 2;
  const starts: number[] = [];
  let [distinct, isWhole] = [0, true];
  for (let at = 0; at < sorted.length; at++) {
    if (sorted[at] !== sorted[at - 1] && distinct++ < MOST_COMMON) starts.push(at);
    isWhole &&= Number.isInteger(sorted[at]);
  }
  // A bin for each whole number, since uneven shares of them would draw false peaks.
  const span = isWhole ? max - min + 1 : max - min;
  const width = isWhole ? Math.ceil(span / BINS) : span / BINS || 1;
  const histogram = new Array<number>(isWhole ? Math.ceil(span / width) || 1 : BINS).fill(0);
  for (let at = 0; at < sorted.length; at++)
    histogram[Math.min(histogram.length - 1, Math.floor((sorted[at] - min) / width) || 0)]++;
  const counts = starts.map((start, at) => ({
    value: String(sorted[start]),
    rows: (starts[at + 1] ?? sorted.length) - start,
  }));
  return {
    empty,
    distinct,
    range: { min, median, max, histogram },
    ...(isWhole && distinct <= MOST_COMMON && { common: counts.sort((a, b) => b.rows - a.rows) }),
  };
}

function ofLabels(column: StringColumn, rows: Uint32Array, kind: InferredKind): Statistics {
  const labels = labelsOf(column);
  const counts = countCodes(labels, rows);
  // Among names, a mark such as NA is a name.
  const isValue = (code: number): boolean =>
    counts[code] > 0 && !(kind === 'boolean' && isMissingMark(labels.dictionary[code]));
  const codes = [...counts.keys()].filter(isValue).sort((a, b) => counts[b] - counts[a]);
  return {
    empty: codes.reduce((left, code) => left - counts[code], rows.length),
    distinct: codes.length,
    common: codes
      .slice(0, MOST_COMMON)
      .map((code) => ({ value: labels.dictionary[code], rows: counts[code] })),
  };
}

function ofVectors({ values: matrix, missing, image }: VectorColumn): Statistics {
  const { values, columns: length } = matrix;
  let min = isSparse(matrix) || values.length === 0 ? 0 : values[0];
  let max = min;
  for (let at = 0; at < values.length; at++) {
    if (values[at] < min) min = values[at];
    if (values[at] > max) max = values[at];
  }
  return { empty: missing?.reduce((sum, flag) => sum + flag, 0) ?? 0, vector: { length, min, max, image } };
}
