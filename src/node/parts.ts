import type { SourceTable } from '../data/dataset.js';
import type { ImageShape, ReadOptions, Schema } from '../data/table.js';
import type { DownloadOptions } from './named-sets.js';

export interface DataOptions extends Omit<ReadOptions, 'source' | 'schema'>, DownloadOptions {
  /** A file with a label for each row: `.npy`, IDX, or one label a line. */
  readonly labels?: string;
}

/** What training fixed, and later files must be read to fit. */
export interface Layout {
  readonly schema?: Schema;
  /** Set when the one input is a vector. */
  readonly vector?: { readonly name: string; readonly length: number; readonly image?: ImageShape };
}

/** Rows that have been found but not yet read. */
export interface Part {
  read(layout: Layout): Promise<SourceTable>;
  /** Its images take their size from the layout, so a test part must wait for the training part. */
  readonly resizes?: boolean;
  /** The same rows a few at a time, where the format allows. They need not have their labels. */
  chunks?(layout: Layout): AsyncIterable<SourceTable>;
}

export interface Parts {
  readonly train: Part;
  readonly test?: Part;
  /** What to evaluate or predict, where that is not `test`. */
  readonly named?: Part;
  close?(): Promise<void>;
}

/** The part that a pair of readers make of `input`, one whole and the other in chunks. */
export function tablePart<Input, Options>(
  input: Input,
  read: (input: Input, options: Options) => Promise<SourceTable>,
  chunks: (input: Input, options: Options) => AsyncIterable<SourceTable>,
  optionsFor: (layout: Layout) => Options,
): Part {
  return {
    read: (layout) => read(input, optionsFor(layout)),
    chunks: (layout) => chunks(input, optionsFor(layout)),
  };
}
