import { stripVTControlCharacters } from 'node:util';
import { eastAsianWidth } from 'get-east-asian-width';

const GAP = '  ';

/** The cells that text takes on a terminal. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const sign of stripVTControlCharacters(text).replace(/[\p{Mn}\p{Cf}]/gu, '')) {
    width += eastAsianWidth(sign.codePointAt(0) as number);
  }
  return width;
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}

export function padEnd(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

/** Cuts unstyled text in the middle: names that share a start often differ at the end. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const signs = [...text];
  for (let kept = Math.min(signs.length, width) - 1; kept > 0; kept--) {
    const short = `${signs.slice(0, Math.ceil(kept / 2)).join('')}…${signs.slice(signs.length - (kept >> 1)).join('')}`;
    if (widthOf(short) <= width) return short;
  }
  return '…';
}

/** Breaks text at spaces, or between the given words. Lines after the first start with `indent`. */
export function wrap(text: string | readonly string[], width: number, indent = ''): string[] {
  const [first = '', ...words] = typeof text === 'string' ? text.split(' ') : text;
  const lines = [first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (widthOf(longer) <= width || longer.trimStart() === word) lines[lines.length - 1] = longer;
    else lines.push(indent + word);
  }
  return lines;
}

/** Indented rows in columns. The first `left` columns are aligned left, and the others right. */
export function table(rows: readonly (readonly string[])[], left = 1): string[] {
  const widths = rows[0].map((_, column) => widest(rows.map((row) => row[column])));
  const align = (cell: string, column: number): string =>
    column < left ? padEnd(cell, widths[column]) : ' '.repeat(widths[column] - widthOf(cell)) + cell;
  return rows.map((row) => (GAP + row.map(align).join(GAP)).trimEnd());
}

/** Indented terms, each with a text that wraps beside it; or below it, in a narrow window. */
export function definitions(rows: readonly (readonly string[])[], width: number, least = 0): string[] {
  const margin = Math.max(least, widest(rows.map(([term]) => term)) + 2 * GAP.length);
  const beside = width - margin >= 28;
  const indent = ' '.repeat(beside ? margin : 3 * GAP.length);
  return rows.flatMap(([term, text]) => {
    const lines = wrap(text, width - indent.length).map((line) => indent + line);
    return beside ? lines.with(0, padEnd(GAP + term, margin) + lines[0].trimStart()) : [GAP + term, ...lines];
  });
}
