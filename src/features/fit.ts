import { DataError, UsageError } from '../core/errors.js';
import { isSparse } from '../core/matrix.js';
import { booleanOf, quote } from '../data/cells.js';
import { labelsOf, noSuchColumn, numbersOf, vectorsOf } from '../data/columns.js';
import { type Column, locate, type StringColumn, type Table } from '../data/table.js';
import { fitPeriods, timesOf } from './fit-dates.js';
import { fitNumbers, LARGEST_NUMBER, type NumberScheme } from './fit-numbers.js';
import { fitText } from './fit-text.js';
import { fitScaling, type VectorScheme } from './fit-vectors.js';
import { countCodes, inferKind } from './infer.js';
import { type Feature, type FeatureSpec, featureWidth, loneVector, type NumberEncoding } from './spec.js';

export const COLUMN_KINDS = [
  'number',
  'category',
  'boolean',
  'date',
  'date-day-first',
  'date-month-first',
  'text',
  'vector',
  'ignore',
] as const;
export type ColumnKind = (typeof COLUMN_KINDS)[number];

export interface FeatureOptions {
  /** Columns that are not inputs at all: the targets and the row weights. */
  readonly targets?: readonly string[];
  readonly ignore?: readonly string[];
  /** The kind of each named column, in place of the kind that its cells suggest. */
  readonly columns?: Readonly<Record<string, ColumnKind | undefined>>;
  /** `standard` unless given. */
  readonly numbers?: NumberScheme;
  /** The most bins for one number: 32 unless given, and fewer in a very wide or long table, or for `both` in a short one. */
  readonly bins?: number;
  /** `standard` unless given. */
  readonly vectors?: VectorScheme;
  /** The most terms for one column of text: 50,000 unless given. */
  readonly vocabulary?: number;
}

type Settings = Required<Pick<FeatureOptions, 'numbers' | 'bins' | 'vectors' | 'vocabulary'>>;

/** By default, the most bins for all columns together, and for all rows together (512 MiB). */
const BIN_BUDGET = { row: 2048, table: 2 ** 27 };
/** Up to this many categories each get an input; past it, those seen once share one. */
const FEW_CATEGORIES = 50;
const MOST_CATEGORIES = 10_000;
const REASONS = {
  ignore: 'ignored as asked',
  empty: 'every cell is empty',
  constant: 'every row has the same value',
  'row-number': `it numbers the rows; to keep it, set its kind to "number"`,
  key: `it is a different key in every row; to keep it, set its kind to "number", "category" or "text"`,
};
type Reason = keyof typeof REASONS;

/** Learns how to encode each column from the given rows alone; all rows when `trainingRows` is undefined. */
export function fitFeatures(
  table: Table,
  trainingRows?: Uint32Array,
  options: FeatureOptions = {},
): FeatureSpec {
  // Rising rows read memory in order, and make the result independent of any shuffle.
  const rows = risingRows(table.rows, trainingRows);
  if (rows.length === 0) throw new DataError('there are no rows to learn from.', { file: table.source });
  const given = givenKinds(table, options);
  const candidates = table.columns.filter(({ name }) => !options.targets?.includes(name));
  const kinds = candidates.map((column) => given.get(column.name) ?? inferKind(column, rows));
  const settings = resolveSettings(options, table.rows, kinds.filter((kind) => kind === 'number').length);
  const fitted = candidates.map((column, at) => fitColumn(table, column, kinds[at], rows, settings));
  const sole = kinds.findIndex((kind) => kind !== 'ignore');
  const isSole = sole === kinds.findLastIndex((kind) => kind !== 'ignore');
  if (isSole && (kinds[sole] === 'key' || kinds[sole] === 'row-number')) {
    // With nothing else to learn from, distinct values are the data: x = 1, 2, 3, or a list of names.
    const kind = kinds[sole] === 'key' && candidates[sole].kind === 'strings' ? 'text' : 'number';
    fitted[sole] = fitColumn(table, candidates[sole], kind, rows, settings);
  }

  const features: Feature[] = [];
  const leftOut: { name: string; reason: string }[] = [];
  fitted.forEach((result, at) => {
    const { name, optional } = candidates[at];
    if (typeof result === 'string') leftOut.push({ name, reason: REASONS[result] });
    else features.push(optional ? { ...result, optional } : result);
  });
  if (features.length === 0) {
    const why = leftOut.slice(0, 10).map(({ name, reason }) => ` ${quote(name)} was left out: ${reason}.`);
    throw new DataError(`there is no column to learn from.${why.join('')}`, { file: table.source });
  }
  const width = features.reduce((sum, feature) => sum + featureWidth(feature), 0);
  return {
    features,
    width,
    sparse: prefersSparse(table, features, width),
    leftOut,
    columns: table.columns.map(({ name }) => name),
    ...(table.headerless && { headerless: true }),
  };
}

