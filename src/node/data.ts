import { stat } from 'node:fs/promises';
import { readIdxPart } from '../data/arrays/idx-set.js';
import { schemaWithMissing, withMissing } from '../data/cells/missing.js';
import type { Dataset, SourceTable } from '../data/dataset.js';
import { loadDigits } from '../data/digits/digits.js';
import { explain, FileError } from './file-error.js';
import { isImage, isParquetPart, listFiles } from './folder.js';
import { idxFileParts, idxFolderParts } from './idx-files.js';
import { layoutOfTable } from './layout.js';
import { openFile, STANDARD_INPUT, splitMember } from './open-file.js';
import type { DataOptions, Layout, Part, Parts } from './parts.js';

/** Reads a file, a folder, `-` (standard input) or a named set, with its test part if it has one. */
export async function readDataset(
  source: string,
  options: DataOptions = {},
  layout: Layout = {},
): Promise<Dataset> {
  const { train: first, test: second, close } = await findParts(source, options);
  try {
    const training = readPart(first, layout, options);
    const testing = async (part: Part): Promise<SourceTable> =>
      readPart(part, part.resizes ? layoutOfTable(await training) : layout, { missing: options.missing });
    const [train, test] = await Promise.all([training, second && testing(second)]);
    return { train, test };
  } finally {
    await close?.();
  }
}

/** Reads rows to fit the `layout` that training fixed. Of data with a test part, reads that part. */
export async function readTable(
  source: string,
  layout: Layout = {},
  options: DataOptions = {},
): Promise<SourceTable> {
  const { train, test, named = test ?? train, close } = await findParts(source, options);
  try {
    return await readPart(named, layout, options);
  } finally {
    await close?.();
  }
}

/** Reads the same rows as `readTable` a few at a time, in flat memory, for prediction. */
export async function* readChunks(
  source: string,
  layout: Layout = {},
  options: DataOptions = {},
): AsyncGenerator<SourceTable> {
  const { train, test, named = test ?? train, close } = await findParts(source, options, true);
  try {
    const lenient = { ...layout, schema: schemaWithMissing(layout.schema, options.missing) };
    for await (const table of named.chunks?.(lenient) ?? [await named.read(lenient)])
      yield rename(withMissing(table, options.missing), layout);
  } finally {
    await close?.();
  }
}

async function readPart(part: Part, layout: Layout, options: DataOptions): Promise<SourceTable> {
  const { labels, missing } = options;
  const table = await part.read({ ...layout, schema: schemaWithMissing(layout.schema, missing) });
  const labelled = labels ? await (await import('./formats.js')).addLabels(table, labels, options) : table;
  return rename(withMissing(labelled, missing), layout);
}

/** A bare matrix and bare labels stand for the model's vector and targets, whatever those were called in training. */
function rename(table: SourceTable, { vector, schema }: Layout): SourceTable {
  const { target = [], columns } = table;
  const names = new Map<string, string>();
  if (schema?.targets.length === target.length)
    for (const [at, name] of target.entries()) names.set(name, schema.targets[at]);
  if (vector && columns.length === target.length + 1 && columns[0].kind === 'vectors')
    names.set(columns[0].name, vector.name);
  const renamed = (name: string): string => names.get(name) ?? name;
  return {
    ...table,
    columns: columns.map((column) => ({ ...column, name: renamed(column.name) })),
    target: table.target?.map(renamed),
  };
}

async function findParts(source: string, options: DataOptions, sparing = false): Promise<Parts> {
  const found = source === STANDARD_INPUT ? undefined : await stat(source).catch(() => undefined);
  try {
    if (found?.isDirectory()) return idxFolderParts(source) ?? (await folderParts(source, options));
    const known = found
      ? idxFileParts(source)
      : source !== STANDARD_INPUT && (await namedParts(source, options));
    if (known) return known;
  } catch (error) {
    throw explain(error, `cannot read ${source}`);
  }
  const { fileParts } = await import('./formats.js');
  const [path, member] = splitMember(source);
  const file = await openFile(path, { sparing });
  try {
    return { ...(await fileParts(file, options, member)), close: file.close };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** A folder is a table if it holds Parquet files, and fewer images than those. */
async function folderParts(folder: string, options: DataOptions): Promise<Parts> {
  const files = listFiles(folder);
  const parquet = files.filter(isParquetPart);
  if (parquet.length > files.filter(isImage).length) {
    return (await import('./parquet-files.js')).parquetFolderParts(folder, parquet, options);
  }
  return (await import('./image-folder.js')).imageFolderParts(folder, files, options);
}

async function namedParts(name: string, options: DataOptions): Promise<Parts | undefined> {
  if (name === 'digits') {
    const { train, test } = await loadDigits();
    return { train: { read: async () => train }, test: { read: async () => test } };
  }
  const { NAMED_SETS, fetchSetFile } = await import('./named-sets.js');
  const set = NAMED_SETS.find((known) => known.name === name);
  if (!set && /^\w[\w-]*$/.test(name)) {
    const names = ['digits', ...NAMED_SETS.map((known) => known.name)].join(', ');
    throw new FileError(`cannot read ${name}: no such file or directory. The named sets are ${names}.`);
  }
  if (!set) return undefined;
  const part = (prefix: string): Part => ({
    read: async () => {
      const files = [`${prefix}-images-idx3-ubyte`, `${prefix}-labels-idx1-ubyte`];
      const [images, labels] = await Promise.all(files.map((file) => fetchSetFile(set, file, options)));
      return readIdxPart(images, labels);
    },
  });
  return { train: part('train'), test: part('t10k') };
}
