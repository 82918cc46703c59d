import { crc32 } from '@foxglove/crc';
import { type DecodedPng, decode } from 'fast-png';
import { zlibSync } from 'fflate';
import { concatenated, viewOf } from '../byte-reader.js';
import { inflate } from '../inflate.js';
import { readOrientation } from './exif.js';
import type { Picture, StoredImage } from './picture.js';

const SIGNATURE_BYTES = 8;
/** Samples in a pixel, by the header's colour type. */
const SAMPLES = [1, 0, 3, 1, 2, 0, 4];
/** Interlacing adds a few bytes to each row, and some writers add a few at the end. */
const SURPLUS_BYTES = 2 ** 16;

interface Chunk {
  readonly type: string;
  readonly data: Uint8Array;
}

export function openPng(bytes: Uint8Array): StoredImage {
  const chunks = readChunks(bytes);
  const first = (type: string): Chunk | undefined => chunks.find((chunk) => chunk.type === type);
  const header = chunks[0];
  if (header.type !== 'IHDR') throw new Error('it has no header');
  const [width, height] = [0, 4].map((at) => viewOf(header.data).getUint32(at));
  const [depth, colourType, , , interlaced] = header.data.subarray(8);
  const exif = first('eXIf');
  return {
    width,
    height,
    orientation: exif ? readOrientation(exif.data) : 1,
    decode() {
      // The library gives wrong pixels for these, and says nothing.
      if (depth < 8 && interlaced) throw new Error('it is interlaced, with under 8 bits a pixel');
      const rowBytes = 1 + Math.ceil((width * depth * (SAMPLES[colourType] ?? 0)) / 8);
      const packed = chunks.filter(({ type }) => type === 'IDAT').map(({ data }) => data);
      const rows = inflateRows(packed, height * rowBytes, 2 * height + SURPLUS_BYTES);
      // The library inflates pixels and colour profiles with no bound, so it is given neither in compressed form.
      const pixels = { type: 'IDAT', data: zlibSync(rows, { level: 0 }) };
      const kept = [header, first('PLTE'), first('tRNS'), pixels, first('IEND')];
      const file = [
        bytes.subarray(0, SIGNATURE_BYTES),
        ...kept.flatMap((chunk) => (chunk ? framed(chunk) : [])),
      ];
      return onWhite(decode(concatenated(file)));
    },
  };
}

function readChunks(bytes: Uint8Array): Chunk[] {
  const view = viewOf(bytes);
  const chunks: Chunk[] = [];
  for (let at = SIGNATURE_BYTES; chunks.at(-1)?.type !== 'IEND'; ) {
    const end = at + 8 + (at + 4 <= bytes.length ? view.getUint32(at) : 0);
    if (end + 4 > bytes.length) throw new Error('it is cut short');
    if (crc32(bytes.subarray(at + 4, end)) !== view.getUint32(end)) throw new Error('a checksum is wrong');
    const type = String.fromCharCode(bytes[at + 4], bytes[at + 5], bytes[at + 6], bytes[at + 7]);
    chunks.push({ type, data: bytes.subarray(at + 8, end) });
    at = end + 4;
  }
  return chunks;
}

/** A chunk's bytes, with a checksum of zero that nobody reads. */
function framed({ type, data }: Chunk): Uint8Array[] {
  const start = new Uint8Array(8);
  viewOf(start).setUint32(0, data.length);
  for (let at = 0; at < 4; at++) start[4 + at] = type.charCodeAt(at);
  return [start, data, new Uint8Array(4)];
}

function inflateRows(packed: readonly Uint8Array[], size: number, surplus: number): Uint8Array {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (const chunk of inflate(packed, 'zlib')) {
    length += chunk.length;
    if (length > size + surplus) throw new Error('it holds more pixels than its header says');
    chunks.push(chunk);
  }
  if (length < size) throw new Error('it holds fewer pixels than its header says');
  return concatenated(chunks);
}

function onWhite(png: DecodedPng): Picture {
  const { width, height, depth, transparency } = png;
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
      const blended = (colour[at + channel] / full) * opacity + 1 - opacity;
      pixels[pixel * channels + channel] = 255 * blended + rounding;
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
