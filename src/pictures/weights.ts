// Learned weights as pictures, for any page that shows them.

import type { DenseMatrix } from '../core/matrix.js';
import type { ImageShape } from '../data/table.js';

/** Pixels as `ImageData` takes them: red, green, blue and opacity, line by line. */
export interface Rgba {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray<ArrayBuffer>;
}

/** Orange and blue stay apart for colour-blind eyes, and both show on light and on dark. */
const POSITIVE = [240, 120, 30];
const NEGATIVE = [50, 115, 240];

/** The first of a model's `weights` with a row for each input. */
export function firstLayer(weights: Record<string, DenseMatrix>, inputs: number): DenseMatrix | undefined {
  return Object.entries(weights).find(([name, { rows }]) => name.endsWith('weight') && rows === inputs)?.[1];
}

/** Values in colour by their sign. Zero is clear, so the page shows through, and `peak` is opaque. */
export function signedPicture(values: ArrayLike<number>, width: number, peak: number): Rgba {
  const data = new Uint8ClampedArray(4 * values.length);
  for (let at = 0; at < values.length; at++) {
    data.set(values[at] > 0 ? POSITIVE : NEGATIVE, 4 * at);
    data[4 * at + 3] = (255 * Math.abs(values[at])) / peak;
  }
  return { width, height: values.length / width, data };
}

/** What one unit of the first layer makes of each pixel, with its channels summed. */
export function unitPicture({ columns, values }: DenseMatrix, unit: number, image: ImageShape): Rgba {
  const { width, height, channels } = image;
  const pixels = new Float32Array(width * height);
  for (let input = 0; input < pixels.length * channels; input++)
    pixels[Math.floor(input / channels)] += values[input * columns + unit];
  const peak = pixels.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  return signedPicture(pixels, width, peak);
}
