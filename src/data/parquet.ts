import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from 'hyparquet';
import { DataError, SteepestError } from '../core/errors.js';
import { columnFromCells, isRecord, tableFromRecords } from './records.js';
import { type Column, type ReadOptions, TABLE_LIMITS, type Table, tooManyRows } from './table.js';

/** A Parquet file's bytes, or a way to read any range of them. */
export type ParquetFile = Uint8Array | AsyncBuffer;

export async function readParquet(file: ParquetFile, options: ReadOptions = {}): Promise<Table> {
  const reader = await openParquet(file, options);
  const rows = reader.groups.reduce((sum, count) => sum + count, 0);
  return reader.read(0, rows);
}

/** Reads one table for each row group, which is as finely as Parquet is meant to be read. */
export async function* readParquetChunks(
  file: ParquetFile,
  options: ReadOptions = {},
): AsyncGenerator<Table> {
  const reader = await openParquet(file, options);
  let rowsBefore = 0;
  for (const rows of reader.groups.length > 0 ? reader.groups : [0]) {
    yield await reader.read(rowsBefore, rows);
    rowsBefore += rows;
  }
}

interface ParquetReader {
  /** The number of rows in each row group. */
  readonly groups: number[];
  read(rowsBefore: number, rows: number): Promise<Table>;
}

async function openParquet(bytes: ParquetFile, { source }: ReadOptions): Promise<ParquetReader> {
  const file = bytes instanceof Uint8Array ? rangesOf(bytes) : bytes;
  const guarded = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    try {
      return await work();
    } catch (cause) {
      if (cause instanceof SteepestError) throw cause;
      const problem = `this Parquet file is damaged or cannot be read (${(cause as Error).message}); write it again.`;
      throw new DataError(problem, { file: source }, { cause });
    }
  };
  return guarded(async () => {
    const metadata = await parquetMetadataAsync(file);
    const names = parquetSchema(metadata).children.map(({ element }) => element.name);
    const groups = metadata.row_groups.map((group) => Number(group.num_rows));
    if (
      groups.reduce((sum, count) => sum + count, 0) !== Number(metadata.num_rows) ||
      groups.some((count) => count < 0)
    ) {
      throw new Error('its row counts disagree');
    }
    const compressors = needsDecompressors(metadata)
      ? (await import('hyparquet-compressors')).compressors
      : undefined;

    async function read(rowsBefore: number, rows: number): Promise<Table> {
      if (rows > TABLE_LIMITS.rows || rows * names.length > TABLE_LIMITS.values) {
        throw tooManyRows(source);
      }
      const columns: Column[] = [];
      // A column at a time, so that only one is ever held as JavaScript values.
      for (const name of names) {
        const parts: { columnData: ArrayLike<unknown>; rowStart: number }[] = [];
        const range = { rowStart: rowsBefore, rowEnd: rowsBefore + rows };
        await parquetRead({
          file,
          metadata,
          compressors,
          columns: [name],
          ...range,
          onChunk: (part) => parts.push(part),
        });
        if (parts.reduce((sum, { columnData }) => sum + columnData.length, 0) !== rows) {
          throw new Error(`column ${name} does not have ${rows} rows`);
        }
        const cells = new Array<unknown>(rows);
        for (const { columnData, rowStart } of parts) {
          for (let at = 0; at < columnData.length; at++) cells[rowStart - rowsBefore + at] = columnData[at];
        }
        if (cells.some(isRecord)) {
          const records = cells.map((cell) => (cell === null ? {} : { [name]: cell }));
          columns.push(...tableFromRecords(records, { source }).columns);
        } else columns.push(columnFromCells(name, cells));
      }
      return { rows, columns, source, rowsBefore };
    }
    return { groups, read: (rowsBefore, rows) => guarded(() => read(rowsBefore, rows)) };
  });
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
