import type { DecimalMark } from '../data/cells/cells.js';
import { SECONDS } from '../data/cells/durations.js';
import { boundOf, quantityOf } from '../data/cells/quantities.js';
import type { CellFormat } from './formats.js';

/** Units that convert to each other. A column is converted only if one family holds all of its units. */
const FAMILIES: readonly ReadonlyMap<string, number>[] = [
  ...[
    { mg: 1e-3, g: 1, gram: 1, kg: 1e3, t: 1e6, oz: 28.349523125, lb: 453.59237 },
    { mm: 1e-3, cm: 0.01, m: 1, km: 1e3, in: 0.0254, ft: 0.3048, yd: 0.9144, mi: 1609.344, mile: 1609.344 },
    { ml: 1e-3, cc: 1e-3, cl: 0.01, dl: 0.1, l: 1 },
    { '': 1, k: 1e3, m: 1e6, b: 1e9, bn: 1e9 },
    { b: 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
  ].map((sizes) => new Map(Object.entries(sizes))),
  SECONDS,
];

/** The decimal mark under which most of the texts are quantities; the file's own in a tie. */
export function decimalOfQuantities(texts: readonly string[], decimal: DecimalMark = '.'): DecimalMark {
  const other = decimal === '.' ? ',' : '.';
  const readable = (mark: DecimalMark): number => texts.filter((text) => quantityOf(text, mark)).length;
  return readable(other) > readable(decimal) ? other : decimal;
}

/** How many cells have each unit, the commonest first. Bare numbers have the unit ''. */
export function countUnits(
  texts: readonly string[],
  counts: ArrayLike<number>,
  decimal: DecimalMark,
): [string, number][] {
  const units = new Map<string, number>();
  texts.forEach((text, at) => {
    const unit = quantityOf(boundOf(text)?.limit ?? text, decimal)?.unit;
    if (unit !== undefined && counts[at] > 0) units.set(unit, (units.get(unit) ?? 0) + counts[at]);
  });
  return [...units].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
}

/** Converts the column's units to one where they are of a family. Otherwise all but the commonest become flags. */
export function fitUnits(
  texts: readonly string[],
  counts: ArrayLike<number>,
  fileDecimal?: DecimalMark,
): CellFormat<'quantity'> {
  const decimal = decimalOfQuantities(texts, fileDecimal);
  const names = countUnits(texts, counts, decimal).map(([name]) => name);
  const format = { name: 'quantity', ...(decimal === ',' && { decimal }) } as const;
  // A bare number is in the column's commonest unit, unless it counts beside thousands and millions.
  for (const wanted of [names, names.filter(Boolean)]) {
    const family = wanted.length > 1 && FAMILIES.find((sizes) => wanted.every((name) => sizes.has(name)));
    if (!family) continue;
    const ordered = wanted.includes('') ? ['', ...wanted.filter(Boolean)] : wanted;
    const size = (name: string): number => (family.get(name) as number) / (family.get(ordered[0]) as number);
    return { ...format, units: ordered.map((name) => [name, size(name)]) };
  }
  return { ...format, units: [[names[0] ?? '', 1]] };
}
