// Weights in 8 bits: each row is whole numbers from -127 to 127, times a power of two. Rounding again changes nothing,
// so a model holds plain floats, and a file finds the same numbers and powers in them.

import type { Shape } from './primitives.js';

export interface Quantized {
  readonly levels: Int8Array;
  /** Of 2, one for each row. */
  readonly exponents: Int8Array;
}

/** A layer with many inputs is most of a model's size, and its rounding errors cancel out. */
export function isQuantizable({ rows, columns }: Shape): boolean {
  return rows > 256 && columns >= 8;
}

export function quantize(values: Float32Array, columns: number): Quantized {
  const levels = new Int8Array(values.length);
  const exponents = new Int8Array(values.length / columns).map((_, row) => {
    const [first, end] = [row * columns, (row + 1) * columns];
    let largest = 1e-30;
    for (let at = first; at < end; at++) largest = Math.max(largest, Math.abs(values[at]));
    const exponent = Math.ceil(Math.log2(largest / 127));
    const inverse = 2 ** -exponent;
    // Math.round is several times as slow.
    for (let at = first; at < end; at++) levels[at] = ((values[at] * inverse + 128.5) | 0) - 128;
    return exponent;
  });
  return { levels, exponents };
}

export function dequantize(
  levels: Int8Array,
  exponents: Int8Array,
  values: Float32Array = new Float32Array(levels.length),
): Float32Array {
  const columns = levels.length / exponents.length;
  exponents.forEach((exponent, row) => {
    const scale = 2 ** exponent;
    for (let at = row * columns, end = at + columns; at < end; at++) values[at] = levels[at] * scale;
  });
  return values;
}

/** In place. */
export function roundTo8Bits(values: Float32Array, columns: number): void {
  const { levels, exponents } = quantize(values, columns);
  dequantize(levels, exponents, values);
}
