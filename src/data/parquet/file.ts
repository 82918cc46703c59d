// One Parquet file, read a field at a time.

import {
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from 'hyparquet';
import { getSchemaPath } from 'hyparquet/src/schema.js';
import { DataError, SteepestError } from '../../core/errors.js';
import { expandsTooFar, expansionError } from '../expansion.js';
import { type Field, ParquetFields } from './fields.js';
import { checkPages } from './pages.js';

/** A Parquet file's bytes, or a way to read any range of them. */
export type ParquetFile = Uint8Array | AsyncBuffer;

/** A file that holds all of a table's rows, or some. */
export interface ParquetPart {
  readonly file: ParquetFile;
  readonly source?: string;
  /** Columns with one value for the whole file, which its folder's name gives. */
  readonly constants?: ReadonlyMap<string, unknown>;
  /** The platform's own, to use in place of the portable ones. */
  readonly decompressors?: Compressors;
}

export interface OpenParquet {
  readonly source?: string;
  /** The fields at the top of the schema, and the constants. */
  readonly names: readonly string[];
  /** The number of rows in each row group. */
  readonly groups: readonly number[];
  isUnnamedIndex(name: string): boolean;
  /** Reads a field from the row groups `first` up to `end`. */
  read(name: string, first: number, end: number): Promise<Field[]>;
}

export function openParquet({
  file: given,
  source,
  constants,
  decompressors,
}: ParquetPart): Promise<OpenParquet> {
  const file = given instanceof Uint8Array ? rangesOf(given) : given;
  const guarded = <Result>(work: Promise<Result>): Promise<Result> =>
    work.catch((cause) => {
      if (cause instanceof SteepestError) throw cause;
      const problem = `this Parquet file is damaged or cannot be read (${(cause as Error).message}); write it again.`;
      throw new DataError(problem, { file: source }, { cause });
    });

  async function open(): Promise<OpenParquet> {
    const metadata = await parquetMetadataAsync(file);
    const groups = metadata.row_groups.map((group) => Number(group.num_rows));
    if (sum(groups) !== Number(metadata.num_rows) || groups.some((count) => count < 0)) {
      throw new Error('its row counts disagree');
    }
    checkExpansion(metadata, file.byteLength, source);
    const fields = new ParquetFields(metadata);
    const nodes = new Map(parquetSchema(metadata).children.map((node) => [node.element.name, node]));
    const compressors = needsDecompressors(metadata)
      ? { ...(await portableDecompressors()), ...decompressors }
      : undefined;

    async function read(name: string, first: number, end: number): Promise<Field[]> {
      const [rowStart, rows] = [sum(groups.slice(0, first)), sum(groups.slice(first, end))];
      const node = nodes.get(name);
      if (!node) return [{ name, cells: new Array(rows).fill(constants?.get(name)) }];
      for (const { columns } of metadata.row_groups.slice(first, end)) {
        for (const { meta_data: chunk } of columns) {
          if (chunk?.path_in_schema[0] !== name) continue;
          await checkPages(file, chunk, getSchemaPath(metadata.schema, chunk.path_in_schema), compressors);
        }
      }
      const pages: { columnData: ArrayLike<unknown>; rowStart: number }[] = [];
      const range = { columns: [name], rowStart, rowEnd: rowStart + rows };
      await parquetRead({
        file,
        metadata,
        compressors,
        utf8: false,
        ...range,
        onChunk: (page) => pages.push(page),
      });
      if (sum(pages.map(({ columnData }) => columnData.length)) !== rows) {
        throw new Error(`column ${name} does not have ${rows} rows`);
      }
      const cells = new Array<unknown>(rows);
      for (const { columnData, rowStart: start } of pages) {
        for (let at = 0; at < columnData.length; at++) cells[start - rowStart + at] = columnData[at];
      }
      return fields.split(node, cells);
    }
    return {
      source,
      names: [...new Set([...nodes.keys(), ...(constants?.keys() ?? [])])],
      groups,
      isUnnamedIndex: (name) => fields.isUnnamedIndex(name),
      read: (name, first, end) => guarded(read(name, first, end)),
    };
  }
  return guarded(open());
}

export function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

/** A few bytes can stand for a run of billions of values. */
function checkExpansion({ row_groups, num_rows }: FileMetaData, fileBytes: number, source?: string): void {
  const chunks = row_groups.flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []));
  const values = chunks.map(({ num_values }) => Math.abs(Number(num_values)));
  const bytes = chunks.map(({ total_uncompressed_size }) => Math.abs(Number(total_uncompressed_size)));
  // The longest array to be made, at eight bytes a value; all the pages; and all the values, of which most
  // may be the zeros of a wide table.
  const longest = values.reduce((most, count) => Math.max(most, count), Number(num_rows));
  if ([8 * longest, sum(bytes), sum(values) / 4].some((size) => expandsTooFar(size, fileBytes))) {
    throw expansionError(source, 'write it with no compression and no dictionary, or as CSV');
  }
}

function rangesOf(bytes: Uint8Array): AsyncBuffer {
  return {
    byteLength: bytes.length,
    slice: (start, end) => new Uint8Array(bytes.subarray(start, end)).buffer,
  };
}

/** hyparquet reads Snappy, the usual codec, by itself. */
function needsDecompressors({ row_groups }: FileMetaData): boolean {
  return row_groups.some(({ columns }) =>
    columns.some(({ meta_data }) => meta_data?.codec !== 'UNCOMPRESSED' && meta_data?.codec !== 'SNAPPY'),
  );
}

async function portableDecompressors(): Promise<Compressors> {
  const { compressors, decompressZstd } = await import('hyparquet-compressors');
  // Left to itself, it allocates whatever the compressed stream asks for.
  return { ...compressors, ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)) };
}
