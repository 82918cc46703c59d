import type { ImageShape, Rgba } from 'steepest';

/** An image's pixels, grey or in colour, for a canvas. */
export function imagePicture(pixels: ArrayLike<number>, { width, height, channels }: ImageShape): Rgba {
  const data = Uint8ClampedArray.from({ length: 4 * width * height }, (_, at) =>
    at % 4 === 3 ? 255 : pixels[(at >> 2) * channels + (channels < 3 ? 0 : at % 4)],
  );
  return { width, height, data };
}
