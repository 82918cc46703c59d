import { UsageError } from '../core/errors.js';
import type { SourceTable } from '../data/dataset.js';
import type { DataOptions } from '../node/parts.js';
import { notes } from './display/screen.js';
import type { Flags } from './options.js';

export function dataOptions(flags: Flags): DataOptions {
  const { labels, imageSize, delimiter, header, quotes, decimal, encoding, missing, sheet, mirror } = flags;
  return {
    labels,
    imageSize,
    delimiter,
    header,
    quotes,
    decimal,
    encoding,
    missing,
    sheet,
    mirror,
    onNote: note,
  };
}

const noted = new Set<string>();

/** Prints a note once, though each chunk of a long file may bring it again. */
export function note(text: string): void {
  if (!noted.has(text)) notes.note(text);
  noted.add(text);
}

/** Refuses a bare matrix, or images in no class, where labels are needed. */
export function requireLabels({ columns, source }: SourceTable, flag: string): void {
  if (columns.length === 1 && columns[0].kind === 'vectors') {
    const folders = columns[0].image ? ', or put image files in a subfolder for each class' : '';
    throw new UsageError(`${source} has no labels; give them with ${flag} FILE${folders}.`);
  }
}
