// Numbers that come with a unit, a currency or a bound.

import { type DecimalMark, parseNumber } from './cells.js';

export interface Quantity {
  readonly value: number;
  /** In lower case and singular; empty for a bare number. */
  readonly unit: string;
}

export interface Bound {
  /** Below the limit, above it, or near it. */
  readonly side: '<' | '>' | '~';
  readonly limit: string;
}

/** Only a currency may come first, since `S101` and `Room 12` are names. */
const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}|(?:Rs|Rp|RM|Fr|[Kk]r)\.?|zł|${'AED ARS AUD BDT BGN BRL BTC CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW LKR MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR'.replaceAll(' ', '|')}`;
const NUMERAL = String.raw`[+\-−]?\.?\d(?:[\d.,'’]|\s(?=\d{3}))*(?:[eE][+-]\d+)?`;
const UNIT_NAME = String.raw`[\p{L}\p{Sc}°%‰"″/][\p{L}\p{Sc}°/²³.]{0,13}(?: [\p{L}.]{1,8})?(?:\^?[23])?`;
const PER = String.raw`(?: ?/ ?| per )(?:10+ ?)?\p{L}{1,10}`;
/** The top of a scale of ratings. */
const OUT_OF = String.raw`(?:/ ?|out of )(?:5|10|100)(?: \p{L}{1,8})?`;
const UNIT = `${UNIT_NAME}(?:${PER})?|${OUT_OF}`;
const QUANTITY = new RegExp(
  String.raw`^([-−(]?)\s*(${CURRENCY})?\s*(\(?)(${NUMERAL})\)?\s*(${UNIT})?\)?$`,
  'u',
);
/** Excel's Accounting format writes a zero as a dash. */
const ACCOUNTING_ZERO = new RegExp(String.raw`^(${CURRENCY})\s*-$`, 'u');
/** A dash in place of the cents, as in `12,- €` and `Rs. 500/-`. */
const NO_CENTS = /(?<=\d)[.,/][-–—]{1,2}(?!\d)/;
const PLURAL = /(?<=ch)es$|(?<=\p{Ll}{2})s\.?$|\.$/u;
/** Amounts in two units, with the smaller one and how many of it make the larger. */
const COMPOUNDS: readonly [pattern: RegExp, unit: string, ratio: number][] = [
  [
    /^(\d+) ?(?:['’′]|f(?:ee|oo)?t\.?)[ -]?(?:(\d+(?:\.\d+)?) ?(?:["”″]|''|in\.?|inch|inches)?|(?<=['’′]))$/i,
    'in',
    12,
  ],
  [/^(\d+) ?lbs?\.? ?(\d+(?:\.\d+)?) ?oz\.?$/i, 'oz', 16],
];
const ORDINAL = /^(?:st|nd|rd|th)$/;
/** Each captures the rest of the cell, in one piece or two. */
const BOUNDS: readonly [Bound['side'], RegExp][] = [
  ['<', /^(?:[<≤]=?|(?:less|fewer) than|under|below|up to|at most)\s*(.+)$/i],
  ['>', /^(?:[>≥]=?|(?:more|greater) than|over|above|at least)\s*(.+)$/i],
  ['~', /^(?:[~≈]|approx(?:\.|imately)?|about|around|ca\.|circa)\s*(.+)$/i],
  ['<', /^(.*\d) (?:or|and) (?:less|fewer|under|below|younger)(\D*)$/i],
  ['>', /^(.*\d)(?:\+| (?:or|and) (?:more|over|above|older|up))(\D*)$/i],
  ['~', /^(.*\d) ?(?:±|\+\/-) ?[\d.,]+(\D*)$/],
];
const LONGEST = 60;

/** Reads `74 bhp`, `USD 675.00`, `R$ 675,00`, `5'11"` and `$ (525.00)`. */
export function quantityOf(cell: string, decimal?: DecimalMark): Quantity | undefined {
  if (cell.length > LONGEST) return undefined;
  const text = cell.trim().replace(ACCOUNTING_ZERO, '$1 0').replace(NO_CENTS, '');
  for (const [pattern, unit, ratio] of COMPOUNDS) {
    const [, large, small = '0'] = pattern.exec(text) ?? [];
    if (large) return { value: +large * ratio + +small, unit };
  }
  const parts = QUANTITY.exec(text);
  if (!parts) return undefined;
  const [whole, sign, before, bracket, numeral, after] = parts;
  const value = parseNumber(numeral, decimal);
  const unit = [before, after?.replace(PLURAL, '')].join(' ').trim().toLowerCase();
  if (!Number.isFinite(value) || ORDINAL.test(unit) || whole.includes('(') !== whole.includes(')'))
    return undefined;
  return { value: sign || bracket ? -value : value, unit };
}

/** Splits `<0.25`, `over 5 kg`, `65+` or `~12` into its side and the rest. */
export function boundOf(cell: string): Bound | undefined {
  if (cell.length > LONGEST) return undefined;
  for (const [side, pattern] of BOUNDS) {
    const [, amount, unit = ''] = pattern.exec(cell.trim()) ?? [];
    if (amount) return { side, limit: amount + unit };
  }
  return undefined;
}
