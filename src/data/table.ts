import { LimitError, type Location } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import type { DecimalMark } from './cells/cells.js';

interface NamedColumn {
  readonly name: string;
  /** Some records left this field out altogether, so later ones may too. */
  readonly optional?: boolean;
}

/** Numbers in float64. NaN marks a missing cell. */
export interface NumberColumn extends NamedColumn {
  readonly kind: 'numbers';
  readonly values: Float64Array;
  /** Set when the values are milliseconds since 1970. */
  readonly origin?: 'dates';
}

/** Text, with each distinct value stored once. The code -1 marks a missing cell. */
export interface StringColumn extends NamedColumn {
  readonly kind: 'strings';
  readonly codes: Int32Array;
  readonly dictionary: readonly string[];
  /** Set when the cells were `true` and `false`, or arrays (kept as JSON), rather than text. */
  readonly origin?: 'booleans' | 'lists';
  /** How the file writes numbers, should this text be read as numbers after all. */
  readonly decimal?: DecimalMark;
}

/** Pixels run by row, then column, then channel, from 0 to 255. */
export interface ImageShape {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
}

/** One vector a row: an embedding, an image, or a whole matrix. */
export interface VectorColumn extends NamedColumn {
  readonly kind: 'vectors';
  readonly values: Matrix;
  readonly image?: ImageShape;
  /** 1 for each row that has no vector; its values are zeros. Absent when every row has one. */
  readonly missing?: Uint8Array;
}

export type Column = NumberColumn | StringColumn | VectorColumn;

/** What every reader gives. A labelled matrix is a vector column `x` beside a column `y`. */
export interface Table {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** The file that errors name. */
  readonly source?: string;
  /** For one chunk of a file: how many rows came before it. */
  readonly rowsBefore?: number;
  /** The file had no header, so the columns are named "1", "2" and so on. */
  readonly headerless?: boolean;
  /** What the reader skipped or assumed, for the user to see. */
  readonly notes?: readonly string[];
}

/** What a trained model knows of its columns. It keeps a file, or a chunk, from being typed by its contents. */
export interface Schema {
  /** Every column of the training table, in order: a file with no header is matched to these by position. */
  readonly names: readonly string[];
  /** The columns that the model reads. A file with no header may hold just these, or all but the targets. */
  readonly inputs: readonly string[];
  readonly targets: readonly string[];
  /** Columns to read as numbers. All others are left as they are spelled. */
  readonly numbers: readonly string[];
  /** The size of each column of images, for a table that holds them as files. */
  readonly images?: readonly (readonly [name: string, shape: ImageShape])[];
  /** The names are positions. */
  readonly headerless?: boolean;
}

export interface ReadOptions {
  /** The name that errors give the file. */
  readonly source?: string;
  /** More spellings of a missing cell, in any column. */
  readonly missing?: readonly (string | number)[];
  /** From `schemaOf`, when the rows are for a trained model. */
  readonly schema?: Schema;
  /** CSV and JSON: a label that `TextDecoder` knows, such as `windows-1252`. UTF-8 unless given. */
  readonly encoding?: string;
  /** CSV: found from the first lines unless given. */
  readonly delimiter?: string;
  /** CSV and workbooks: whether the first row names the columns; found from the first lines unless given. */
  readonly header?: boolean;
  /** CSV: whether a quote mark can enclose a cell. Unless given, it can, except in TSV that shows otherwise. */
  readonly quotes?: boolean;
  /** CSV: found from the numbers unless given. */
  readonly decimal?: DecimalMark;
  /** Workbooks: the name of the sheet to read. By default the first visible one that holds a table. */
  readonly sheet?: string;
  /** The size that images are brought to for training. By default chosen from the images. */
  readonly imageSize?: Omit<ImageShape, 'channels'>;
}

export const TABLE_LIMITS = {
  rows: 100_000_000,
  columns: 100_000,
  /** Numbers in one dense matrix, or entries in a sparse one. */
  values: 2 ** 31 - 1,
  /** Distinct values in one column of text. */
  distinct: 16_000_000,
  /** Characters in one row of CSV or JSON Lines. */
  rowLength: 2 ** 24,
  /** Characters in a JSON file, which is parsed whole. */
  jsonLength: 500_000_000,
} as const;

/** A chunk of a file ends soon after either. A small one is used up before the collector would move it to the old heap. */
export const CHUNK = { rows: 512, characters: 2 ** 22 } as const;

/** Where a cell lies, for an error. `row` counts from 0 within `table`. */
export function locate(table: Pick<Table, 'source' | 'rowsBefore'>, column: string, row: number): Location {
  return { file: table.source, row: (table.rowsBefore ?? 0) + row + 1, column };
}

export function tooManyRows(file: string | undefined): LimitError {
  const problem = `over ${TABLE_LIMITS.rows} rows or ${TABLE_LIMITS.values} cells; use a sample of the rows.`;
  return new LimitError(problem, { file });
}

export function imagesAmong(columns: readonly { name: string; image?: ImageShape }[]): Schema['images'] {
  return columns.flatMap(({ name, image }) => (image ? [[name, image] as const] : []));
}
