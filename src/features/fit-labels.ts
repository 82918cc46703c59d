// Columns of categories, booleans and lists of tags.

import { DataError } from '../core/errors.js';
import { booleanOf, quote } from '../data/cells/cells.js';
import { isBracketed, listOf } from '../data/cells/lists.js';
import { countCodes } from '../data/columns.js';
import { locate, type StringColumn, type Table } from '../data/table.js';
import type { BooleanFeature, CategoryFeature, TagsFeature } from './spec.js';

/** Past this many values, a rare one may tell whose row it is. */
const MANY_VALUES = 20;
/** Past this many, a value that was seen once teaches nothing. */
const TOO_MANY_TO_KEEP_ALL = 50;
const MOST_VALUES = 10_000;

export function fitBoolean(
  table: Table,
  column: StringColumn,
  rows: Uint32Array,
): BooleanFeature | 'empty' | 'constant' {
  const { name, codes, dictionary } = column;
  const { counts, flagsMissing } = countLabels(column, rows);
  if (counts.size === 0) return 'empty';
  if (counts.size === 1 && !flagsMissing) return 'constant';
  const stray = [...counts.keys()].find((label) => booleanOf(label) === undefined);
  if (stray === undefined) return { kind: 'boolean', name };
  const problem = `${quote(stray)} is not true, false, yes, no, 1 or 0; set the column's kind to "category".`;
  throw new DataError(problem, locate(table, name, codes.indexOf(dictionary.indexOf(stray))));
}

export function fitCategory(
  column: StringColumn,
  rows: Uint32Array,
  fewestRows: number,
): CategoryFeature | 'empty' | 'constant' | 'rare' {
  const { counts, flagsMissing } = countLabels(column, rows);
  if (counts.size === 0) return 'empty';
  if (counts.size === 1 && !flagsMissing) return 'constant';
  const categories = commonValues(counts, fewestRows);
  if (categories.length === 0 && !flagsMissing) return 'rare';
  return {
    kind: 'category',
    name: column.name,
    categories,
    flagsOther: categories.length < counts.size,
    flagsMissing,
  };
}

export function fitTags(
  column: StringColumn,
  rows: Uint32Array,
  fewestRows: number,
): TagsFeature | 'empty' | 'rare' {
  const separator = separatorOf(column.dictionary) ?? ' ';
  const counts = new Map<string, number>();
  for (const [cell, cells] of countLabels(column, rows).counts) {
    for (const tag of new Set(listOf(cell, separator).map(String)))
      counts.set(tag, (counts.get(tag) ?? 0) + cells);
  }
  if (counts.size === 0) return 'empty';
  const tags = commonValues(counts, fewestRows);
  return tags.length === 0
    ? 'rare'
    : { kind: 'tags', name: column.name, tags, flagsOther: tags.length < counts.size, separator };
}

/** The sign that parts a column's lists. A bar is the surest, since a tag may hold a comma. Spaces part only hashtags. */
export function separatorOf(cells: readonly string[]): string | undefined {
  const bare = cells.filter((cell) => !isBracketed(cell));
  return (
    ['|', ';', ','].find((sign) => bare.some((cell) => cell.includes(sign))) ??
    (bare.length < cells.length ? ',' : bare.every((cell) => /^#\S+(?: #\S+)*$/.test(cell)) ? ' ' : undefined)
  );
}

function countLabels(
  column: StringColumn,
  rows: Uint32Array,
): { counts: Map<string, number>; flagsMissing: boolean } {
  const counts = new Map<string, number>();
  let filled = 0;
  countCodes(column, rows).forEach((count, code) => {
    if (count > 0) counts.set(column.dictionary[code], count);
    filled += count;
  });
  return { counts, flagsMissing: filled < rows.length };
}

/** The values that get an input of their own, commonest first. */
function commonValues(counts: ReadonlyMap<string, number>, fewestRows: number): string[] {
  const recur = counts.size > TOO_MANY_TO_KEEP_ALL && [...counts.values()].some((count) => count > 1);
  const least = Math.max(counts.size > MANY_VALUES ? fewestRows : 1, recur ? 2 : 1);
  return [...counts]
    .filter(([, count]) => count >= least)
    .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
    .slice(0, MOST_VALUES)
    .map(([value]) => value);
}
