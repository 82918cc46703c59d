// Numbers that come with a unit, a currency or a bound.

import { type DecimalMark, parseNumber } from './cells.js';

export interface Quantity {
  readonly value: number;
  /** In lower case and singular; empty for a bare number. */
  readonly unit: string;
}

/** Only a currency may come first, since `S101` and `Room 12` are names. */
const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}|(?:Rs|Rp|RM|Fr|[Kk]r)\.?|zł|${'AED ARS AUD BDT BGN BRL BTC CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW LKR MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR'.replaceAll(' ', '|')}`;
const NUMERAL = String.raw`[+\-−]?\.?\d(?:[\d.,'’]|\s(?=\d{3}))*`;
const UNIT = String.raw`[\p{L}\p{Sc}°%‰"″/][\p{L}\p{Sc}°/²³.]{0,13}(?: [\p{L}.]{1,8})?[23]?`;
const QUANTITY = new RegExp(
  String.raw`^([-−(]?)\s*(${CURRENCY})?\s*(\(?)(${NUMERAL})\)?\s*(${UNIT})?\)?$`,
  'u',
);
/** Excel's Accounting format writes a zero as a dash. */
const ACCOUNTING_ZERO = new RegExp(String.raw`^(${CURRENCY})\s*-$`, 'u');
const ORDINAL = /^(?:st|nd|rd|th)$/;
const BOUND = /^(?:([<≤])|([>≥]))=?\s*(.+)$|^(.*\d)\+(\D*)$/;
const LONGEST = 60;

/** Reads `74 bhp`, `USD 675.00`, `R$ 675,00` and `$ (525.00)`. */
export function quantityOf(cell: string, decimal?: DecimalMark): Quantity | undefined {
  const parts = cell.length > LONGEST ? null : QUANTITY.exec(cell.trim().replace(ACCOUNTING_ZERO, '$1 0'));
  if (!parts) return undefined;
  const [whole, sign, before, bracket, numeral, after] = parts;
  const value = parseNumber(numeral, decimal);
  const unit = [before, after?.replace(/(?<=\p{Ll}{2})s\.?$|\.$/u, '')].join(' ').trim().toLowerCase();
  if (!Number.isFinite(value) || ORDINAL.test(unit) || whole.includes('(') !== whole.includes(')'))
    return undefined;
  return { value: sign || bracket ? -value : value, unit };
}

/** Splits `<0.25`, `>= 5 kg` or `65+` into its side and the rest. */
export function boundOf(cell: string): { readonly side: '<' | '>'; readonly limit: string } | undefined {
  const parts = cell.length > LONGEST ? null : BOUND.exec(cell.trim());
  return parts ? { side: parts[1] ? '<' : '>', limit: parts[3] ?? parts[4] + parts[5] } : undefined;
}
