// HTML in which every value is escaped unless it is markup itself, so that a user's text stays text.

import { printable } from '../core/format.js';

const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

export class Markup {
  readonly text: string;

  /** Only for text that this package wrote. */
  constructor(text: string) {
    this.text = text;
  }
}

/** `false` and `undefined` stand for nothing. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** Values may stand between tags, or within an attribute's double quotes. */
export function html(pieces: TemplateStringsArray, ...values: readonly Content[]): Markup {
  // Indentation is for the source's readers, and a large table would repeat it thousands of times.
  const trimmed = pieces.map((piece) => piece.replace(/\n\s*/g, '\n'));
  return new Markup(trimmed.reduce((text, piece, at) => text + write(values[at - 1]) + piece));
}

function write(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(write).join('');
  return printable(content).replace(/[&<>"']/g, (sign) => ESCAPES[sign]);
}
