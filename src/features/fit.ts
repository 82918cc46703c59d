import { DataError, UsageError } from '../core/errors.js';
import { isSparse } from '../core/matrix.js';
import { runSync, type Steps } from '../core/steps.js';
import { quote } from '../data/cells/cells.js';
import { labelsOf, vectorsOf } from '../data/columns.js';
import type { Column, NumberColumn, StringColumn, Table } from '../data/table.js';
import { type ColumnPlan, type ColumnPlans, chooseKinds, type KindOptions } from './choose-kinds.js';
import { fitBoolean, fitCategory, fitTags } from './fit-labels.js';
import type { NumberScheme } from './fit-numbers.js';
import { fitScalars } from './fit-scalars.js';
import { fitText } from './fit-text.js';
import { fitVector, type VectorScheme } from './fit-vectors.js';
import { type Feature, type FeatureSpec, featureWidth, type LeftOut, loneVector } from './spec.js';

export interface FeatureOptions extends KindOptions {
  /** From `chooseKinds`, if the kinds are settled already. */
  readonly plans?: ColumnPlans;
  /** `standard` unless given. */
  readonly numbers?: NumberScheme;
  /** The most bins for one number: 32 unless given, or 128 for `both`; fewer in a very wide or long table, or for `both` in a short one. */
  readonly bins?: number;
  /** `standard` unless given. */
  readonly vectors?: VectorScheme;
  /** The most terms for one column of text: 50,000 unless given. */
  readonly vocabulary?: number;
}

type Settings = Required<Pick<FeatureOptions, 'numbers' | 'bins' | 'vectors' | 'vocabulary'>> & {
  readonly coarseBins: number;
  /** What occurs in fewer rows than this is not stored readably. */
  readonly fewestRows: number;
};

const FEWEST_ROWS_TO_STORE = 5;
/** By default, the most bins for all columns together, and for all rows together (512 MiB). */
const BIN_BUDGET = { row: 2048, table: 2 ** 27 };
/** Under `both`. Many numbers get few bins each, which costs little accuracy, and saves much of the first layer. */
const BESIDE_NUMBERS = { row: 768, coarse: 16, coarseInRow: 96 };
const REASONS = {
  ignore: 'ignored as asked',
  group: 'it names the groups that `split` keeps together',
  empty: 'every cell is empty',
  constant: 'every row has the same value',
  rare: `each of its values is in under ${FEWEST_ROWS_TO_STORE} rows; to keep it, set its kind to "text", or turn \`redact\` off`,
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
  return runSync(fitFeaturesInSteps(table, trainingRows, options));
}

export function* fitFeaturesInSteps(
  table: Table,
  trainingRows: Uint32Array | undefined,
  options: FeatureOptions,
): Steps<FeatureSpec> {
  // Rising rows read memory in order, and make the result independent of any shuffle.
  const rows = risingRows(table.rows, trainingRows);
  if (rows.length === 0) throw new DataError('there are no rows to learn from.', { file: table.source });
  const plans = options.plans ?? (yield* chooseKinds(table, rows, options));
  const settings = resolveSettings(
    options,
    table.rows,
    [...plans.values()].filter(({ kind }) => kind === 'number').length,
  );
  const features: Feature[] = [];
  const leftOut: LeftOut[] = [];
  for (const column of table.columns) {
    const { name, optional } = column;
    const plan = plans.get(name);
    if (plan?.kind === 'personal') {
      leftOut.push({
        name,
        reason: `it holds ${plan.holds}, which identify people; to keep it, set its kind`,
      });
    } else if (plan) {
      const result = yield* fitColumn(table, column, plan, rows, settings);
      if (typeof result === 'string')
        leftOut.push({ name, reason: REASONS[result], ...(result === 'ignore' && { isIgnored: true }) });
      else features.push(optional ? { ...result, optional } : result);
      yield;
    }
  }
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

function resolveSettings(options: FeatureOptions, rows: number, numberColumns: number): Settings {
  const budget = Math.min(
    (options.numbers === 'both' ? BESIDE_NUMBERS : BIN_BUDGET).row,
    BIN_BUDGET.table / rows,
  );
  // Beside the number itself, a bin is worth having only with enough rows in it.
  const most = options.numbers === 'both' ? Math.min(128, Math.max(4, Math.floor(rows / 250))) : 32;
  const affordable = Math.max(1, Math.min(most, Math.floor(budget / numberColumns)));
  const {
    numbers = 'standard',
    vectors = 'standard',
    bins = affordable,
    vocabulary = 50_000,
    redact = true,
  } = options;
  for (const [name, value] of Object.entries({ bins, vocabulary })) {
    if (!Number.isInteger(value) || value < 1) {
      throw new UsageError(`${name} must be a whole number of 1 or more, not ${quote(value)}.`);
    }
  }
  return {
    numbers: oneOf('numbers', numbers, ['standard', 'robust', 'bins', 'both']),
    vectors: oneOf('vectors', vectors, ['standard', 'shared', 'none']),
    bins,
    coarseBins: Math.max(
      1,
      Math.min(bins, BESIDE_NUMBERS.coarse, Math.floor(BESIDE_NUMBERS.coarseInRow / numberColumns)),
    ),
    vocabulary,
    fewestRows: redact ? FEWEST_ROWS_TO_STORE : 1,
  };
}

function oneOf<Choice extends string>(what: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new UsageError(`${what} cannot be ${quote(value)}; choose from ${choices.join(', ')}.`);
}

function* fitColumn(
  table: Table,
  column: Column,
  plan: Exclude<ColumnPlan, { kind: 'personal' }>,
  rows: Uint32Array,
  settings: Settings,
): Steps<Feature | Reason> {
  // Only a vector's plan is ever made for a column of vectors.
  const scalars = column as NumberColumn | StringColumn;
  switch (plan.kind) {
    case 'vector': {
      const vectors = vectorsOf(table, column);
      return vectors.values.columns === 0 ? 'empty' : fitVector(vectors, rows, settings.vectors);
    }
    case 'number':
    case 'date':
      return yield* fitScalars(table, scalars, plan, rows, settings);
    case 'boolean':
      return fitBoolean(table, labelsOf(scalars), rows);
    case 'category':
      return fitCategory(labelsOf(scalars), rows, settings.fewestRows);
    case 'tags':
      return fitTags(labelsOf(scalars), rows, settings.fewestRows);
    case 'text': {
      const { codes, dictionary } = scalars.kind === 'strings' ? scalars : labelsOf(scalars);
      const texts = Array.from(rows, (row) => dictionary[codes[row]]).filter((text) => text !== undefined);
      const feature = yield* fitText(column.name, texts, settings.vocabulary, settings.fewestRows);
      return feature.counts.length > 0 ? feature : texts.length > 0 ? 'key' : 'empty';
    }
    default:
      return plan.kind;
  }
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
    (sum, feature) =>
      sum + (feature.kind === 'category' ? 1 : feature.kind === 'tags' ? 4 : featureWidth(feature)),
    0,
  );
  return (width > 256 && 10 * filled < width) || (table.rows * width > 2 ** 24 && 4 * filled < width);
}
