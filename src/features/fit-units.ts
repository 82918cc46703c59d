import type { DecimalMark } from '../data/cells/cells.js';
import { SECONDS } from '../data/cells/durations.js';
import { boundOf, quantityOf } from '../data/cells/quantities.js';
import type { CellFormat } from './formats.js';

/** Units that convert to each other. A column is converted only if one family holds all of its units. */
const FAMILIES: readonly ReadonlyMap<string, number>[] = [
  ...[
    {
      mg: 1e-3,
      'g gm gram': 1,
      'kg kilo kilogram': 1e3,
      't tonne': 1e6,
      'oz ounce': 28.349523125,
      'lb pound': 453.59237,
    },
    {
      mm: 1e-3,
      cm: 0.01,
      'm meter metre': 1,
      km: 1e3,
      'in inch "': 0.0254,
      'ft foot feet': 0.3048,
      'yd yard': 0.9144,
      'mi mile': 1609.344,
    },
    { 'ml cc': 1e-3, cl: 0.01, dl: 0.1, 'l liter litre': 1 },
    {
      '': 1,
      'k thousand': 1e3,
      'lakh lac': 1e5,
      'm mn million': 1e6,
      'cr crore': 1e7,
      'b bn billion': 1e9,
      't trillion': 1e12,
    },
    { 'b byte': 1, kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
    { hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9 },
  ].map(
    (sizes) =>
      new Map(
        Object.entries(sizes).flatMap(([names, size]) =>
          names.split(' ').map((name) => [name, size] as const),
        ),
      ),
  ),
  SECONDS,
];

/** The decimal mark under which most of the texts are quantities; the file's own in a tie. */
function decimalOfQuantities(texts: readonly string[], decimal: DecimalMark = '.'): DecimalMark {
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
  // In `$950K` and `$1.2M`, what follows the one currency converts.
  const [currency] = names.find(Boolean)?.split(' ') ?? [''];
  const isShared = names.every((name) => name === '' || name.split(' ')[0] === currency);
  const hasScales = isShared && names.some((name) => name.includes(' '));
  const stem = (name: string): string => (hasScales ? name.slice(currency.length + 1) : name);
  // A bare number is in the column's commonest unit, unless it counts beside thousands and millions.
  for (const wanted of [names, names.filter(Boolean)]) {
    const family =
      wanted.length > 1 && FAMILIES.find((sizes) => wanted.every((name) => sizes.has(stem(name))));
    if (!family) continue;
    const ordered = [...wanted].sort((a, b) => Number(stem(a) !== '') - Number(stem(b) !== ''));
    const size = (name: string): number =>
      (family.get(stem(name)) as number) / (family.get(stem(ordered[0])) as number);
    return { ...format, units: ordered.map((name) => [name, size(name)]) };
  }
  return { ...format, units: [[names[0] ?? '', 1]] };
}

/** Whether units are only the letters of names, as in the seats `12A` to `12F` or the sizes `34A` and `34B`. */
export function areLetterSuffixes(units: readonly string[]): boolean {
  const areLetters = units.length > 1 && units.every((unit) => /^[a-z]$/.test(unit));
  return areLetters && (units.includes('a') || (units.length > 3 && !units.includes('k')));
}
