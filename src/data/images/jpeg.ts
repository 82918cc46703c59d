import { viewOf } from '../byte-reader.js';
import { readOrientation } from './exif.js';
import type { StoredImage } from './picture.js';
import { decompress } from './turbojpeg.js';

const [START_OF_SCAN, END_OF_IMAGE, APP1] = [0xda, 0xd9, 0xe1];
/** Among 0xc0 to 0xcf, these start no frame. */
const TABLE_MARKERS = [0xc4, 0xc8, 0xcc];
/** Writers use about ten. Each costs a pass over the image, however few bytes it has. */
const MOST_SCANS = 100;
/** The decoder can shrink an image by these factors, at a fraction of the cost of decoding it whole. */
const REDUCTIONS = [8, 4, 2];
/** It is asked to leave this many pixels across each final one, so that averaging over areas stays true. */
const OVERSAMPLING = 2;

interface Frame {
  readonly width: number;
  readonly height: number;
  readonly components: number;
  readonly bits: number;
}

export function openJpeg(bytes: Uint8Array): StoredImage {
  const { frame, orientation } = readMarkers(bytes);
  const { width, height, components, bits } = frame;
  if (bits !== 8) throw new Error(`it has ${bits} bits a sample, and only 8 are read`);
  return {
    width,
    height,
    orientation,
    async decode(wanted) {
      // A block of 64 pixels takes a bit at least.
      if (width * height > bytes.length * 8 * 64)
        throw new Error('it holds fewer pixels than its header says');
      const most = wanted ? Math.min(width / wanted.width, height / wanted.height) / OVERSAMPLING : 1;
      const reduction = REDUCTIONS.find((factor) => factor <= most) ?? 1;
      const size = { width: Math.ceil(width / reduction), height: Math.ceil(height / reduction) };
      const pixels = await decompress(bytes, { ...size, channels: components });
      return components === 4
        ? { ...size, channels: 3, pixels: fromCmyk(pixels) }
        : { ...size, channels: components, pixels };
    },
  };
}

/** Walks the whole file, since the decoder would fill the rest of one that is cut short with grey. */
function readMarkers(bytes: Uint8Array): { frame: Frame; orientation: number } {
  const view = viewOf(bytes);
  let frame: Frame | undefined;
  let orientation: number | undefined;
  let scans = 0;
  for (let at = bytes.indexOf(0xff, 2); at >= 0; at = bytes.indexOf(0xff, at)) {
    const marker = bytes[++at];
    if (marker === END_OF_IMAGE) {
      if (!frame) throw new Error('it has no pixels');
      return { frame, orientation: orientation ?? 1 };
    }
    // Stuffed zeros, fill bytes and restart markers start no segment.
    if (marker < 0xc0 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd8)) continue;
    if (at + 3 > bytes.length) break;
    const segment = bytes.subarray(at + 3, at + 1 + view.getUint16(at + 1));
    if (marker === START_OF_SCAN && ++scans > MOST_SCANS) throw new Error(`it has over ${MOST_SCANS} scans`);
    if (marker === APP1 && String.fromCharCode(...segment.subarray(0, 5)) === 'Exif\0')
      orientation ??= readOrientation(segment.subarray(6));
    if (marker <= 0xcf && !TABLE_MARKERS.includes(marker) && segment.length >= 6) {
      const [height, width] = [1, 3].map((offset) => viewOf(segment).getUint16(offset));
      frame ??= { width, height, components: segment[5], bits: segment[0] };
    }
    at += 3 + segment.length;
  }
  throw new Error('it is cut short');
}

/** Adobe's programs store inks inverted, and all others have followed them. */
function fromCmyk(inks: Uint8Array): Uint8Array {
  const pixels = new Uint8Array((inks.length / 4) * 3);
  for (let from = 0, to = 0; from < inks.length; from += 4) {
    for (let ink = 0; ink < 3; ink++) pixels[to++] = (inks[from + ink] * inks[from + 3]) / 255 + 0.5;
  }
  return pixels;
}
