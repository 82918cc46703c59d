import { DataError, LimitError } from '../../core/errors.js';
import { orient, uprightSize } from './exif.js';
import type { Picture, Size, StoredImage } from './picture.js';

const MAX_MEGAPIXELS = 100;

export function isPng(head: Uint8Array): boolean {
  return head[0] === 0x89 && head[1] === 0x50 && head[2] === 0x4e && head[3] === 0x47;
}

export function isJpeg(head: Uint8Array): boolean {
  return head[0] === 0xff && head[1] === 0xd8 && head[2] === 0xff;
}

/**
 * Decodes a PNG or JPEG file as a viewer shows it: upright, and on white where it is transparent. With the size
 * that it is `wanted` in, a large picture may come partly shrunk.
 */
export function decodeImage(bytes: Uint8Array, file: string, wanted?: Size): Promise<Picture> {
  return withImage(bytes, file, async (image) =>
    orient(await image.decode(wanted && uprightSize(wanted, image.orientation)), image.orientation),
  );
}

/** An image's size when upright, from its header. */
export function imageSizeOf(bytes: Uint8Array, file: string): Promise<Size> {
  return withImage(bytes, file, (image) => uprightSize(image, image.orientation));
}

let png: typeof import('./png.js') | undefined;
let jpeg: typeof import('./jpeg.js') | undefined;

async function withImage<T>(
  bytes: Uint8Array,
  file: string,
  use: (image: StoredImage) => T | Promise<T>,
): Promise<T> {
  // Importing a module again costs more than decoding a small image.
  if (isPng(bytes)) png ??= await import('./png.js');
  else if (isJpeg(bytes)) jpeg ??= await import('./jpeg.js');
  const open = isPng(bytes) ? png?.openPng : isJpeg(bytes) && jpeg?.openJpeg;
  if (!open) {
    const problem =
      bytes.length === 0
        ? 'the file is empty;'
        : 'this is neither a PNG nor a JPEG image; convert it to one, or';
    throw new DataError(`${problem} remove it.`, { file });
  }
  try {
    const image = open(bytes);
    const { width, height } = image;
    if (width * height === 0) throw new Error('it has no pixels');
    if (width * height > MAX_MEGAPIXELS * 1e6) {
      const problem = `the image has ${width} x ${height} pixels, and the limit is ${MAX_MEGAPIXELS} million`;
      throw new LimitError(`${problem}; make it smaller.`, { file });
    }
    return await use(image);
  } catch (cause) {
    if (cause instanceof DataError) throw cause;
    const problem = `the image cannot be decoded (${(cause as Error).message}); save it again, or remove it.`;
    throw new DataError(problem, { file }, { cause });
  }
}
