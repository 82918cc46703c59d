// From a name or from files to a data set.

import {
  DataError,
  type Dataset,
  loadDigits,
  type NamedBytes,
  type ReadOptions,
  readCsv,
  readIdxSet,
  readJson,
  readParquet,
  readXlsx,
  SteepestError,
  type Table,
} from 'steepest';
import type { Source } from '../messages.js';

export interface NamedDataset extends Dataset {
  readonly name: string;
}

const IDX = /(idx\d?|ubyte)( \(\d+\))?(\.gz)?$|idx\d[-_.](ubyte|int)/i;
const TEST = /(?<![a-z])test/i;
const TABLE_READERS: readonly [RegExp, (bytes: Uint8Array, options: ReadOptions) => Promise<Table>][] = [
  [/(\.(csv|tsv|tab|txt|data?|test)|^[^.]*)(\.gz)?$/i, readCsv],
  [/\.(json|jsonl|ndjson)(\.gz)?$/i, readJson],
  [/\.parquet$/i, readParquet],
  [/\.xls[xm]$/i, readXlsx],
];

export async function readSource(source: Source): Promise<NamedDataset> {
  if ('name' in source) {
    const { name, paths } = source;
    return { name, ...(await (paths ? readIdxSet(await Promise.all(paths.map(fetchFile))) : loadDigits())) };
  }
  const { files, sheet } = source;
  if (files.some(({ name }) => IDX.test(name)))
    return { name: 'IDX files', ...(await readIdxSet(await Promise.all(files.map(readFile)))) };
  const [train, test] = files.toSorted((a, b) => Number(TEST.test(a.name)) - Number(TEST.test(b.name)));
  if (files.length > 2 || (test && TEST.test(train.name) === TEST.test(test.name)))
    throw new DataError('Give one table, or two where the name of one has "test" in it.');
  return {
    name: train.name,
    train: await readTable(train, sheet),
    test: test && (await readTable(test, sheet)),
  };
}

async function readTable(file: File, sheet: string | undefined): Promise<Table> {
  const where = { file: file.name };
  const read = TABLE_READERS.find(([pattern]) => pattern.test(file.name))?.[1];
  if (!read)
    throw new DataError(
      'the playground reads CSV, XLSX, JSON, Parquet and IDX files. Save it as CSV.',
      where,
    );
  const table = await read((await readFile(file)).bytes, { source: file.name, sheet });
  if (table.rows === 0) throw new DataError('there are no rows to learn from.', where);
  if (table.columns.length < 2)
    throw new DataError(
      'there is one column; a table needs one to predict, and others to predict it from.',
      where,
    );
  return table;
}

async function readFile(file: File): Promise<NamedBytes> {
  try {
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
  } catch (cause) {
    const problem =
      'the browser cannot read this. If it is a folder, give the files in it; if it is very large, give a sample.';
    throw new DataError(problem, { file: file.name }, { cause });
  }
}

async function fetchFile(path: string): Promise<NamedBytes> {
  const response = await fetch(path).catch((cause) => {
    throw new SteepestError('The server that gave this page does not answer. Start it again.', { cause });
  });
  // The playground's own server explains a failed download; another host's error page explains nothing.
  const isExplained = response.headers.get('content-type')?.startsWith('text/plain');
  if (!response.ok)
    throw new SteepestError(isExplained ? await response.text() : `${path}: status ${response.status}.`);
  return { name: path, bytes: new Uint8Array(await response.arrayBuffer()) };
}
