import { type DecodedPng, decode } from 'fast-png';
import type { Picture } from './decode.js';

const INTERLACE_BYTE = 28;

export function decodePng(bytes: Uint8Array): Picture {
  const png = decode(bytes, { checkCrc: true });
  const { width, height, depth, transparency } = png;
  if (width * height === 0) throw new Error('it has no pixels');
  // The library gives wrong pixels for these, and says nothing.
  if (depth < 8 && bytes[INTERLACE_BYTE] !== 0)
    throw new Error('it is interlaced, with under 8 bits a pixel');
  const samples = depth < 8 ? unpackBits(png) : png.data;
  // A colour image may carry a palette too, as a mere suggestion.
  const palette = png.channels === 1 ? png.palette : undefined;
  const stored = palette ? palette[0].length : png.channels;
  const channels = stored < 3 ? 1 : 3;
  if (depth === 8 && stored === channels && !palette && !transparency) {
    return { width, height, channels, pixels: samples as Uint8Array };
  }
  const full = palette ? 255 : 2 ** depth - 1;
  const pixels = new (depth === 16 ? Float32Array : Uint8Array)(width * height * channels);
  const rounding = depth === 16 ? 0 : 0.5;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const colour = palette ? palette[samples[pixel]] : samples;
    const at = palette ? 0 : pixel * stored;
    const hidden = transparency?.every((value, channel) => colour[at + channel] === value);
    const opacity = hidden ? 0 : stored > channels ? colour[at + channels] / full : 1;
    for (let channel = 0; channel < channels; channel++) {
      const onWhite = (colour[at + channel] / full) * opacity + 1 - opacity;
      pixels[pixel * channels + channel] = 255 * onWhite + rounding;
    }
  }
  return { width, height, channels, pixels };
}

/** Samples of 1, 2 or 4 bits come packed, highest bits first, with each row starting on a byte. */
function unpackBits({ width, height, depth, data }: DecodedPng): Uint8Array {
  const samples = new Uint8Array(width * height);
  const rowBytes = Math.ceil((width * depth) / 8);
  for (let row = 0; row < height; row++) {
    for (let column = 0, bit = 0; column < width; column++, bit += depth) {
      const byte = data[row * rowBytes + (bit >> 3)];
      samples[row * width + column] = (byte >> (8 - depth - (bit & 7))) & (2 ** depth - 1);
    }
  }
  return samples;
}
