import { DataError, LimitError } from '../../core/errors.js';
import { viewOf } from '../byte-reader.js';
import type { ImageShape } from '../table.js';
import { orient, readOrientation } from './exif.js';

const MAX_MEGAPIXELS = 100;

/** One grey or RGB image. Values run from 0 to 255, and have fractions only where the file had 16 bits. */
export interface Picture extends ImageShape {
  readonly pixels: Uint8Array | Float32Array;
}

export function isPng(head: Uint8Array): boolean {
  return head[0] === 0x89 && head[1] === 0x50 && head[2] === 0x4e && head[3] === 0x47;
}

export function isJpeg(head: Uint8Array): boolean {
  return head[0] === 0xff && head[1] === 0xd8 && head[2] === 0xff;
}

/** Decodes a PNG or JPEG file as a viewer shows it: upright, and on white where it is transparent. */
export async function decodeImage(bytes: Uint8Array, file: string): Promise<Picture> {
  if (!isPng(bytes) && !isJpeg(bytes)) {
    throw new DataError('this is neither a PNG nor a JPEG image; convert it to one.', { file });
  }
  const decode = isPng(bytes) ? (await import('./png.js')).decodePng : await loadJpegDecoder();
  try {
    if (isPng(bytes)) checkPngSize(bytes, file);
    return decode(bytes);
  } catch (cause) {
    if (cause instanceof DataError) throw cause;
    const problem = `the image cannot be decoded (${(cause as Error).message}); save it again, or remove it.`;
    throw new DataError(problem, { file }, { cause });
  }
}

function checkPngSize(bytes: Uint8Array, file: string): void {
  const [width, height] = [16, 20].map((at) => viewOf(bytes).getUint32(at));
  if (width * height > MAX_MEGAPIXELS * 1e6) {
    const problem = `the image has ${width} x ${height} pixels, and the limit is ${MAX_MEGAPIXELS} million`;
    throw new LimitError(`${problem}; make it smaller.`, { file });
  }
}

async function loadJpegDecoder(): Promise<(bytes: Uint8Array) => Picture> {
  const { default: jpeg } = await import('jpeg-js');
  return (bytes) => {
    const image = jpeg.decode(bytes, {
      useTArray: true,
      formatAsRGBA: false,
      tolerantDecoding: false,
      maxResolutionInMP: MAX_MEGAPIXELS,
      // The decoder needs about 20 bytes a pixel, and no JPEG file codes a block of 64 in less than a bit.
      maxMemoryUsageInMB: Math.min(4096, 1 + (bytes.length * 8 * 64 * 20) / 2 ** 20),
    });
    const { width, height, data, exifBuffer } = image as typeof image & { exifBuffer?: Uint8Array };
    if (data.length === 0) throw new Error('it has no pixels');
    // The library leaves the second zero of the "Exif\0\0" mark in front.
    const orientation = exifBuffer ? readOrientation(exifBuffer.subarray(1)) : 1;
    return orient({ width, height, channels: 3, pixels: data }, orientation);
  };
}
