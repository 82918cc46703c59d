// Whether a column's cells are of one format of number or date.

import { isCode } from '../data/cells/cells.js';
import { isDate } from '../data/cells/dates.js';
import type { StringColumn } from '../data/table.js';
import type { Sample } from './column-sample.js';
import { areLetterSuffixes, countUnits, fitUnits } from './fit-units.js';
import { type CellFormat, parseCell, valueIn } from './formats.js';

/** A few values such as `36 months` and `60 months`, or `1`, `2` and `many`, serve well as categories. */
export const FEWEST_MEASURES = 8;

/**
 * Whether the cells are of a format. Among many values, words and bounds may stand too. A few other strays are
 * mistakes to report, and no sign of categories.
 */
export function fits(
  { texts, counts }: Sample,
  format: CellFormat | 'date',
  decimal: StringColumn['decimal'],
): boolean {
  const parse = (text: string): ReturnType<typeof parseCell> =>
    format === 'date'
      ? isDate(text)
        ? 0
        : parseCell(text, { name: 'date' })
      : parseCell(text, format, { decimal });
  // Most columns are of no format, and their first values show it.
  if (texts.length > 100 && texts.slice(0, 50).every((text) => Number.isNaN(valueIn(parse(text)))))
    return false;
  const parsed = texts.map(parse);
  const isPlain = (at: number): boolean =>
    typeof parsed[at] === 'number' || (texts.length >= FEWEST_MEASURES && !Number.isNaN(valueIn(parsed[at])));
  const all = [...texts.keys()];
  const fitting = all.filter(isPlain).length;
  const remarks = all.filter((at) => !isPlain(at) && parsed[at] !== undefined).length;
  const takesRemarks = fitting >= FEWEST_MEASURES && remarks <= Math.max(fitting / 2, 4);
  const strays = all.filter((at) => !isPlain(at) && !(takesRemarks && parsed[at] !== undefined));
  if (strays.length === 0 || (fitting > 30 && strays.length <= 3)) return true;
  const cellsAmong = (some: number[]): number => some.reduce((sum, at) => sum + counts[at], 0);
  // Fractions are never codes, so a heap of categories is not what they mean.
  const areMeasured =
    fitting > 30 && parsed.some((cell) => typeof cell === 'number' && !Number.isInteger(cell));
  if (
    areMeasured &&
    format !== 'date' &&
    format.name === 'number' &&
    cellsAmong(strays) < 0.2 * cellsAmong(all)
  )
    return !strays.some((at) => /\d\s*\p{L}+$/u.test(texts[at]) && strays.length > 3);
  const typos = strays.every((at) => counts[at] <= 2);
  const few = cellsAmong(strays) <= Math.max(1, 0.05 * cellsAmong(all)) || fitting >= 5 * strays.length;
  return typos && few && fitting >= 2;
}

export function trialFormat(
  name: CellFormat['name'],
  texts: readonly string[],
  { decimal }: StringColumn,
): CellFormat {
  if (name === 'quantity') return fitUnits(texts, new Uint32Array(texts.length).fill(1), decimal);
  return name === 'epoch' ? { name, origin: 0, milliseconds: 1 } : { name };
}

/** Numbers with a unit or two. Many units, as in the seats `12A` to `12F`, make names. */
export function areQuantities(sample: Sample, column: StringColumn): boolean {
  const { texts, counts } = sample;
  const format = trialFormat('quantity', texts.slice(0, 200), column) as CellFormat<'quantity'>;
  if (texts.some(isCode) || !fits(sample, format, column.decimal)) return false;
  const units = countUnits(texts, counts, format.decimal ?? '.').filter(([unit]) => unit !== '');
  const cells = units.reduce((sum, [, count]) => sum + count, 0);
  const areFew = units.length <= 6 || units[0][1] > 0.8 * cells;
  return cells >= 3 && areFew && !areLetterSuffixes(units.map(([unit]) => unit));
}

export function hasMixedCurrencies({ texts }: Sample): boolean {
  return new Set(texts.flatMap((text) => /\p{Sc}/u.exec(text)?.[0] ?? [])).size > 1;
}
