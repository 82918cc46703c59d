// The rows that a spreadsheet adds to a table: empty ones, and totals.

import { quote } from './cells/cells.js';
import type { Column, NumberColumn, Schema, StringColumn, Table } from './table.js';

export function emptyRowsNote(count: number): string[] {
  return count > 0 ? [`Skipped ${count} row${count > 1 ? 's' : ''} of empty cells.`] : [];
}

/**
 * Drops the empty rows and the row of totals that a table may end with, unless it lacks the model's targets:
 * then it is to be predicted, and each row gets an answer.
 */
export function withoutPadding(table: Table, schema: Schema | undefined): Table {
  const { columns } = table;
  if (schema?.targets.some((target) => !columns.some(({ name }) => name === target))) return table;
  let { rows } = table;
  const notes = [...(table.notes ?? [])];
  const dropEmpty = (): void => {
    while (rows > 0 && columns.every((column) => isEmpty(column, rows - 1))) rows--;
  };
  // Without a schema, the reader has left them out already.
  if (schema) dropEmpty();
  const [first] = columns;
  if (first.kind === 'strings' && columns.length > 1) {
    const label = first.dictionary[first.codes[rows - 1]] ?? '';
    if (/^(?:grand )?totals?:?$/i.test(label) && first.codes.indexOf(first.codes[rows - 1]) === rows - 1) {
      notes.push(`Skipped the last row, ${quote(label)}.`);
      rows--;
      if (schema) dropEmpty();
    }
  }
  if (rows === table.rows) return table;
  return {
    ...table,
    rows,
    notes,
    columns: columns.map((column) => firstRows(column as NumberColumn | StringColumn, rows)),
  };
}

function isEmpty(column: Column, row: number): boolean {
  return column.kind === 'strings'
    ? column.codes[row] < 0
    : column.kind === 'numbers' && Number.isNaN(column.values[row]);
}

function firstRows(column: NumberColumn | StringColumn, rows: number): Column {
  if (column.kind === 'numbers') return { ...column, values: column.values.subarray(0, rows) };
  const codes = column.codes.subarray(0, rows);
  // Codes are given in order of appearance.
  const used = codes.reduce((most, code) => Math.max(most, code), -1) + 1;
  return { ...column, codes, dictionary: column.dictionary.slice(0, used) };
}
