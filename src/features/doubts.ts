// Columns that are legal as they stand, but that their author may not have meant to be read so.

import { cleanLabel, isMissingMark, numberOf, quote } from '../data/cells.js';
import type { Column, StringColumn } from '../data/table.js';

/** A number, and after it a word that may be its unit. */
const MEASURE = /^(.*\d)\s?([\p{L}°µ][\p{L}°/²³.]{0,7})$/u;
/** A few values such as `1st` and `2nd`, or `36 months` and `60 months`, serve well as categories. */
const FEWEST_MEASURES = 8;
const SAMPLE = 2000;

/** What a user should know of a column of text whose values are taken as they are spelled. */
export function doubtAbout(column: Column, kind: string): string | undefined {
  if (column.kind !== 'strings' || column.origin || !['category', 'text', 'key'].includes(kind))
    return undefined;
  const doubt = unitDoubt(column) ?? (kind === 'category' ? caseDoubt(column) : undefined);
  return doubt && `Column ${quote(column.name)}: ${doubt}`;
}

export function looseSpelling(label: string): string {
  return label.normalize('NFKC').toLowerCase().replace(/\.$/, '');
}

function unitDoubt({ dictionary, decimal }: StringColumn): string | undefined {
  const values = dictionary.slice(0, SAMPLE).filter((text) => !isMissingMark(text));
  const isNumber = (text: string): boolean => numberOf(text, decimal) !== undefined;
  const others = values.filter((text) => !isNumber(text));
  const measures = others.map((text) => MEASURE.exec(text)).filter((match) => match && isNumber(match[1]));
  const units = new Set(measures.map((match) => match?.[2].toLowerCase()));
  if (values.length < FEWEST_MEASURES || measures.length <= 0.9 * others.length || units.size > 3)
    return undefined;
  return `cells such as ${quote(measures[0]?.[0])} have a unit, so they are read as names, not as amounts. To use them as numbers, take the unit out of the cells.`;
}

function caseDoubt({ dictionary }: StringColumn): string | undefined {
  const firstSpellings = new Map<string, string>();
  for (const text of dictionary) {
    const loose = looseSpelling(text);
    const first = firstSpellings.get(loose);
    if (first !== undefined && cleanLabel(first) !== cleanLabel(text))
      return `${quote(first)} and ${quote(text)} differ only in case, width or a final dot, and count as two values. If they are one, spell them alike.`;
    firstSpellings.set(loose, text);
  }
  return undefined;
}
