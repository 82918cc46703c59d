// Pictures in a grid, with captions, as one PNG file.

import { decode, encode } from 'fast-png';
import type { Picture } from '../data/images/picture.js';
import { ADVANCES, SIGNS, STRIP } from './glyphs.js';

/** Small pictures are enlarged by a whole factor to at least this many pixels a side. */
const LEAST_SIDE = 96;
const GAP = 14;
const PAPER = 255;
const INKS = { plain: [26, 28, 32], wrong: [180, 80, 10], faint: [102, 107, 117] };

export interface Caption {
  readonly text: string;
  readonly tone: keyof typeof INKS;
}

export interface Tile {
  readonly picture: Picture;
  readonly captions: readonly Caption[];
}

const strip = decode(Uint8Array.from(atob(STRIP), (sign) => sign.charCodeAt(0)));
const LINE = strip.height / SIGNS.length;

/** Whether the sheet's font has all of the text's signs. */
export function canWrite(text: string): boolean {
  return [...text].every((sign) => SIGNS.includes(sign));
}

/** The tiles' pictures are all of one size. */
export function drawSheet(tiles: readonly Tile[], columns: number): Uint8Array {
  const [{ picture, captions }] = tiles;
  const zoom = Math.ceil(LEAST_SIDE / Math.max(picture.width, picture.height));
  const room = Math.max(LEAST_SIDE, zoom * picture.width);
  const [across, down] = [room + GAP, zoom * picture.height + LINE * captions.length + GAP];
  const width = GAP + across * Math.min(columns, tiles.length);
  const height = GAP + down * Math.ceil(tiles.length / columns);
  const sheet = { width, height, channels: 3, data: new Uint8Array(3 * width * height).fill(PAPER) };
  for (const [at, tile] of tiles.entries()) {
    const [left, top] = [GAP + across * (at % columns), GAP + down * Math.floor(at / columns)];
    paste(sheet, tile.picture, left, top, zoom);
    for (const [line, { text, tone }] of tile.captions.entries())
      write(sheet, fitted(text, room), INKS[tone], left - 1, top + zoom * picture.height + 3 + LINE * line);
  }
  return encode(sheet);
}

interface Sheet {
  readonly width: number;
  readonly data: Uint8Array;
}

function paste(
  sheet: Sheet,
  { width, height, channels, pixels }: Picture,
  left: number,
  top: number,
  zoom: number,
): void {
  for (let y = 0; y < zoom * height; y++) {
    for (let x = 0; x < zoom * width; x++) {
      const from = (Math.floor(y / zoom) * width + Math.floor(x / zoom)) * channels;
      const to = 3 * ((top + y) * sheet.width + left + x);
      for (let channel = 0; channel < 3; channel++)
        sheet.data[to + channel] = pixels[from + (channels < 3 ? 0 : channel)];
    }
  }
}

function glyphsOf(text: string): number[] {
  return [...text].map((sign) => SIGNS.indexOf(canWrite(sign) ? sign : '?'));
}

function advanceOf(glyph: number): number {
  return ADVANCES.charCodeAt(glyph) - 'a'.charCodeAt(0);
}

/** The glyphs of as much of the text as fits. */
function fitted(text: string, room: number): number[] {
  const glyphs = glyphsOf(text.slice(0, room));
  const widthOf = (some: number[]): number => some.reduce((sum, glyph) => sum + advanceOf(glyph), 0);
  if (widthOf(glyphs) <= room) return glyphs;
  const ellipsis = glyphsOf('…');
  while (widthOf([...glyphs, ...ellipsis]) > room) glyphs.pop();
  return [...glyphs, ...ellipsis];
}

function write(
  { width, data }: Sheet,
  glyphs: readonly number[],
  ink: readonly number[],
  left: number,
  top: number,
): void {
  let pen = left;
  for (const glyph of glyphs) {
    for (let y = 0; y < LINE; y++) {
      for (let x = 0; x < strip.width; x++) {
        const cover = strip.data[(glyph * LINE + y) * strip.width + x] / 255;
        const to = 3 * ((top + y) * width + pen + x);
        for (let channel = 0; cover > 0 && channel < 3; channel++)
          data[to + channel] += cover * (ink[channel] - data[to + channel]);
      }
    }
    pen += advanceOf(glyph);
  }
}
