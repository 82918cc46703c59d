// Columns that are legal as they stand, but that their author may not have meant to be read so.

import { counted } from '../core/format.js';
import { cleanLabel, quote } from '../data/cells/cells.js';
import { dateOf, isDate } from '../data/cells/dates.js';
import { quantityOf } from '../data/cells/quantities.js';
import type { Column, StringColumn } from '../data/table.js';
import { mostlyHaveDigits } from './column-sample.js';
import { areLetterSuffixes } from './fit-units.js';
import { FEWEST_MEASURES } from './infer-scalars.js';
import type { Feature } from './spec.js';

/** Up to this many, ranges and labels such as `1Story` are categories too. */
const FEW_VALUES = 20;
const SAMPLE = 500;
/** Text that is mostly digits, with a decimal fraction or several groups of them. */
const NUMBER_LIKE = /^\D{0,6}\d+(?:[.,:/-]\d+)+\D{0,12}$|^\D{0,2}\d+ ?[-–] ?\d+\D{0,6}$/;

/** A note on a column that looks like numbers or dates but was read as `kind`: names, text or a key. */
export function misreadWarning(column: Column, kind: string): string | undefined {
  if (column.kind !== 'strings' || column.origin || !['category', 'text', 'key'].includes(kind))
    return undefined;
  const { name, codes, dictionary, decimal } = column;
  const texts = dictionary.slice(0, SAMPLE);
  if (texts.length < FEWEST_MEASURES || !mostlyHaveDigits(texts)) return undefined;
  const areFew = texts.length <= FEW_VALUES;
  const isAmount = (text: string): boolean => {
    const unit = /^0\d/.test(text) ? undefined : quantityOf(text, decimal)?.unit;
    return areFew ? unit === '' : unit !== undefined;
  };
  const [dates, amounts, alike] = [isDate, isAmount, (text: string): boolean => NUMBER_LIKE.test(text)].map(
    (test) => texts.filter(test).length,
  );
  // Numerals alone are read as names only where they are codes.
  if (texts.every((text) => /^\d+$/.test(text))) return undefined;
  const units = new Set(texts.flatMap((text) => quantityOf(text, decimal)?.unit || []));
  if (areLetterSuffixes([...units])) return undefined;
  if (Math.max(dates, amounts, areFew ? 0 : alike) <= texts.length / 2) return undefined;
  const [what, fits] = dates > texts.length / 2 ? ['date', isDate] : ['number', isAmount];
  // The row is named in place of the cell, since notes are stored with the model.
  const stray = texts.findIndex((text) => !fits(text));
  const cause =
    stray < 0
      ? 'its cells have many different units'
      : `cells such as the one in row ${codes.indexOf(stray) + 1} are not ${what}s`;
  const outcome =
    kind === 'key' ? 'was left out as a key' : `was read as ${kind === 'text' ? kind : 'categories'}`;
  return `Column ${quote(name)} looks like ${what}s, but ${outcome}, since ${cause}. Correct those cells, or set its kind.`;
}

/** A note on what was fitted. It quotes only what the model stores anyway. */
export function featureWarning(feature: Feature, column: Column): string | undefined {
  const warning =
    feature.kind === 'category'
      ? caseWarning(feature.categories)
      : feature.kind === 'number' && feature.format?.name === 'quantity' && column.kind === 'strings'
        ? unitWarning(feature.format.units, feature.flags ?? [], column)
        : feature.kind === 'date' && column.kind === 'strings' && feature.format?.name === 'date'
          ? centuryWarning(feature.format.lastYear, column)
          : undefined;
  return warning && `Column ${quote(feature.name)}: ${warning}`;
}

export function looseSpelling(label: string): string {
  return label.normalize('NFKC').toLowerCase().replace(/\.$/, '');
}

export function caseWarning(labels: readonly string[]): string | undefined {
  const firstSpellings = new Map<string, string>();
  for (const text of labels) {
    const loose = looseSpelling(text);
    const first = firstSpellings.get(loose);
    if (first !== undefined && cleanLabel(first) !== cleanLabel(text))
      return `${quote(first)} and ${quote(text)} differ only in case, width or a final dot, and count as two values. If they are one, spell them alike.`;
    firstSpellings.set(loose, text);
  }
  return undefined;
}

function unitWarning(
  converted: readonly (readonly [string, number])[],
  flags: readonly string[],
  { dictionary }: StringColumn,
): string | undefined {
  const quantities = dictionary.flatMap((text) => quantityOf(text) ?? quantityOf(text, ',') ?? []);
  // A zero is the same in any unit.
  const found = new Set(quantities.filter(({ value }) => value !== 0).map(({ unit }) => unit));
  const show = (units: readonly string[]): string =>
    units.map((unit) => (unit ? quote(unit) : 'none')).join(', ');
  const known = converted.map(([unit]) => unit);
  const flagged = [...found].filter((unit) => unit && !known.includes(unit));
  const named = flagged.filter((unit) => flags.includes(unit));
  const rare = flagged.length - named.length;
  if (flagged.length > 0)
    return `it mixes units that cannot be converted: ${show([...known, ...named])}${rare > 0 ? ` and ${counted(rare, 'rare one')}` : ''}. Each but the first is kept as a flag beside its number; one unit for all would learn better.`;
  const bare =
    found.has('') && !known.includes('')
      ? ` A number with no unit counts as ${show(known.slice(0, 1))}.`
      : '';
  return known.length > 1
    ? `it mixes the units ${show(known)}, which were converted to the first.${bare}`
    : bare.trim() || undefined;
}

function centuryWarning(lastYear: number | undefined, { dictionary }: StringColumn): string | undefined {
  const hasShortYear = (text: string): boolean =>
    isDate(text) &&
    (dateOf(text, 'day-first', Number.NaN) ?? dateOf(text, 'month-first', Number.NaN)) === undefined;
  if (!lastYear || !dictionary.slice(0, SAMPLE).some(hasShortYear)) return undefined;
  return `two-digit years are taken for ${lastYear - 99} to ${lastYear}. If that is wrong, write them in full.`;
}
