// Cells that hold several values: lists of labels, and vectors.

import { arrayOf, cleanLabel } from './cells.js';

export type ListItem = string | number | boolean;

/** Round brackets make a list only around quoted items, as in Python's tuples and R's `c("a", "b")`. */
const BRACKETED = /^(?:[[{](.*)[\]}]|c?\((['"].*['"],?)\))$/s;
/** What NumPy, PyTorch, R and PostGIS print around the numbers. */
const WRAPPING = /^(?:array|tensor|c|POINT ?)\(|np\.(?:float|u?int)\d+\(|(?<=\]), [a-z_]+=.*/gs;

/** Reads an array, `["a", "b"]`, Python's `['a', 'b']`, PostgreSQL's `{a,b}`, and `a|b`, `a;b` or `a,b`. */
export function listOf(cell: unknown, separator: string | RegExp = /[|;,]/): ListItem[] {
  const text = cleanLabel(cell);
  const inside = BRACKETED.exec(text)?.slice(1).join('');
  // NumPy prints no commas between its quoted items.
  const parts = inside === undefined ? text.split(separator) : inside.split(/[|;,]|(?<=') (?=')/);
  const items = arrayOf(cell) ?? parts.map((item) => item.replace(/^\s*(['"])(.*)\1\s*$/, '$2'));
  return Array.from(items, (item) =>
    typeof item === 'number' || typeof item === 'boolean' ? item : cleanLabel(item),
  ).filter((label) => label !== '');
}

/** Whether text is written as a list, whatever it holds. */
export function isBracketed(text: string): boolean {
  return BRACKETED.test(text);
}

/** A cell as an array, also as JSON, NumPy, PyTorch and PostgreSQL print one, where a matrix gives its rows in turn. The items of an array are not checked. */
export function vectorOf(cell: unknown): ArrayLike<unknown> | undefined {
  const array = arrayOf(cell);
  if (typeof cell !== 'string' || (array && !Array.isArray(array[0]))) return array;
  const inside = cell
    .trim()
    .replace(WRAPPING, '')
    .replace(/[[\]{}()]/g, '')
    .trim();
  if (!/^[\d\s,;.eE+-]+$/.test(inside)) return undefined;
  const items = inside.split(/\s*[,;]\s*|\s+/).map((item) => (item === '' ? Number.NaN : Number(item)));
  return items.every(Number.isFinite) ? items : undefined;
}
