import { DataError } from '../core/errors.js';
import { readArray, readArrayChunks, readArrayLabels, type StoredArray } from '../data/arrays/array.js';
import { isIdx, openIdx } from '../data/arrays/idx.js';
import { isNpy, openNpy, readNpyLabels, readNpyPart } from '../data/arrays/npy.js';
import type { SourceTable } from '../data/dataset.js';
import { isJpeg, isPng } from '../data/images/decode.js';
import { readLabelLines, withLabels } from '../data/labels.js';
import { isLibsvm, readLibsvm, readLibsvmChunks } from '../data/libsvm.js';
import type { ParquetFile } from '../data/parquet.js';
import type { ReadOptions } from '../data/table.js';
import { allBytes, type OpenFile, splitMember, withFile } from './open-file.js';
import type { DataOptions, Layout, Part, Parts } from './parts.js';

/** Files that people bring and no reader takes, by their first bytes in hexadecimal. */
const UNREADABLE: readonly (readonly [RegExp, string])[] = [
  [/^(504b0304|d0cf11e0)/, 'a zip archive or a spreadsheet; unpack it, or save it as CSV'],
  [/^(425a68..314159|fd377a585a|28b52ffd)/, 'compressed with bzip2, xz or zstd; unpack it, or use gzip'],
  [
    /^(474946383[79]61|.{16}57454250|0000....66747970)/,
    'an image or a video, but neither PNG nor JPEG; convert it',
  ],
  [/^.{8}000000007b22/, 'a model, where data was expected; the order is <model> <data>'],
];

/** Chooses the reader by a file's first bytes, or else by its name. Each heavy reader loads when it is needed. */
export async function fileParts(file: OpenFile, options: DataOptions, member?: string): Promise<Parts> {
  const { head, name } = file;
  const start = Buffer.from(head.subarray(0, 2 ** 16)).toString('latin1');
  const text = start.replace(/^\xef\xbb\xbf/, '');
  const named = (endings: string): boolean => new RegExp(`\\.(${endings})(\\.gz)?$`, 'i').test(name);
  const textOptions = ({ schema }: Layout): ReadOptions => ({ ...options, source: name, schema });

  if (named('npz')) return npzParts(file, member);
  if (isNpy(head) || named('npy')) return { train: arrayPart(await openNpy(file)) };
  if (isIdx(head)) return { train: arrayPart(await openIdx(file)) };
  if (isPng(head) || isJpeg(head) || named('png|jpe?g')) {
    const { imagePart } = await import('./image-folder.js');
    const bytes = await allBytes(file);
    return { train: imagePart([{ name, bytes: () => bytes }], name, options) };
  }
  if ((start.startsWith('PAR1') && start[4] < ' ') || named('parquet')) {
    const { readParquet, readParquetChunks } = await import('../data/parquet.js');
    return tableParts(await randomAccess(file), readParquet, readParquetChunks, textOptions);
  }
  const unreadable = UNREADABLE.find(([pattern]) =>
    pattern.test(Buffer.from(head.subarray(0, 16)).toString('hex')),
  );
  if (unreadable) throw new DataError(`this is ${unreadable[1]}.`, { file: name });
  if (named('json|jsonl|ndjson') || (!named('csv|tsv') && /^\s*(\[\s*)?\{\s*"/.test(text))) {
    const { readJson, readJsonChunks } = await import('../data/json.js');
    return tableParts(file.chunks, readJson, readJsonChunks, textOptions);
  }
  if (named('svm|libsvm|svmlight') || (!named('csv|tsv') && isLibsvm(text))) {
    return tableParts(file, readLibsvm, readLibsvmChunks, ({ vector }) => ({
      ...options,
      width: vector?.length,
    }));
  }
  const { readCsv, readCsvChunks } = await import('../data/csv.js');
  return tableParts(file.chunks, readCsv, readCsvChunks, textOptions);
}

/** Adds the labels in the file `source` to a table. */
export function addLabels(
  table: SourceTable,
  source: string,
  { encoding }: DataOptions,
): Promise<SourceTable> {
  const [path, member] = splitMember(source);
  return withFile(path, async (file) => {
    if (/\.npz$/i.test(path)) {
      const archive = await openNpz(file);
      return withLabels(table, await readNpyLabels(archive.open(member ?? archive.find('train').y)), source);
    }
    if (isNpy(file.head)) return withLabels(table, await readNpyLabels(file), file.name);
    if (isIdx(file.head)) return withLabels(table, await readArrayLabels(await openIdx(file)), file.name);
    return withLabels(table, [await readLabelLines(file, table.rows, encoding)], file.name);
  });
}

function tableParts<Input, Options>(
  input: Input,
  read: (input: Input, options: Options) => Promise<SourceTable>,
  chunks: (input: Input, options: Options) => AsyncIterable<SourceTable>,
  optionsFor: (layout: Layout) => Options,
): Parts {
  return {
    train: {
      read: (layout) => read(input, optionsFor(layout)),
      chunks: (layout) => chunks(input, optionsFor(layout)),
    },
  };
}

function arrayPart(array: StoredArray): Part {
  return { read: () => readArray(array), chunks: () => readArrayChunks(array) };
}

async function openNpz(file: OpenFile): Promise<import('../data/arrays/npz.js').NpzArchive> {
  const { NpzArchive } = await import('../data/arrays/npz.js');
  return new NpzArchive(await allBytes(file), file.name);
}

async function npzParts(file: OpenFile, member?: string): Promise<Parts> {
  const archive = await openNpz(file);
  const part = ({ x, y }: { x?: string; y?: string }): Part => ({
    read: () => readNpyPart(archive.open(x), y ? archive.open(y) : undefined),
  });
  if (member) return { train: part({ x: member }) };
  const test = archive.find('test');
  return { train: part(archive.find('train')), test: test.x ? part(test) : undefined };
}

async function randomAccess(file: OpenFile): Promise<ParquetFile> {
  const { handle, maxSize: byteLength } = file;
  if (!handle || !byteLength) return allBytes(file);
  const slice = async (start: number, end = byteLength): Promise<ArrayBuffer> => {
    const bytes = new Uint8Array(Math.min(end, byteLength) - start);
    await handle.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  };
  return { byteLength, slice };
}
