import { DataError, UsageError } from '../core/errors.js';
import type { Steps } from '../core/steps.js';
import { quote } from '../data/cells/cells.js';
import { labelsOf, noSuchColumn } from '../data/columns.js';
import type { NumberColumn, StringColumn, Table } from '../data/table.js';
import type { ColumnPlans } from '../features/choose-kinds.js';
import { readScalars } from '../features/fit-scalars.js';
import { inferReading } from '../features/infer.js';
import type { SplitMethod } from '../model/history.js';
import type { Copies } from './copies.js';
import { groupSplitter, type SplitOption, type Splitter, timeSplitter } from './splitter.js';

export interface SplitContext {
  readonly table: Table;
  /** The labelled rows, and in classification each row's class. */
  readonly rows: Uint32Array;
  readonly strata?: ArrayLike<number>;
  readonly plans: ColumnPlans;
  readonly copies: Copies;
}

const FEWEST_ORDERED_ROWS = 20;

/** The splitter that the user named; or else by time if the rows are in the order of a date, and otherwise at random. */
export function* chooseSplitter(split: SplitOption | undefined, context: SplitContext): Steps<Splitter> {
  const { table, rows, strata, plans, copies } = context;
  if (typeof split === 'object' && 'group' in split) {
    const groups = groupsOf(splitColumn(table, split.group), table.rows);
    if (rows.every((row) => groups[row] === groups[rows[0]]))
      throw new DataError('every row is in one group, so none can be held out; check `split`.', {
        file: table.source,
        column: split.group,
      });
    return groupSplitter({ kind: 'group', column: split.group }, groups, strata);
  }
  if (typeof split === 'object')
    return timeSplitter(split.time, yield* timesOf(splitColumn(table, split.time), context));
  for (const column of split || rows.length < FEWEST_ORDERED_ROWS ? [] : table.columns) {
    const plan = plans.get(column.name);
    if (plan?.kind !== 'date' || plan.format === 'clock' || column.kind === 'vectors') continue;
    const { values } = yield* readScalars(table, column, plan);
    if (areOrdered(values, rows)) return timeSplitter(column.name, values);
  }
  return groupSplitter({ kind: 'random', copies: copies.count }, copies.groups, strata);
}

/** The option that draws rows as a stored method did. */
export function splitOptionOf(method: SplitMethod | undefined): SplitOption {
  return method?.kind === 'time'
    ? { time: method.column }
    : method?.kind === 'group'
      ? { group: method.column }
      : 'random';
}

export function splitColumnName(split: SplitOption | undefined): string | undefined {
  return typeof split === 'object' ? Object.values(split)[0] : undefined;
}

function splitColumn(table: Table, name: string): NumberColumn | StringColumn {
  const column = table.columns.find((candidate) => candidate.name === name);
  if (!column) throw noSuchColumn(table, name, 'check the spelling in `split`');
  if (column.kind === 'vectors')
    throw new UsageError(`\`split\` names ${quote(name)}, which holds vectors; name another column.`);
  return column;
}

/** For each row, the first row of its group. A row with an empty cell is a group of its own. */
function groupsOf(column: NumberColumn | StringColumn, rows: number): Uint32Array {
  const { codes } = labelsOf(column);
  const firsts: number[] = [];
  return Uint32Array.from({ length: rows }, (_, row) => {
    if (codes[row] < 0) return row;
    firsts[codes[row]] ??= row;
    return firsts[codes[row]];
  });
}

/** Dates, or any numbers that rise with time, such as a year or a row number. */
function* timesOf(
  column: NumberColumn | StringColumn,
  { table, rows, plans }: SplitContext,
): Steps<Float64Array> {
  const plan = plans.get(column.name);
  const reading = plan && 'format' in plan ? plan : inferReading(column, rows);
  const isNumbers = column.kind === 'numbers' || reading.kind === 'row-number';
  const location = { file: table.source, column: column.name };
  if (!('format' in reading) && !isNumbers)
    throw new DataError('`split` needs dates or numbers here, to put the rows in order.', location);
  const { values } = yield* readScalars(
    table,
    column,
    'format' in reading ? reading : { kind: 'number', format: 'number' },
  );
  const timed = rows.filter((row) => !Number.isNaN(values[row]));
  if (timed.every((row) => values[row] === values[timed[0]]))
    throw new DataError('every row has the same time, so none is later; check `split`.', location);
  return values;
}

/** Whether time runs one way, if only within each of several series. In shuffled rows, half of its steps go back. */
function areOrdered(times: Float64Array, rows: Uint32Array): boolean {
  let [rises, falls, previous] = [0, 0, Number.NaN];
  for (const row of rows) {
    if (times[row] > previous) rises++;
    else if (times[row] < previous) falls++;
    if (!Number.isNaN(times[row])) previous = times[row];
  }
  const steps = rises + falls;
  return Math.min(rises, falls) <= (steps >= 30 ? 0.15 * steps : 0) && steps >= 4;
}