function risingRows(count: number, rows: Uint32Array | undefined): Uint32Array {
  const chosen = new Uint8Array(count).fill(rows ? 0 : 1);
  if (rows) for (let at = 0; at < rows.length; at++) chosen[rows[at]] = 1;
  const rising = new Uint32Array(count);
  let length = 0;
  for (let row = 0; row < count; row++) if (chosen[row]) rising[length++] = row;
  return rising.subarray(0, length);
}

function givenKinds(table: Table, { columns = {}, ignore = [] }: FeatureOptions): Map<string, ColumnKind> {
  const kinds = new Map<string, ColumnKind>();
  for (const [name, kind] of Object.entries(columns)) {
    if (kind !== undefined) kinds.set(name, oneOf(`the kind of column ${quote(name)}`, kind, COLUMN_KINDS));
  }
  const names = new Set(table.columns.map(({ name }) => name));
  for (const name of ignore) {
    const nested = names.has(name) ? [] : [...names].filter((other) => other.startsWith(`${name}.`));
    for (const each of nested.length > 0 ? nested : [name]) kinds.set(each, 'ignore');
  }
  for (const name of kinds.keys())
    if (!names.has(name)) throw noSuchColumn(table, name, 'check the spelling');
  return kinds;
}

function resolveSettings(options: FeatureOptions, rows: number, numberColumns: number): Settings {
  const budget = Math.min(BIN_BUDGET.row, BIN_BUDGET.table / rows);
  // Beside the number itself, a bin is worth having only with enough rows in it.
  const most = options.numbers === 'both' ? Math.min(32, Math.max(4, Math.floor(rows / 250))) : 32;
  const affordable = Math.max(1, Math.min(most, Math.floor(budget / numberColumns)));
  const { numbers = 'standard', vectors = 'standard', bins = affordable, vocabulary = 50_000 } = options;
  for (const [name, value] of Object.entries({ bins, vocabulary })) {
    if (!Number.isInteger(value) || value < 1) {
      throw new UsageError(`${name} must be a whole number of 1 or more, not ${quote(value)}.`);
    }
  }
  return {
    numbers: oneOf('numbers', numbers, ['standard', 'robust', 'bins', 'both']),
    vectors: oneOf('vectors', vectors, ['standard', 'shared', 'none']),
    bins,
    vocabulary,
  };
}

function oneOf<Choice extends string>(what: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new UsageError(`${what} cannot be ${quote(value)}; choose from ${choices.join(', ')}.`);
}

