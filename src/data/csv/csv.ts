import { withoutPadding } from '../padding.js';
import { CHUNK, type ReadOptions, type Table } from '../table.js';
import { type Bytes, utf8Blocks } from '../text-stream.js';
import { CsvReader } from './reader.js';

/** Reads CSV or TSV. Without a schema, a column is numbers if all of its cells are, and otherwise text. */
export async function readCsv(bytes: Bytes, options: ReadOptions = {}): Promise<Table> {
  const reader = new CsvReader(options, options.schema !== undefined);
  for await (const block of utf8Blocks(bytes, options)) reader.push(block, false);
  reader.push(new Uint8Array(0), true);
  return withoutPadding(reader.take(), options.schema);
}

/** Reads CSV or TSV as one table or more. Columns are text, except for those that the schema calls numbers. */
export async function* readCsvChunks(bytes: Bytes, options: ReadOptions = {}): AsyncGenerator<Table> {
  const reader = new CsvReader(options, true);
  let length = 0;
  for await (const block of utf8Blocks(bytes, options)) {
    reader.push(block, false);
    length += block.length;
    if (reader.rows >= CHUNK.rows || (reader.rows > 0 && length >= CHUNK.characters)) {
      length = 0;
      yield reader.take();
    }
  }
  reader.push(new Uint8Array(0), true);
  if (reader.rows > 0 || reader.rowsBefore === 0) yield reader.take();
}
