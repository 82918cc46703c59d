// hyparquet allocates what a page claims, and a JavaScript array that grows too long aborts the process.
// So the claims are checked first.

import type { AsyncBuffer, ColumnMetaData, Compressors, PageHeader, SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { viewOf } from '../byte-reader.js';

/** Checks the pages of one column of one row group against what the file's footer says of them. */
export async function checkPages(
  file: AsyncBuffer,
  chunk: ColumnMetaData,
  path: SchemaTree[],
  compressors: Compressors | undefined,
): Promise<void> {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const bytes = new Uint8Array(await file.slice(start, start + Number(chunk.total_compressed_size)));
  const reader = { view: viewOf(bytes), offset: 0 };
  let valuesLeft = Number(chunk.num_values);
  let bytesLeft = Number(chunk.total_uncompressed_size);
  const repeats = getMaxRepetitionLevel(path) > 0;
  // Old writers leave stray bytes after a flat column's last page, and hyparquet stops before them.
  while ((valuesLeft > 0 || path.length > 2 || repeats) && reader.offset < bytes.length - 1) {
    const header = parquetHeader(reader);
    const { compressed_page_size: packed, uncompressed_page_size: size } = header;
    const data = header.type === 'DATA_PAGE' ? header.data_page_header : header.data_page_header_v2;
    const values =
      (header.type === 'DICTIONARY_PAGE' ? header.dictionary_page_header : data)?.num_values ?? -1;
    // A value in a dictionary takes a bit at least.
    const mostValues = header.type === 'DICTIONARY_PAGE' ? 8 * size : valuesLeft;
    const nulls = header.data_page_header_v2?.num_nulls ?? 0;
    if (
      !(packed >= 0 && size >= 0 && size <= bytesLeft && values >= 0 && values <= mostValues && nulls >= 0)
    ) {
      throw new Error('a page claims more than its column holds');
    }
    const page = bytes.subarray(reader.offset, reader.offset + packed);
    reader.offset += packed;
    bytesLeft -= size;
    if (header.type === 'DICTIONARY_PAGE') continue;
    valuesLeft -= values;
    if (/RLE$|DICTIONARY/.test(data?.encoding ?? ''))
      checkRuns(page, header, values, chunk, path, compressors);
  }
}

/** Checks a page whose values are run-length encoded: no run may be longer than the page. */
function checkRuns(
  page: Uint8Array,
  { type, uncompressed_page_size: size, data_page_header_v2: v2 }: PageHeader,
  values: number,
  chunk: ColumnMetaData,
  path: SchemaTree[],
  compressors: Compressors | undefined,
): void {
  const levels =
    type === 'DATA_PAGE' || !v2
      ? undefined
      : v2.repetition_levels_byte_length + v2.definition_levels_byte_length;
  const stored = page.subarray(levels);
  const isPacked = levels === undefined || (v2?.is_compressed !== false && size > levels);
  const view = viewOf(
    isPacked ? decompressPage(stored, size - (levels ?? 0), chunk.codec, compressors) : stored,
  );
  const reader = { view, offset: 0 };
  if (levels === undefined) {
    // In the first version of a page, each kind of level comes first, after its length.
    for (const most of [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)]) {
      if (most > 0) reader.offset += 4 + view.getUint32(reader.offset, true);
    }
  }
  if (reader.offset >= view.byteLength) return;
  const bits = chunk.type === 'BOOLEAN' ? 1 : view.getUint8(reader.offset);
  reader.offset += chunk.type === 'BOOLEAN' ? 4 : 1;
  for (let seen = 0; seen < values && reader.offset < view.byteLength; ) {
    const run = readVarInt(reader) >>> 0;
    const isBitPacked = run & 1;
    if (!isBitPacked && run >>> 1 > values) throw new Error('a run of values is longer than its page');
    seen += isBitPacked ? 8 * (run >>> 1) : run >>> 1;
    reader.offset += isBitPacked ? bits * (run >>> 1) : Math.ceil(bits / 8);
  }
}