function fitColumn(
  table: Table,
  column: Column,
  kind: ColumnKind | Reason,
  rows: Uint32Array,
  settings: Settings,
): Feature | Reason {
  const { name } = column;
  if (kind in REASONS) return kind as Reason;
  if (kind === 'vector') {
    const vectors = vectorsOf(table, column);
    const { values, image } = vectors;
    if (values.columns === 0) return 'empty';
    return {
      kind,
      name,
      length: values.columns,
      ...fitScaling(vectors, rows, settings.vectors),
      ...(image && { image }),
    };
  }
  if (column.kind === 'vectors') {
    throw new UsageError(
      `column ${quote(name)} holds vectors, so its kind can only be "vector" or "ignore".`,
    );
  }
  const holdsDates = column.kind === 'numbers' && column.origin === 'dates';
  if (kind === 'number' && !holdsDates) {
    const remedy = `correct the cell or leave it empty, or set the column's kind to "category"`;
    const encoding = fitOrRefuse(table, name, numbersOf(table, column, remedy), rows, settings);
    return typeof encoding === 'string' ? encoding : { kind, name, ...encoding };
  }
  if (kind === 'number' || kind.startsWith('date')) {
    const givenOrder =
      kind === 'date-day-first' ? 'day-first' : kind === 'date-month-first' ? 'month-first' : undefined;
    const { times, order } = timesOf(table, column, givenOrder);
    const encoding = fitOrRefuse(table, name, times, rows, settings);
    if (typeof encoding === 'string') return encoding;
    return { kind: 'date', name, ...encoding, ...(order && { order }), periods: fitPeriods(times, rows) };
  }
  if (kind === 'text') {
    const { codes, dictionary } = column.kind === 'strings' ? column : labelsOf(column);
    const texts = Array.from(rows, (row) => dictionary[codes[row]]).filter((text) => text !== undefined);
    const feature = fitText(name, texts, settings.vocabulary);
    return feature.counts.length > 0 ? feature : texts.length > 0 ? 'key' : 'empty';
  }
  return fitLabels(table, labelsOf(column), kind === 'boolean', rows);
}

function fitOrRefuse(
  table: Table,
  name: string,
  values: Float64Array,
  rows: Uint32Array,
  settings: Settings,
): NumberEncoding | Reason {
  const encoding = fitNumbers(values, rows, settings.numbers, settings.bins);
  if (encoding !== 'overflowing') return encoding;
  const row = values.findIndex((value) => Math.abs(value) > LARGEST_NUMBER);
  throw new DataError(
    `${values[row]} is too large to scale; if it means "unknown", leave the cell empty.`,
    locate(table, name, row),
  );
}

function fitLabels(
  table: Table,
  column: StringColumn,
  asBoolean: boolean,
  rows: Uint32Array,
): Feature | Reason {
  const { name, codes, dictionary } = column;
  const counts = countCodes(column, rows);
  const seen = Array.from(counts.keys()).filter((code) => counts[code] > 0);
  const flagsMissing = counts.reduce((sum, count) => sum + count, 0) < rows.length;
  if (seen.length === 0) return 'empty';
  if (seen.length === 1 && !flagsMissing) return 'constant';
  if (asBoolean) {
    const stray = seen.find((code) => booleanOf(dictionary[code]) === undefined);
    if (stray === undefined) return { kind: 'boolean', name };
    const problem = `${quote(dictionary[stray])} is not true, false, yes, no, 1 or 0; set the column's kind to "category".`;
    throw new DataError(problem, locate(table, name, codes.indexOf(stray)));
  }
  const repeated = seen.filter((code) => counts[code] > 1);
  const categories = (seen.length <= FEW_CATEGORIES || repeated.length === 0 ? seen : repeated)
    .sort((a, b) => counts[b] - counts[a] || (dictionary[a] < dictionary[b] ? -1 : 1))
    .slice(0, MOST_CATEGORIES)
    .map((code) => dictionary[code]);
  return { kind: 'category', name, categories, flagsOther: categories.length < seen.length, flagsMissing };
}

/** Sparse when the data is, when nearly every input is zero, or when that halves a large matrix. */
function prefersSparse(table: Table, features: readonly Feature[], width: number): boolean {
  const hasSparseVectors = table.columns.some(
    (column) =>
      column.kind === 'vectors' &&
      isSparse(column.values) &&
      features.some(({ name }) => name === column.name),
  );
  if (hasSparseVectors || loneVector({ features })) return hasSparseVectors;
  if (features.some(({ kind }) => kind === 'text')) return true;
  const filled = features.reduce(
    (sum, feature) => sum + (feature.kind === 'category' ? 1 : featureWidth(feature)),
    0,
  );
  return (width > 256 && 10 * filled < width) || (table.rows * width > 2 ** 24 && 4 * filled < width);
}
