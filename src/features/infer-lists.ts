// Whether a column's cells each hold several values: vectors, or lists of tags.

import { numberOf } from '../data/cells/cells.js';
import { isDate } from '../data/cells/dates.js';
import { isBracketed, listOf, vectorOf } from '../data/cells/lists.js';
import { countWords, type Sample } from './column-sample.js';

/** A range as pandas and R label it, such as `(10, 20]`. */
const INTERVAL = /^(?:\(.*\]|\[.*\))$/s;
const JSON_OBJECT = /^\[?\s*\{\s*['"][^'"]*['"]\s*:/;

/** Without brackets it takes more, since `555 123 4567` is a phone number and `1,5` one number. */
export function areVectors(texts: readonly string[]): boolean {
  const isVector = (text: string): boolean => {
    // NumPy shortens a long array. Reading it is then an error that says so.
    const items = vectorOf(text.replace(' ... ', ' '));
    if (typeof items?.[0] !== 'number' || INTERVAL.test(text)) return false;
    if (text.startsWith('[')) return true;
    return /^[{(a-z]/i.test(text)
      ? items.length > 1
      : items.length >= (text.includes('.') ? 3 : 8) && numberOf(text, ',') === undefined && !isDate(text);
  };
  if (!texts.every(isVector)) return false;
  return (
    /^\[(?!\s*\[)/.test(texts[0]) ||
    new Set(texts.slice(0, 100).map((text) => vectorOf(text)?.length)).size === 1
  );
}

/** Short items that recur in different lists. */
export function areTags({ texts }: Sample, separator: string): boolean {
  if (texts.some((text) => JSON_OBJECT.test(text))) return false;
  const first = texts.slice(0, 50).flatMap((text) => text.slice(0, 1000).split(/[|;,#]/));
  if (
    first.filter((item) => item.split(' ').length > 6).length > first.length / 4 &&
    !texts.every(isBracketed)
  )
    return false;
  const lists = texts.slice(0, 500).map((text) => listOf(text.slice(0, 1000), separator).map(String));
  const tags = new Set(lists.flat());
  const items = lists.reduce((sum, list) => sum + list.length, 0);
  if (tags.size === 0 || [...tags].filter((tag) => countWords(tag) > 4).length > 0.1 * tags.size)
    return false;
  if (texts.every(isBracketed)) return items >= 2 * tags.size || tags.size <= 20;
  // In "Paris, France" the commas part fields, which never change places.
  const firsts = new Set(lists.map(([first]) => first));
  const moves = lists.filter((list) => list.slice(1).some((tag) => firsts.has(tag))).length;
  return (
    items >= 2 * tags.size &&
    moves >= 0.2 * lists.length &&
    [...tags].some((tag) => /\p{L}/u.test(tag) || separator !== ',')
  );
}
