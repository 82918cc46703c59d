import { ByteReader, type ByteSource, viewOf } from '../byte-reader.js';
import type { StoredArray } from './array.js';
import type { ElementType } from './elements.js';

const TYPES: Record<number, ElementType | undefined> = {
  8: 'u1',
  9: 'i1',
  11: 'i2',
  12: 'i4',
  13: 'f4',
  14: 'f8',
};

/** Whether a file that starts with `head` is in the IDX format. */
export function isIdx(head: Uint8Array): boolean {
  return head[0] === 0 && head[1] === 0 && TYPES[head[2]] !== undefined && head[3] > 0;
}

/** Reads the header of an IDX file, the format of MNIST. */
export async function openIdx(source: ByteSource): Promise<StoredArray> {
  const reader = new ByteReader(source);
  const magic = await reader.read(4);
  const type = TYPES[magic[2]];
  if (!type || !isIdx(magic)) {
    throw reader.error('this is not an IDX file, or its first four bytes are damaged; get it again.');
  }
  const sizes = viewOf(await reader.read(4 * magic[3]));
  const shape = Array.from({ length: magic[3] }, (_, dimension) => sizes.getUint32(4 * dimension));
  return { reader, shape, type, bigEndian: true, columnMajor: false };
}
