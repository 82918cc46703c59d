import type { ImageShape } from '../table.js';

/** One grey or RGB image. Values run from 0 to 255, and have fractions only where the file had 16 bits. */
export interface Picture extends ImageShape {
  readonly pixels: Uint8Array | Float32Array;
}

export type Size = Omit<ImageShape, 'channels'>;

/** A file whose header has been read. Its sizes are those before it is turned upright. */
export interface StoredImage extends Size {
  /** As in EXIF, from 1 (upright) to 8. */
  readonly orientation: number;
  /** Where it saves time, the picture may come smaller, though well above the `wanted` size. */
  decode(wanted?: Size): Picture | Promise<Picture>;
}
