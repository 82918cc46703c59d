import type { ByteSource } from '../byte-reader.js';
import type { SourceTable } from '../dataset.js';
import { withLabels } from '../labels.js';
import type { Table } from '../table.js';
import { readArray, readArrayLabels } from './array.js';
import { openIdx } from './idx.js';

/** The paths of one part's files. */
export interface IdxPart {
  images?: string;
  labels?: string;
}

/** The files that share a prefix, such as `emnist-letters-`. */
export interface IdxSet {
  readonly prefix: string;
  readonly train: IdxPart;
  readonly test: IdxPart;
}

const FILE_NAME = /^(.*?)(?:(train|t10k|test)[-_.])?(images|labels)[-_.]idx\d(?:[-_.][a-z]+)?(?:\.gz)?$/i;

/** Whether a file is named as part of an IDX set. */
export function isIdxName(name: string): boolean {
  return FILE_NAME.test(name);
}

/** Groups paths into sets by their names, and passes over all other files. Plain files win over gzipped ones. */
export function findIdxSets(paths: readonly string[]): IdxSet[] {
  const sets = new Map<string, IdxSet>();
  const gzippedLast = paths.toSorted().sort((a, b) => Number(a.endsWith('.gz')) - Number(b.endsWith('.gz')));
  for (const path of gzippedLast) {
    const [name, folder = ''] = path.toLowerCase().split(/[\\/]/).reverse();
    const match = name.startsWith('.') ? null : FILE_NAME.exec(name);
    if (!match) continue;
    const [, prefix, part = folder, role] = match;
    const set = sets.get(prefix) ?? { prefix, train: {}, test: {} };
    set[part === 'test' || part === 't10k' ? 'test' : 'train'][role as keyof IdxPart] ??= path;
    sets.set(prefix, set);
  }
  return [...sets.values()].filter(({ train, test }) => train.images ?? test.images);
}

/** Reads the images of one part as `x`, and its labels, if given, as `y`. */
export async function readIdxPart(images: ByteSource, labels?: ByteSource): Promise<SourceTable> {
  const table = await readArray(await openIdx(images));
  // EMNIST stores each image transposed, and nothing but the file's name says so.
  const upright = /(^|[\\/])emnist[^\\/]*$/i.test(images.name) ? transposeImages(table) : table;
  if (!labels) return upright;
  // QMNIST follows each class with seven facts about its writer.
  const stored = await openIdx(labels);
  const [first] = await readArrayLabels(stored, table);
  const task = stored.type.startsWith('f') ? undefined : 'classify';
  return { ...withLabels(upright, [{ ...first, name: 'y' }], labels.name), task };
}

function transposeImages(table: Table): Table {
  const [x] = table.columns;
  if (x.kind !== 'vectors' || x.image?.channels !== 1) return table;
  const { height, width } = x.image;
  const stored = x.values.values;
  const values = new Uint8Array(stored.length);
  for (let start = 0; start < values.length; start += height * width) {
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        values[start + column * height + row] = stored[start + row * width + column];
      }
    }
  }
  const image = { height: width, width: height, channels: 1 };
  return {
    ...table,
    columns: [{ ...x, image, values: { rows: table.rows, columns: height * width, values } }],
  };
}
