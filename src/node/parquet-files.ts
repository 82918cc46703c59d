import { existsSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { DataError } from '../core/errors.js';
import type { ParquetPart } from '../data/parquet/file.js';
import { readParquet, readParquetChunks } from '../data/parquet/parquet.js';
import { explain } from './file-error.js';
import { allBytes, type OpenFile } from './open-file.js';
import { type DataOptions, type Part, type Parts, tablePart } from './parts.js';

/** Node's own are quicker than the portable ones, and stop at the size that a page claims. */
const decompressors: ParquetPart['decompressors'] = {
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length || 1 }),
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length || 1 }),
};
const HIVE_NULL = '__HIVE_DEFAULT_PARTITION__';
/** A part's split, as in `train-00000-of-00002.parquet`, `test/0.parquet` or `cars_test.parquet`. */
const SPLIT = /(?<![a-z])(?:(train(?:ing)?)|(test(?:ing)?)|val(?:id|idation)?|dev)(?![a-z])/i;

export async function parquetFileParts(opened: OpenFile, options: DataOptions): Promise<Parts> {
  const { handle, maxSize: byteLength, name: source } = opened;
  const file =
    handle && byteLength
      ? { byteLength, slice: (start: number, end?: number) => readRange(handle, byteLength, start, end) }
      : await allBytes(opened);
  return { train: partOf([{ file, source, decompressors }], source, options) };
}

/** The `files` in a folder as one table, or as two where their names tell training rows from test rows. */
export function parquetFolderParts(folder: string, files: readonly string[][], options: DataOptions): Parts {
  if (existsSync(join(folder, '_delta_log'))) {
    const problem = 'this is a Delta table, whose files hold deleted rows too; export it as Parquet.';
    throw new DataError(problem, { file: folder });
  }
  const part = (some: readonly string[][]): Part =>
    partOf(
      some.map((names) => filePart(folder, names)),
      folder,
      options,
    );
  const splits = files.map((names) => SPLIT.exec(names.filter((name) => !name.includes('=')).join('/')));
  const [train, test, validation] = [1, 2, undefined].map((group) =>
    files.filter((_, at) => splits[at] && (group ? splits[at][group] : !splits[at][1] && !splits[at][2])),
  );
  if (train.length === 0) return { train: part(files) };
  const held = test.length > 0 ? test : validation;
  const unused = files.find((names) => !train.includes(names) && !held.includes(names));
  if (unused)
    options.onNote?.(
      `Skipped what is neither the training nor the test part, such as ${join(folder, ...unused)}.`,
    );
  return { train: part(train), test: held.length > 0 ? part(held) : undefined };
}

function partOf(parts: ParquetPart[], source: string, options: DataOptions): Part {
  return tablePart(parts, readParquet, readParquetChunks, ({ schema }) => ({ ...options, source, schema }));
}

/** A file that is open only while a range is read, since a folder may have thousands. */
function filePart(folder: string, names: readonly string[]): ParquetPart {
  const source = join(folder, ...names);
  const byteLength = statSync(source).size;
  const slice = async (start: number, end?: number): Promise<ArrayBuffer> => {
    const handle = await open(source).catch((error) =>
      Promise.reject(explain(error, `cannot read ${source}`)),
    );
    return readRange(handle, byteLength, start, end).finally(() => handle.close());
  };
  return {
    file: { byteLength, slice },
    source,
    decompressors,
    constants: partitionValues(names.slice(0, -1)),
  };
}

/** Hive, Spark and Arrow take a column out of the files and into folders named `column=value`. */
function partitionValues(folders: readonly string[]): Map<string, unknown> {
  const pairs = folders.filter((name) => name.indexOf('=') > 0);
  // A plus sign stands for itself here.
  const decoded = new URLSearchParams(
    pairs.map((pair) => pair.replace(/[+&]/g, encodeURIComponent)).join('&'),
  );
  return new Map(
    Array.from(decoded, ([name, text]) => {
      const isNumber = String(Number(text)) === text;
      return [name, text === HIVE_NULL ? null : isNumber ? Number(text) : text];
    }),
  );
}

async function readRange(handle: FileHandle, size: number, start: number, end = size): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(Math.min(end, size) - start);
  await handle.read(bytes, 0, bytes.length, start);
  return bytes.buffer;
}
