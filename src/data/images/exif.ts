import { viewOf } from '../byte-reader.js';
import type { Picture, Size } from './picture.js';

const ORIENTATION_TAG = 0x0112;
const ENTRY_BYTES = 12;

/** How the camera was held, from 1 (upright) to 8. Like viewers, takes damaged metadata as upright. */
export function readOrientation(exif: Uint8Array): number {
  if (exif.length < 8) return 1;
  const view = viewOf(exif);
  const littleEndian = exif[0] === 0x49;
  const directory = view.getUint32(4, littleEndian);
  if (directory + 2 > exif.length) return 1;
  const end = Math.min(exif.length, directory + 2 + view.getUint16(directory, littleEndian) * ENTRY_BYTES);
  for (let at = directory + 2; at + ENTRY_BYTES <= end; at += ENTRY_BYTES) {
    if (view.getUint16(at, littleEndian) === ORIENTATION_TAG) return view.getUint16(at + 8, littleEndian);
  }
  return 1;
}

/** The size of a picture after `orient`, or before it. */
export function uprightSize({ width, height }: Size, orientation: number): Size {
  return orientation > 4 && orientation <= 8 ? { width: height, height: width } : { width, height };
}

/** Turns and mirrors a picture stored with an EXIF orientation, so that it stands upright. */
export function orient(stored: Picture, orientation: number): Picture {
  if (orientation < 2 || orientation > 8) return stored;
  const { channels } = stored;
  const transposed = orientation > 4;
  const fromRight = [2, 3, 7, 8].includes(orientation);
  const fromBottom = [3, 4, 6, 7].includes(orientation);
  const { width, height } = uprightSize(stored, orientation);
  const pixels = stored.pixels.slice();
  for (let y = 0, from = 0; y < stored.height; y++) {
    const down = fromBottom ? stored.height - 1 - y : y;
    for (let x = 0; x < stored.width; x++) {
      const across = fromRight ? stored.width - 1 - x : x;
      const to = (transposed ? across * width + down : down * width + across) * channels;
      for (let channel = 0; channel < channels; channel++) pixels[to + channel] = stored.pixels[from++];
    }
  }
  return { width, height, channels, pixels };
}
