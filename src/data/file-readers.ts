// The public readers of matrices and images. Like those of tables, each loads its code when first called.

import { type ByteSource, damagedGzip, fromBytes, isGzip } from './byte-reader.js';
import type { SourceTable } from './dataset.js';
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

/** Reads a `.npy` matrix as the vector column `x`, and `.npy` labels, if given, as `y`. */
export async function readNpy(matrix: NamedBytes, labels?: NamedBytes): Promise<SourceTable> {
  const { readNpyPart } = await import('./arrays/npy.js');
  return readNpyPart(await open(matrix), labels && (await open(labels)));
}

/** Reads LIBSVM rows as the sparse column `x` and the labels `y`. */
export async function readLibsvm(file: NamedBytes, options?: LibsvmOptions): Promise<SourceTable> {
  return (await import('./libsvm.js')).readLibsvm(await open(file), options);
}

/** Reads PNG and JPEG files as the vector column `x`. For a trained model, give the size that it stores. */
export async function readImages(files: readonly ImageFile[], size?: ImageSize): Promise<SourceTable> {
  return (await import('./images/images.js')).readImages(files, 'the images', size);
}

async function open({ name, bytes }: NamedBytes): Promise<ByteSource> {
  if (!isGzip(bytes)) return fromBytes(bytes, name);
  const stream = new Blob([bytes as BlobPart]).stream().pipeThrough(new DecompressionStream('gzip'));
  try {
    return fromBytes(new Uint8Array(await new Response(stream).arrayBuffer()), name);
  } catch (cause) {
    throw damagedGzip(name, cause);
  }
}
