// The public readers of matrices and images. Like those of tables, each loads its code when first called.

import { DataError } from '../core/errors.js';
import { type ByteSource, fromBytes, isGzip, MAX_DEFLATE_RATIO } from './byte-reader.js';
import type { Dataset, SourceTable } from './dataset.js';
import type { ImageFile, ImageSize } from './images/images.js';
import type { LibsvmOptions } from './libsvm.js';

/** A file's name, which errors give, and its bytes, gzipped or not. */
export interface NamedBytes {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** Reads IDX images as the vector column `x`, and their labels, if given, as `y`. */
export async function readIdx(images: NamedBytes, labels?: NamedBytes): Promise<SourceTable> {
  const { readIdxPart } = await import('./arrays/idx-set.js');
  return readIdxPart(await open(images), labels && (await open(labels)));
}

/** Reads the labelled IDX set among `files`, which are told apart by names such as MNIST's. */
export async function readIdxSet(files: readonly NamedBytes[]): Promise<Dataset> {
  const sets = (await import('./arrays/idx-set.js')).findIdxSets(files.map(({ name }) => name));
  if (sets.length !== 1) {
    throw new DataError(
      `these files hold ${sets.length} IDX sets; give one, with names such as train-images-idx3-ubyte and train-labels-idx1-ubyte.`,
    );
  }
  const parts: SourceTable[] = [];
  for (const part of [sets[0].train, sets[0].test]) {
    const [images, labels] = [part.images, part.labels].map((path) =>
      files.find(({ name }) => name === path),
    );
    if (images && labels) parts.push(await readIdx(images, labels));
    else if (images ?? labels) {
      const problem = `its ${images ? 'labels' : 'images'} are missing; give the images and the labels together.`;
      throw new DataError(problem, { file: part.images ?? part.labels });
    }
  }
  return { train: parts[0], test: parts[1] };
}

/** Reads a `.npy` matrix as the vector column `x`, and `.npy` labels, if given, as `y`. */
export async function readNpy(matrix: NamedBytes, labels?: NamedBytes): Promise<SourceTable> {
  const { readNpyPart } = await import('./arrays/npy.js');
  return readNpyPart(await open(matrix), labels && (await open(labels)));
}

/** Reads LIBSVM rows as the sparse column `x` and the labels `y`. */
export async function readLibsvm(file: NamedBytes, options?: LibsvmOptions): Promise<SourceTable> {
  return (await import('./libsvm.js')).readLibsvm(fromBytes(file.bytes, file.name), options);
}

/** Reads PNG and JPEG files as the vector column `x`. For a trained model, give the size that it stores. */
export async function readImages(files: readonly ImageFile[], size?: ImageSize): Promise<SourceTable> {
  return (await import('./images/images.js')).readImages(files, 'the images', size);
}

/** An array is gunzipped as it is read, and so no further than its header says. */
async function open({ name, bytes }: NamedBytes): Promise<ByteSource> {
  if (!isGzip(bytes)) return fromBytes(bytes, name);
  const { gunzip } = await import('./inflate.js');
  return { name, chunks: gunzip([bytes], name), maxSize: bytes.length * MAX_DEFLATE_RATIO };
}
