// The user's own spellings of a missing cell.

import type { Column, ReadOptions, Schema, Table } from '../table.js';
import { cleanLabel, labelFinder, numberOf } from './cells.js';

/** Whether a cell is one of `spellings`, by the rule that matches labels: `-999` is also `-999.0`. */
export function missingTest(spellings: readonly string[]): (cell: unknown) => boolean {
  const find = labelFinder(spellings);
  return (cell) => (typeof cell === 'string' || typeof cell === 'number') && find(cell) >= 0;
}

/** The table with those cells empty. The items of vectors stay as they are. */
export function withMissing<Rows extends Table>(table: Rows, missing: ReadOptions['missing'] = []): Rows {
  if (missing.length === 0) return table;
  const spellings = missing.map(cleanLabel);
  const isMissing = missingTest(spellings);
  const numbers = spellings.map((text) => numberOf(text));
  const emptied = (column: Column): Column => {
    if (column.kind === 'vectors' || column.origin) return column;
    if (column.kind === 'numbers') {
      if (!column.values.some((value) => numbers.includes(value))) return column;
      return {
        ...column,
        values: column.values.map((value) => (numbers.includes(value) ? Number.NaN : value)),
      };
    }
    const dictionary: string[] = [];
    const recoded = column.dictionary.map((text) => (isMissing(text) ? -1 : dictionary.push(text) - 1));
    if (dictionary.length === recoded.length) return column;
    return { ...column, dictionary, codes: column.codes.map((code) => recoded[code] ?? -1) };
  };
  return { ...table, columns: table.columns.map(emptied) };
}

/** A reader would refuse such a spelling in a column that it must read as numbers, so none is. */
export function schemaWithMissing(
  schema: Schema | undefined,
  missing: ReadOptions['missing'],
): Schema | undefined {
  return schema && missing?.length ? { ...schema, numbers: [] } : schema;
}
