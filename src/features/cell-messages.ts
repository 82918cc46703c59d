// What a user is told of cells that a model cannot read, or reads with some warning.

import { DataError, type Location } from '../core/errors.js';
import { ambiguityOf, quote } from '../data/cells/cells.js';
import { dateOf, isDate } from '../data/cells/dates.js';
import { vectorOf } from '../data/cells/lists.js';
import { boundOf } from '../data/cells/quantities.js';
import { type FormatName, parseCell } from './formats.js';
import { type DateFeature, type Feature, formatOf, type NumberFeature } from './spec.js';

export type CellWarning = 'missing' | 'unseen' | 'far';

/** The cells of one column that earned one kind of note. */
export interface CellCount {
  readonly column: string;
  /** Empty; new or rare in training; or far outside the range of training. */
  readonly warning: CellWarning;
  /** How many, among how many `rows`. */
  readonly cells: number;
  readonly rows: number;
  /** The first one's row, from 1, and that cell as a message shows it, unless it is empty or a vector. */
  readonly firstRow: number;
  readonly example?: string;
}

const WORDING: Record<CellWarning, { readonly one: string; readonly many: string }> = {
  missing: { one: 'is empty', many: 'are empty' },
  unseen: { one: 'is new or was rare in training', many: 'are new or were rare in training' },
  far: { one: 'is far outside the range of training', many: 'are far outside the range of training' },
};

const EXPECTED: Record<FormatName, string> = {
  number: 'a finite number',
  quantity: 'a finite number',
  duration: 'a length of time such as 1:30:00',
  date: 'a date such as 2024-01-31',
  'utc-date': 'a date such as 2024-01-31',
  clock: 'a time of day such as 17:03',
  epoch: 'a date, or a time as a number',
};

/** Counts the doubtful cells among some rows. */
export class CellTally {
  readonly #counts = new Map<string, { [Kind in CellWarning]?: CellCount & { cells: number } }>();
  readonly #rows: number;
  readonly #rowsBefore: number;

  constructor(rows: number, rowsBefore = 0) {
    this.#rows = rows;
    this.#rowsBefore = rowsBefore;
  }

  add(column: string, warning: CellWarning, row: number, cell: () => unknown): void {
    const counts = this.#counts.get(column);
    const count = counts?.[warning];
    if (count) count.cells++;
    else {
      const first = { firstRow: this.#rowsBefore + row + 1, example: exampleOf(warning, cell()) };
      this.#counts.set(column, {
        ...counts,
        [warning]: { column, warning, cells: 1, rows: this.#rows, ...first },
      });
    }
  }

  counts(): CellCount[] {
    return [...this.#counts.values()].flatMap((counts) => Object.values(counts));
  }
}

/** The note on one cell of one record. */
export function describeCell(column: string, warning: CellWarning, cell: unknown): string {
  return `Column ${quote(column)}: ${exampleOf(warning, cell) ?? 'the cell'} ${WORDING[warning].one}.`;
}

/** The note on many rows. */
export function describeCount({ column, warning, cells, rows, firstRow, example }: CellCount): string {
  const first = warning === 'missing' ? '' : example ? `, such as ${example}` : `, first in row ${firstRow}`;
  return `Column ${quote(column)}: ${cells} of ${rows} cells ${WORDING[warning].many}${first}.`;
}

/** The same without any cell's value, for a note that is stored with a model. */
export function describeCountOnly(count: CellCount): string {
  return describeCount({ ...count, example: undefined });
}

export function invalidCell(feature: Feature, cell: unknown, location: Location): DataError {
  if (feature.kind === 'number' || feature.kind === 'date')
    return new DataError(whyInvalid(feature, cell), location);
  const items = vectorOf(cell);
  const expected = feature.kind === 'vector' ? `an array of ${feature.length} finite numbers` : 'valid';
  return new DataError(
    `${items ? `this array of ${items.length}` : quote(cell)} is not ${expected}; correct the cell.`,
    location,
  );
}

function whyInvalid(feature: NumberFeature | DateFeature, cell: unknown): string {
  const format = formatOf(feature);
  const parsed = parseCell(cell, format);
  if (
    format.name === 'quantity' &&
    typeof parsed === 'object' &&
    !Number.isNaN(parsed.value) &&
    !'<>~'.includes(parsed.flag)
  )
    return `${quote(cell)} has a unit that training did not; convert it to ${quote(format.units[0][0])}.`;
  if (feature.kind === 'date' && typeof cell === 'string' && isDate(cell)) {
    if (format.name === 'date' && dateOf(cell, feature.order) !== undefined)
      return `${quote(cell)} could be in either of two centuries; write its year in full.`;
    if (!feature.order && dateOf(cell) === undefined)
      return `${quote(cell)} could have the day or the month first, and training did not show which; write it as 2024-01-31.`;
  }
  const ambiguity = feature.kind === 'number' ? ambiguityOf(boundOf(String(cell))?.limit ?? cell) : undefined;
  return ambiguity ?? `${quote(cell)} is not ${EXPECTED[format.name]}; correct the cell.`;
}

function exampleOf(warning: CellWarning, cell: unknown): string | undefined {
  const isVector =
    warning === 'far' && (cell === undefined || (typeof cell === 'object' && !(cell instanceof Date)));
  return warning === 'missing' || isVector ? undefined : quote(cell);
}
