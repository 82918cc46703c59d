// Text to rows of cells, in a known dialect.

import Papa from 'papaparse';

/** How a quoted cell holds a quote: as `""`, or as `\"` too, which Spark and R write. */
export type Quoting = 'doubled' | 'backslash' | 'none';

export interface Dialect {
  readonly delimiter: string;
  readonly newline: '\n' | '\r';
  readonly quoting: Quoting;
  /** Any run of spaces and tabs parts two cells, as in a printed table. */
  readonly aligned?: boolean;
}

export interface Row {
  readonly cells: string[];
  /** Where it lies in the text, its line end included. */
  readonly start: number;
  readonly end: number;
  /** Where a quote opens that does not close at the end of its cell. */
  readonly badQuote?: number;
}

/** Binary files are refused, so this quotes nothing. */
const NO_QUOTE = '\0';
const ALIGNED_CELL = /"([^"]*(?:""[^"]*)*)"(?!\S)|\S+/g;

/** Splits off up to `most` rows. Unless the text is `final`, what follows the last line end is no row yet. */
export function splitRows(given: string, dialect: Dialect, final: boolean, most = Infinity): Row[] {
  const { delimiter, newline, quoting } = dialect;
  // The replacement is as long as the original, so positions hold.
  const text =
    quoting === 'backslash' ? given.replace(/\\[\\"]/g, (pair) => (pair[1] === '"' ? '""' : pair)) : given;
  const rows: Row[] = [];
  let start = 0;
  if (dialect.aligned) {
    for (const line of text.split(newline, Math.min(most, text.length) + 1)) {
      const matches = line.matchAll(quoting === 'none' ? /\S+/g : ALIGNED_CELL);
      const cells = Array.from(matches, ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare);
      const end = Math.min(start + line.length + 1, text.length);
      rows.push({ cells: cells.length > 0 ? cells : [''], start, end });
      start = end;
    }
  } else {
    Papa.parse<string[]>(text, {
      delimiter,
      newline,
      quoteChar: quoting === 'none' ? NO_QUOTE : '"',
      fastMode: false,
      step({ data, errors, meta }, parser) {
        rows.push({ cells: data, start, end: meta.cursor, badQuote: errors[0]?.index });
        start = meta.cursor;
        if (rows.length > most) parser.abort();
      },
    });
  }
  // The last row is the one too many, or the text after the last line end, or one whose quote is still open.
  if (!final || rows.length > most || rows.at(-1)?.start === text.length) rows.pop();
  return rows;
}

export function lineBreaks(text: string, end: number, newline: string): number {
  let count = 0;
  for (let at = text.indexOf(newline); at >= 0 && at < end; at = text.indexOf(newline, at + 1)) count++;
  return count;
}
