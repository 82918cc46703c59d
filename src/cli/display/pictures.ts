import { printable } from '../../core/format.js';
import type { Picture } from '../../data/images/picture.js';
import { resize } from '../../data/images/resize.js';
import type { Tile } from '../../pictures/sheet.js';
import type { Screen } from './screen.js';
import { padEnd, shorten } from './text.js';

const GAP = ' ';
/** From dark to bright, for where there are no colours. */
const RAMP = ' .:-=+*#%@';
/** In cells. Below this, a caption has no room; and tiny pictures are doubled. */
const NARROWEST = 12;
const WIDEST = 32;
const STYLES = { plain: 'bold', wrong: 'red', faint: 'dim' } as const;

/** How many pictures of this size go side by side. */
export function picturesAcross(screen: Screen, shape: Size): number {
  return Math.max(
    1,
    Math.floor((screen.width - 1) / (Math.max(NARROWEST, sizeOn(screen, shape).width) + GAP.length)),
  );
}

/** A block of lines for each row of pictures, with their captions beneath. */
export function pictureBlocks(screen: Screen, tiles: readonly Tile[]): string[][] {
  const size = sizeOn(screen, tiles[0].picture);
  const room = Math.max(NARROWEST, size.width);
  const across = picturesAcross(screen, tiles[0].picture);
  const drawn = tiles.map(({ picture, captions }) => [
    ...(screen.colours >= 256 ? inBlocks(screen, picture, size) : inSigns(picture, size)),
    ...captions.map(({ text, tone }) => screen.paint(STYLES[tone], shorten(printable(text), room))),
  ]);
  return Array.from({ length: Math.ceil(tiles.length / across) }, (_, row) => {
    const side = drawn.slice(row * across, (row + 1) * across);
    return side[0].map((_, line) =>
      `  ${side.map((lines) => padEnd(lines[line], room)).join(GAP)}`.trimEnd(),
    );
  });
}

type Size = Pick<Picture, 'width' | 'height'>;

/** In cells, which are twice as high as wide. A whole factor keeps edges sharp. */
function sizeOn(screen: Screen, { width, height }: Size): Size {
  // Colour makes a small picture legible, so a narrow window can still hold several.
  const most = Math.min(screen.width - 2, screen.colours >= 256 && screen.width < 117 ? WIDEST / 2 : WIDEST);
  const side = Math.max(width, height);
  const factor = side < NARROWEST && 2 * side <= most ? 2 : 1 / Math.ceil(side / most);
  return { width: Math.ceil(width * factor), height: Math.ceil((height * factor) / 2) };
}

function inSigns(picture: Picture, { width, height }: Size): string[] {
  const { pixels } = resize(picture, { width, height, channels: 1 });
  const signs = Array.from(pixels, (level) => RAMP[Math.floor((level * RAMP.length) / 256)]);
  return Array.from({ length: height }, (_, line) => signs.slice(line * width, (line + 1) * width).join(''));
}

/** Each cell shows two pixels: one as a half block, and one behind it. */
function inBlocks(screen: Screen, picture: Picture, { width, height }: Size): string[] {
  const { pixels } = resize(picture, { width, height: 2 * height, channels: 3 });
  const code = (x: number, y: number): string => {
    const [red, green, blue] = pixels.subarray(3 * (y * width + x));
    return screen.colours > 256 ? `2;${red};${green};${blue}` : `5;${paletteNumber(red, green, blue)}`;
  };
  return Array.from({ length: height }, (_, line) => {
    const cells = Array.from(
      { length: width },
      (_, x) => `\x1b[48;${code(x, 2 * line)};38;${code(x, 2 * line + 1)}m▄`,
    );
    return `${cells.join('')}\x1b[0m`;
  });
}

/** The nearest of xterm's 256 colours: a cube of 6 levels from 16 up, and 24 greys from 232 up. */
function paletteNumber(red: number, green: number, blue: number): number {
  const mean = (red + green + blue) / 3;
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 16 && mean > 3 && mean < 243)
    return 232 + Math.round((mean - 8) / 10);
  const step = (level: number): number => (level < 48 ? 0 : Math.max(1, Math.round((level - 55) / 40)));
  return 16 + 36 * step(red) + 6 * step(green) + step(blue);
}
