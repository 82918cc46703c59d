// What is to become of each column: the kind that the user set or that its cells suggest, or a reason to leave it out.

import { UsageError } from '../core/errors.js';
import { sampleRows } from '../core/sample.js';
import type { Steps } from '../core/steps.js';
import { quote } from '../data/cells/cells.js';
import { noSuchColumn, numbersOf } from '../data/columns.js';
import { distinctRows } from '../data/equal-rows.js';
import type { Column, Table } from '../data/table.js';
import { type Sample, sampleOf } from './column-sample.js';
import { inferReading, type Reading, readingOfKind } from './infer.js';
import { areCodes, type TargetValues } from './integer-codes.js';
import { type PersonalData, personalDataIn } from './personal.js';

export const COLUMN_KINDS = [
  'number',
  'category',
  'boolean',
  'date',
  'date-day-first',
  'date-month-first',
  'tags',
  'text',
  'vector',
  'ignore',
] as const;
export type ColumnKind = (typeof COLUMN_KINDS)[number];

export interface KindOptions {
  /** Columns that are not inputs at all: the targets and the row weights. */
  readonly targets?: readonly string[];
  readonly ignore?: readonly string[];
  /** The column that names each row's group. */
  readonly group?: string;
  /** The kind of each named column, in place of the kind that its cells suggest. */
  readonly columns?: Readonly<Record<string, ColumnKind | undefined>>;
  /** Whether to keep personal data and rare values out of the model. True unless given. */
  readonly redact?: boolean;
  /** With the targets' values, whole numbers may be found to be categories. */
  readonly targetValues?: TargetValues;
}

export type ColumnPlan =
  | Reading
  | { readonly kind: 'ignore' | 'group' }
  | { readonly kind: 'personal'; readonly holds: PersonalData };

/** By name, for every column but the targets. */
export type ColumnPlans = ReadonlyMap<string, ColumnPlan>;

export function* chooseKinds(table: Table, rows: Uint32Array, options: KindOptions): Steps<ColumnPlans> {
  const given = givenKinds(table, options);
  const candidates = table.columns.filter(({ name }) => !options.targets?.includes(name));
  let originals: Uint32Array | undefined;
  const withoutCopies = (): Uint32Array => {
    originals ??= distinctRows(table.columns, rows);
    return originals;
  };
  const plans = new Map<string, ColumnPlan>();
  for (const column of candidates) {
    const kind = given.get(column.name);
    if (column.name === options.group) plans.set(column.name, { kind: 'group' });
    else
      plans.set(
        column.name,
        kind ? givenPlan(column, rows, kind) : inferPlan(table, column, rows, withoutCopies, options),
      );
    yield;
  }
  const [sole, ...others] = candidates.filter(
    ({ name }) => !['ignore', 'group'].includes(plans.get(name)?.kind as string),
  );
  if (
    sole &&
    others.length === 0 &&
    ['key', 'row-number', 'personal'].includes(plans.get(sole.name)?.kind as string)
  ) {
    // With nothing else to learn from, distinct values are the data: x = 1, 2, 3, or a list of names.
    const isText = sole.kind === 'strings' && plans.get(sole.name)?.kind !== 'row-number';
    plans.set(sole.name, isText ? { kind: 'text' } : { kind: 'number', format: 'number' });
  }
  return plans;
}

/** Whether the column becomes inputs, unless it turns out to be empty or constant. */
export function isInput(plan: ColumnPlan | undefined): boolean {
  return plan !== undefined && !['ignore', 'group', 'personal', 'key', 'row-number'].includes(plan.kind);
}

function givenKinds(table: Table, { columns = {}, ignore = [] }: KindOptions): Map<string, ColumnKind> {
  const kinds = new Map<string, ColumnKind>();
  for (const [name, kind] of Object.entries(columns)) {
    if (kind === undefined) continue;
    if (!COLUMN_KINDS.includes(kind))
      throw new UsageError(
        `the kind of column ${quote(name)} cannot be ${quote(kind)}; choose from ${COLUMN_KINDS.join(', ')}.`,
      );
    kinds.set(name, kind);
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

function givenPlan(column: Column, rows: Uint32Array, kind: ColumnKind): ColumnPlan {
  if (kind === 'ignore' || kind === 'vector') return { kind };
  if (column.kind === 'vectors')
    throw new UsageError(
      `column ${quote(column.name)} holds vectors, so its kind can only be "vector" or "ignore".`,
    );
  if (kind === 'category' || kind === 'boolean' || kind === 'tags' || kind === 'text') return { kind };
  const order =
    kind === 'date-day-first' ? 'day-first' : kind === 'date-month-first' ? 'month-first' : undefined;
  return { ...readingOfKind(column, rows, kind === 'number' ? kind : 'date'), order, isGiven: true };
}

function inferPlan(
  table: Table,
  column: Column,
  rows: Uint32Array,
  withoutCopies: () => Uint32Array,
  { redact = true, targetValues }: KindOptions,
): ColumnPlan {
  const sample = column.kind === 'strings' ? sampleOf(column, rows) : undefined;
  const reading = inferReading(column, rows, withoutCopies, sample);
  if (column.kind === 'vectors' || ['date', 'boolean', 'vector'].includes(reading.kind)) return reading;
  const holds = redact && personalData(column, rows, sample);
  if (holds) return { kind: 'personal', holds };
  if (reading.kind !== 'number' || reading.format !== 'number' || !targetValues) return reading;
  const isNumerals = column.kind === 'numbers' || column.dictionary.every((text) => /^\d+$/.test(text));
  const values = isNumerals && (column.kind === 'numbers' ? column.values : numbersOf(table, column));
  return values && areCodes(column.name, values, rows, targetValues) ? { kind: 'category' } : reading;
}

function personalData(
  column: Exclude<Column, { kind: 'vectors' }>,
  rows: Uint32Array,
  sample: Sample | undefined,
): PersonalData | undefined {
  const MOST_CELLS = 200;
  if (column.kind === 'strings') {
    const { texts, distinct, cells } = sample ?? sampleOf(column, rows);
    const step = Math.ceil(texts.length / MOST_CELLS);
    return personalDataIn(
      column.name,
      texts.filter((_, at) => at % step === 0),
      distinct / cells,
    );
  }
  const numbers = Array.from(sampleRows(rows, MOST_CELLS), (row) => column.values[row]).filter(
    (value) => !Number.isNaN(value),
  );
  // Only a long whole number can be a person's.
  return numbers.some((value) => value >= 1e4) && numbers.every(Number.isInteger)
    ? personalDataIn(column.name, [...new Set(numbers)].map(String), 0)
    : undefined;
}
