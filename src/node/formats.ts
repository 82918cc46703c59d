import { DataError } from '../core/errors.js';
import { readArray, readArrayChunks, readArrayLabels, type StoredArray } from '../data/arrays/array.js';
import { isIdx, openIdx } from '../data/arrays/idx.js';
import { isNpy, openNpy, readNpyLabels, readNpyPart } from '../data/arrays/npy.js';
import type { SourceTable } from '../data/dataset.js';
import { isFastText, readFastText } from '../data/fasttext.js';
import { isJpeg, isPng } from '../data/images/decode.js';
import { readLabelLines, withLabels } from '../data/labels.js';
import { isLibsvm, type LibsvmOptions, readLibsvm, readLibsvmChunks } from '../data/libsvm.js';
import { readXlsx } from '../data/readers.js';
import type { Column, ReadOptions } from '../data/table.js';
import { allBytes, limited, type OpenFile, splitMember, withFile } from './open-file.js';
import { type DataOptions, type Layout, type Part, type Parts, tablePart } from './parts.js';

/** Files that people bring and no reader takes, by their first bytes in hexadecimal. */
const UNREADABLE: readonly (readonly [RegExp, string])[] = [
  [/^504b0304/, 'a zip archive, or a spreadsheet that is not XLSX; unpack it, or save it as XLSX or CSV'],
  [/^d0cf11e0/, 'an XLS spreadsheet, or one with a password; save it as XLSX without one, or as CSV'],
  [/^(425a68..314159|fd377a585a|28b52ffd)/, 'compressed with bzip2, xz or zstd; unpack it, or use gzip'],
  [
    /^(474946383[79]61|.{16}57454250|0000....66747970)/,
    'an image or a video, but neither PNG nor JPEG; convert it',
  ],
  [/^.{8}000000007b22/, 'a model, where data was expected; the order is <model> <data>'],
];

const LARGE_CSV_BYTES = 2 ** 25;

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
    return (await import('./parquet-files.js')).parquetFileParts(file, options);
  }
  if (
    start.startsWith('PK\x03\x04') &&
    (named('xlsx|xlsm') || /\[Content_Types\]\.xml|docProps\/|xl\//.test(start))
  ) {
    const bytes = await allBytes(file);
    return { train: { read: (layout) => readXlsx(bytes, textOptions(layout)) } };
  }
  const unreadable = UNREADABLE.find(([pattern]) =>
    pattern.test(Buffer.from(head.subarray(0, 16)).toString('hex')),
  );
  if (unreadable) throw new DataError(`this is ${unreadable[1]}.`, { file: name });
  if (named('json|jsonl|ndjson') || (!named('csv|tsv') && /^\s*(\[\s*)?\{\s*"/.test(text))) {
    const { readJson, readJsonChunks } = await import('../data/json.js');
    return { train: tablePart(limited(file).chunks, readJson, readJsonChunks, textOptions) };
  }
  if (isFastText(text)) return { train: { read: () => readFastText(limited(file), options.encoding) } };
  if (named('svm|libsvm|svmlight') || (!named('csv|tsv') && isLibsvm(text))) {
    const libsvmOptions = ({ vector }: Layout): LibsvmOptions => ({ ...options, width: vector?.length });
    return { train: tablePart(limited(file), readLibsvm, readLibsvmChunks, libsvmOptions) };
  }
  const { readCsv, readCsvChunks } = await import('../data/csv/csv.js');
  const { handle, maxSize: size = 0 } = file;
  // UTF-16 has a zero byte in every delimiter.
  const isLargeUtf8 = size >= LARGE_CSV_BYTES && !options.encoding && !start.includes('\0');
  const read: typeof readCsv = async (bytes, given = {}) =>
    handle && isLargeUtf8
      ? (await import('./csv-threads.js')).readCsvOnThreads(handle, name, size, given)
      : readCsv(bytes, given);
  return { train: tablePart(limited(file).chunks, read, readCsvChunks, textOptions) };
}

/** Adds the labels in the file `source` to a table. */
export function addLabels(
  table: SourceTable,
  source: string,
  { encoding }: DataOptions,
): Promise<SourceTable> {
  const [path, member] = splitMember(source);
  const read = async (file: OpenFile): Promise<Column[]> => {
    if (/\.npz$/i.test(path)) {
      const archive = await openNpz(file);
      return readNpyLabels(archive.open(member ?? archive.find('train').y), table);
    }
    if (isNpy(file.head)) return readNpyLabels(file, table);
    if (isIdx(file.head)) return readArrayLabels(await openIdx(file), table);
    return [await readLabelLines(limited(file), table.rows, encoding)];
  };
  return withFile(path, async (file) => withLabels(table, await read(file), member ? source : file.name));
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
