// What one cell means. Readers, training and prediction all go through these few rules.

export type DecimalMark = '.' | ',';

const MISSING_MARK = /^(?:|na|n\/a|#n\/a|<na>|nan|nat|null|none|nil|\\n|[?.\-–—]|--)$/i;
const PLAIN_NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const GROUPED = {
  '.': /^[+-]?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[\s'’]\d{3})+)(?:\.\d*)?$/,
  ',': /^[+-]?[1-9]\d{0,2}(?:[.\s'’]\d{3})+(?:,\d*)?$/,
};
const ONE_COMMA = /^\D*[1-9]\d{0,2},\d{3}\D*$/;
const FULL_WIDTH = /[！-～]/g;
const LONGEST_NUMBER = 400;

/**
 * The one cleaning rule for class labels and categories: Unicode NFC, no space at either end, and one space
 * for each run of them. Case is kept. A missing cell gives the empty string.
 */
export function cleanLabel(cell: unknown): string {
  if (typeof cell === 'string') return cell.normalize().replace(/\s+/g, ' ').trim();
  if (cell === null || cell === undefined || Number.isNaN(cell)) return '';
  if (cell instanceof Date) return cell.toJSON() ?? '';
  if (typeof cell !== 'object') return String(cell);
  return JSON.stringify(cell, (_, item) => (typeof item === 'bigint' ? String(item) : item));
}

/**
 * Finds a cell among cleaned `labels`, or gives -1. Failing the exact spelling, `1.0` finds `1` and `TRUE`
 * finds `true`, since a spreadsheet or a JSON file may spell the same value in its own way.
 */
export function labelFinder(labels: readonly string[]): (cell: unknown) => number {
  const bySpelling = new Map<unknown, number>(labels.map((label, index) => [label, index]));
  const byValue = new Map<unknown, number>();
  labels.forEach((label, index) => {
    const value = labelValue(label);
    if (value !== undefined) byValue.set(value, byValue.has(value) ? -1 : index);
  });
  return (cell) => {
    const exact = bySpelling.get(cell);
    if (exact !== undefined) return exact;
    const label = cleanLabel(cell);
    return bySpelling.get(label) ?? byValue.get(labelValue(label)) ?? -1;
  };
}

function labelValue(label: string): number | boolean | undefined {
  if (/^(?:true|false)$/i.test(label)) return label.length === 4;
  const value = parseNumber(label);
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

/** Whether text stands for "no value" among numbers, dates or booleans. Among categories, only '' does. */
export function isMissingMark(text: string): boolean {
  return MISSING_MARK.test(text.trim());
}

/** Whether a numeral would not survive as a number: `007`, or more digits than float64 holds. */
export function isCode(text: string): boolean {
  return /^(?:0\d+|\d{16,})$/.test(text) && String(Number(text)) !== text;
}

/** Reads `-1.5e3`, and numbers as spreadsheets show them: `1,234.5`, `$12`, `(3)`, `45%`. Otherwise NaN. */
export function parseNumber(cell: string, decimal: DecimalMark = '.'): number {
  if (cell.length > LONGEST_NUMBER) return Number.NaN;
  if (decimal === '.' && PLAIN_NUMBER.test(cell)) return Number(cell);
  let text = cell
    .trim()
    .replace(FULL_WIDTH, (character) => character.normalize('NFKC'))
    .replace(/^\((.*)\)$/, '-$1')
    .replace(/[−–](?=.)/, '-')
    // Ledgers put the sign last. Without a fraction, `2-` is likelier a grade.
    .replace(/^([\d.,]+[.,]\d\d)-$/, '-$1')
    .replace(/^([+-]?)\p{Sc}\s?|\s?\p{Sc}$/u, '$1');
  const percent = text.endsWith('%');
  if (percent) text = text.slice(0, -1).trimEnd();
  if (GROUPED[decimal].test(text)) text = text.replace(decimal === '.' ? /[,\s'’]/g : /[.\s'’]/g, '');
  if (decimal === ',') text = text.includes('.') ? '' : text.replace(',', '.');
  if (!PLAIN_NUMBER.test(text)) return Number.NaN;
  return percent ? Number(text) / 100 : Number(text);
}

/** What to do about text such as `1,164`, which is near a thousand or near one, by the decimal mark. */
export function ambiguityOf(cell: unknown): string | undefined {
  if (typeof cell !== 'string' || !ONE_COMMA.test(cell) || Number.isNaN(parseNumber(cell))) return undefined;
  return `${quote(cell)} may have a decimal comma or a thousands separator; give it as a number, or without the comma.`;
}

/**
 * A cell as a finite number; NaN when it is missing, and undefined when it is something else. A file shows its
 * `decimal` mark. A record does not, and there the mark is a point, but an ambiguous comma is not guessed at.
 */
export function numberOf(cell: unknown, decimal?: DecimalMark): number | undefined {
  if (typeof cell === 'number') return Math.abs(cell) === Number.POSITIVE_INFINITY ? undefined : cell;
  if (cell === null || cell === undefined) return Number.NaN;
  if (typeof cell === 'bigint' || typeof cell === 'boolean') return Number(cell);
  if (typeof cell !== 'string') return undefined;
  const value = parseNumber(cell, decimal);
  if (Number.isFinite(value)) return !decimal && cell.includes(',') && ambiguityOf(cell) ? undefined : value;
  return isMissingMark(cell) ? Number.NaN : undefined;
}

/** A cell as 1 or 0; NaN when it is missing, and undefined when it is something else. */
export function booleanOf(cell: unknown): number | undefined {
  if (typeof cell === 'string') {
    if (/^\s*(?:true|yes)\s*$/i.test(cell)) return 1;
    if (/^\s*(?:false|no)\s*$/i.test(cell)) return 0;
  }
  const value = numberOf(cell);
  return value === 0 || value === 1 || Number.isNaN(value) ? value : undefined;
}

/** A cell as an array or typed array, also from JSON text such as `[0.1, 0.2]`. Its items are not checked. */
export function arrayOf(cell: unknown): ArrayLike<unknown> | undefined {
  if (Array.isArray(cell) || ArrayBuffer.isView(cell)) return cell as ArrayLike<unknown>;
  if (typeof cell !== 'string' || !cell.trimStart().startsWith('[')) return undefined;
  try {
    return JSON.parse(cell);
  } catch {
    return undefined;
  }
}

/** A cell as a message shows it. */
export function quote(cell: unknown): string {
  const text = typeof cell === 'string' ? cell : cleanLabel(cell) || String(cell);
  const short = text.length > 40 ? `${text.slice(0, 40)}…` : text;
  return typeof cell === 'string' ? JSON.stringify(short) : short;
}
