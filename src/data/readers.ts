// The public table readers. Each loads its parser when first called, so that users who need none pay for none.

import { schemaWithMissing, withMissing } from './cells/missing.js';
import type { SourceTable } from './dataset.js';
import type { ParquetFile } from './parquet/file.js';
import type { ReadOptions, Table } from './table.js';
import type { Bytes } from './text-stream.js';

/** Reads CSV or TSV, gzipped or not. */
export async function readCsv(bytes: Bytes, options?: ReadOptions): Promise<Table> {
  return readWith((await import('./csv/csv.js')).readCsv, bytes, options);
}

/** Reads JSON or JSON Lines, gzipped or not. */
export async function readJson(bytes: Bytes, options?: ReadOptions): Promise<Table> {
  return readWith((await import('./json.js')).readJson, bytes, options);
}

/** Reads one sheet of an Excel workbook. */
export async function readXlsx(bytes: Uint8Array, options?: ReadOptions): Promise<SourceTable> {
  return readWith((await import('./xlsx.js')).readXlsx, bytes, options);
}

export async function readParquet(file: ParquetFile, options?: ReadOptions): Promise<Table> {
  return readWith((await import('./parquet/parquet.js')).readParquet, file, options);
}

async function readWith<Input, Rows extends Table>(
  read: (input: Input, options: ReadOptions) => Promise<Rows>,
  input: Input,
  options: ReadOptions = {},
): Promise<Rows> {
  const { schema, missing } = options;
  return withMissing(await read(input, { ...options, schema: schemaWithMissing(schema, missing) }), missing);
}
