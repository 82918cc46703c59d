import { stat } from 'node:fs/promises';
import { readIdxPart } from '../data/arrays/idx-set.js';
import type { Dataset, SourceTable } from '../data/dataset.js';
import { loadDigits } from '../data/digits/digits.js';
import { explain } from './file-error.js';
import { idxFileParts, idxFolderParts } from './idx-files.js';
import { layoutOfTable } from './layout.js';
import { openFile, STANDARD_INPUT } from './open-file.js';
import type { DataOptions, Layout, Part, Parts } from './parts.js';

/** Reads a file, a folder, `-` (standard input) or a named set, with its test part if it has one. */
export async function readDataset(source: string, options: DataOptions = {}): Promise<Dataset> {
  const parts = await findParts(source, options);
  try {
    const training = readLabelled(parts.train, {}, options);
    // Only images wait for the size that the training part settles on; other parts load side by side.
    const layout = parts.test?.chunks ? training.then((table) => layoutOfTable(table)) : {};
    const [train, test] = await Promise.all([
      training,
      Promise.resolve(layout).then((fixed) => parts.test?.read(fixed)),
    ]);
    return { train, test };
  } finally {
    await parts.close?.();
  }
}

/** Reads rows to fit the `layout` that training fixed. Of data with a test part, reads that part. */
export async function readTable(
  source: string,
  layout: Layout,
  options: DataOptions = {},
): Promise<SourceTable> {
  const { train, test, named = test ?? train, close } = await findParts(source, options);
  try {
    return nameVector(await readLabelled(named, layout, options), layout);
  } finally {
    await close?.();
  }
}

/** Reads the same rows as `readTable` a few at a time, in flat memory, for prediction. */
export async function* readChunks(
  source: string,
  layout: Layout,
  options: DataOptions = {},
): AsyncGenerator<SourceTable> {
  const { train, test, named = test ?? train, close } = await findParts(source, options);
  try {
    for await (const table of named.chunks?.(layout) ?? [await named.read(layout)])
      yield nameVector(table, layout);
  } finally {
    await close?.();
  }
}

async function readLabelled(part: Part, layout: Layout, options: DataOptions): Promise<SourceTable> {
  const table = await part.read(layout);
  return options.labels ? (await import('./formats.js')).addLabels(table, options.labels, options) : table;
}

/** A bare matrix or an image stands for the model's one vector, whatever that was called in training. */
function nameVector(table: SourceTable, { vector }: Layout): SourceTable {
  const [first, ...others] = table.columns;
  const isBare =
    first?.kind === 'vectors' && first.name === 'x' && others.length === (table.target?.length ?? 0);
  return vector && isBare ? { ...table, columns: [{ ...first, name: vector.name }, ...others] } : table;
}

async function findParts(source: string, options: DataOptions): Promise<Parts> {
  const found = source === STANDARD_INPUT ? undefined : await stat(source).catch(() => undefined);
  try {
    if (found?.isDirectory()) {
      return idxFolderParts(source) ?? (await import('./image-folder.js')).imageFolderParts(source, options);
    }
    const known = found ? idxFileParts(source) : await namedParts(source, options);
    if (known) return known;
  } catch (error) {
    throw explain(error, `cannot read ${source}`);
  }
  const { fileParts, splitMember } = await import('./formats.js');
  const [path, member] = splitMember(source);
  const file = await openFile(path);
  try {
    return { ...(await fileParts(file, options, member)), close: file.close };
  } catch (error) {
    await file.close();
    throw error;
  }
}

async function namedParts(name: string, options: DataOptions): Promise<Parts | undefined> {
  if (name === 'digits') {
    const { train, test } = await loadDigits();
    return { train: { read: async () => train }, test: { read: async () => test } };
  }
  const { NAMED_SETS, fetchSetFile } = await import('./named-sets.js');
  const set = NAMED_SETS.find((known) => known.name === name);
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
