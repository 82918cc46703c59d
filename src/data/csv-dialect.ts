// How a CSV file is written, judged from its first lines.

import Papa from 'papaparse';
import { DataError, UsageError } from '../core/errors.js';
import { type DecimalMark, parseNumber, quote } from './cells.js';

export interface Dialect {
  readonly delimiter: string;
  readonly newline: '\n' | '\r';
  readonly quoteChar: string;
}

export interface Parsed {
  readonly data: string[][];
  readonly errors: readonly { readonly code: string; readonly row: number; readonly index: number }[];
  readonly meta: { readonly cursor: number };
}

const DELIMITERS = [',', '\t', ';', '|'];
const ROWS_TO_JUDGE_BY = 100;
/** Binary files are refused, so this quotes nothing. */
const NO_QUOTE = '\0';

/** Splits text into rows of cells. Unless it is `final`, the last row is left for the next call. */
export function splitRows(text: string, dialect: Dialect, final: boolean, preview = 0): Parsed {
  return new Papa.Parser({ ...dialect, preview, fastMode: false }).parse(text, 0, !final);
}

export function isBlank(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === '');
}

/** The commonest number of cells in a row; the larger on a tie. */
export function usualWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

export function isNumeral(text: string): boolean {
  return !Number.isNaN(parseNumber(text)) || !Number.isNaN(parseNumber(text, ','));
}

/** The dialect that gives the most even rows. */
export function findDialect(sample: string, final: boolean, given: string | undefined): Dialect {
  const delimiter = given === '\\t' || given === 'tab' ? '\t' : given;
  if (delimiter !== undefined && !/^[^"\r\n]+$/.test(delimiter)) {
    throw new UsageError(
      `\`delimiter\` cannot be ${quote(delimiter)}; give one such as "," or ";" or "tab".`,
    );
  }
  const newline =
    /\r(?![\r\n])/.test(sample) && !/^[^"]*\n/.test(sample) && !sample.includes('\r\n') ? '\r' : '\n';
  const present = delimiter === undefined ? DELIMITERS.filter((mark) => sample.includes(mark)) : [delimiter];
  let best: Dialect = { delimiter: delimiter ?? ',', newline, quoteChar: '"' };
  let bestScore = 0;
  for (const mark of present) {
    const candidates: Dialect[] = [{ delimiter: mark, newline, quoteChar: '"' }];
    // A quote opens a cell only as its first character, so the space before it must belong to the delimiter.
    if (sample.includes(`${mark} "`)) candidates.unshift({ delimiter: `${mark} `, newline, quoteChar: '"' });
    // Tab-separated text is often written with no quoting at all.
    if (mark === '\t' && /(?:^|\t)"[^"\t\n]*"[^"\t\r\n]/m.test(sample)) {
      candidates.unshift({ delimiter: mark, newline, quoteChar: NO_QUOTE });
    }
    for (const dialect of candidates) {
      const score = evenness(splitRows(sample, dialect, final, ROWS_TO_JUDGE_BY));
      if (score > bestScore) [best, bestScore] = [dialect, score];
    }
  }
  return best;
}

function evenness({ data, errors }: Parsed): number {
  const rows = data.filter((cells) => !isBlank(cells));
  const width = usualWidth(rows);
  if (width < 2) return 0;
  const even = rows.filter(({ length }) => length === width);
  // On a tie, as between the marks of 1,5;2,5, the delimiter is the one that leaves more numbers whole.
  const numerals = even[even.length - 1].filter(isNumeral).length / width;
  return (even.length + numerals / 2) / (rows.length + Math.min(errors.length, 1));
}

/**
 * The decimal mark that the numbers prove, or undefined while it is open. `1,234` proves nothing: between
 * commas it is taken as the English thousand, and where it could be either it is an error.
 */
export function findDecimal(
  rows: readonly string[][],
  delimiter: string,
  file: string | undefined,
): DecimalMark | undefined {
  const votes = { '.': 0, ',': 0 };
  let doubtful: string | undefined;
  for (const cells of rows) {
    for (const cell of cells) {
      if (!/[.,]/.test(cell)) continue;
      const asPoint = !Number.isNaN(parseNumber(cell, '.'));
      const asComma = !Number.isNaN(parseNumber(cell, ','));
      if (asPoint !== asComma) votes[asPoint ? '.' : ',']++;
      else if (asPoint && (delimiter[0] === ';' || (delimiter[0] !== ',' && cell.includes(','))))
        doubtful ??= cell;
    }
    if (votes['.'] + votes[','] > ROWS_TO_JUDGE_BY) break;
  }
  if (doubtful !== undefined && votes['.'] + votes[','] === 0) {
    const problem = `${quote(doubtful.trim())} could have a decimal mark or a thousands mark; set \`decimal\` to "." or ",".`;
    throw new DataError(problem, { file });
  }
  if (votes[','] > votes['.']) return ',';
  return votes['.'] > 0 || delimiter[0] === ',' ? '.' : undefined;
}
