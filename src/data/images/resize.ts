import type { ImageShape } from '../table.js';
import type { Picture } from './picture.js';

/** How bright red, green and blue look, by ITU-R BT.601. */
const LUMA = [0.299, 0.587, 0.114];

/** Stretches a picture to `shape`, each new pixel being the mean of the area that it covers. */
export function resize(picture: Picture, shape: ImageShape): Picture {
  const { width, height, channels } = shape;
  if (picture.width === width && picture.height === height && picture.channels === channels) return picture;
  const rows = resampleAxis(picture.pixels, 1, picture.height, height, picture.width * picture.channels);
  const means = resampleAxis(rows, height, picture.width, width, picture.channels);
  const whole = picture.pixels instanceof Uint8Array;
  const pixels = new (whole ? Uint8Array : Float32Array)(width * height * channels);
  for (let at = 0; at < pixels.length; at++) {
    let value: number;
    if (picture.channels === channels) value = means[at];
    else if (channels === 3) value = means[Math.floor(at / 3)];
    else value = LUMA[0] * means[3 * at] + LUMA[1] * means[3 * at + 1] + LUMA[2] * means[3 * at + 2];
    pixels[at] = whole ? value + 0.5 : value;
  }
  return { width, height, channels, pixels };
}

export function isGrey({ channels, pixels }: Picture): boolean {
  for (let at = 0; channels === 3 && at < pixels.length; at += 3) {
    if (pixels[at] !== pixels[at + 1] || pixels[at] !== pixels[at + 2]) return false;
  }
  return true;
}

/** Takes `source` as `outer` x `from` x `inner`, and gives `outer` x `to` x `inner`. */
function resampleAxis(
  source: ArrayLike<number>,
  outer: number,
  from: number,
  to: number,
  inner: number,
): Float64Array {
  const result = new Float64Array(outer * to * inner);
  // Counted in steps of 1 / (from * to), both grids fall on whole numbers.
  for (let cell = 0; cell < to; cell++) {
    for (let old = Math.floor((cell * from) / to); old * to < (cell + 1) * from; old++) {
      const share = (Math.min((old + 1) * to, (cell + 1) * from) - Math.max(old * to, cell * from)) / from;
      for (let line = 0; line < outer; line++) {
        const read = (line * from + old) * inner;
        const write = (line * to + cell) * inner;
        for (let at = 0; at < inner; at++) result[write + at] += share * source[read + at];
      }
    }
  }
  return result;
}
