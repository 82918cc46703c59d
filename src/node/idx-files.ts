import { dirname, join } from 'node:path';
import { DataError } from '../core/errors.js';
import { findIdxSets, type IdxPart, readIdxPart } from '../data/arrays/idx-set.js';
import { listFiles } from './folder.js';
import { withFile } from './open-file.js';
import type { Part, Parts } from './parts.js';

/** The IDX set in a folder or its subfolders, if there is one. */
export function idxFolderParts(folder: string): Parts | undefined {
  const paths = listFiles(folder, 1).map((names) => join(folder, ...names));
  const sets = findIdxSets(paths);
  if (sets.length > 1) {
    const choices = sets.map(({ train, test }) => `  ${train.images ?? test.images}`);
    throw new DataError(
      ['this folder holds several IDX sets; name one by its images:', ...choices].join('\n'),
      { file: folder },
    );
  }
  if (sets.length === 0) return undefined;
  const [train, test] = [sets[0].train, sets[0].test].map(filesPart);
  const missing = async (): Promise<never> => {
    throw new DataError('this IDX set has a test part only; add its training files.', { file: folder });
  };
  return { train: train ?? { read: missing }, test };
}

/** A file of IDX images, with the labels and the test part that lie beside it. */
export function idxFileParts(path: string): Parts | undefined {
  const [own] = findIdxSets([path]);
  if (!own) return undefined;
  const siblings = listFiles(dirname(path), 0).map(([name]) => join(dirname(path), name));
  const set = findIdxSets(siblings).find(({ prefix }) => prefix === own.prefix) ?? own;
  const named = filesPart({ images: path, labels: set[own.train.images ? 'train' : 'test'].labels }) as Part;
  return { train: named, named, test: own.train.images ? filesPart(set.test) : undefined };
}

function filesPart({ images, labels }: IdxPart): Part | undefined {
  if (!images) return undefined;
  const read: Part['read'] = () =>
    withFile(images, (x) => (labels ? withFile(labels, (y) => readIdxPart(x, y)) : readIdxPart(x)), {
      atOnce: true,
    });
  return { read };
}
