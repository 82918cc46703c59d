// Images go to the terminal, or with --out to a sheet.

import { UsageError } from '../../core/errors.js';
import { counted, printable } from '../../core/format.js';
import type { ImageShape } from '../../data/table.js';
import { writeAtomically } from '../../node/write.js';
import type { Tile } from '../../pictures/sheet.js';
import { pictureBlocks, picturesAcross } from '../display/pictures.js';
import { results } from '../display/screen.js';
import { wrap } from '../display/text.js';
import type { Flags } from '../options.js';
import { note } from '../reading.js';

const SHEET = { count: 100, columns: 10, pixels: 2 ** 25 };
const FEWEST_ON_SCREEN = 10;

/** How many rows to show. By default, whole lines of pictures. */
export function countFor({ count, out }: Flags, image: ImageShape | undefined, source: string): number {
  if (out && !image)
    throw new UsageError(`--out draws a sheet of images, and ${source} has none; leave it out.`);
  if (!image) return count ?? FEWEST_ON_SCREEN;
  const most = Math.max(1, Math.floor(SHEET.pixels / (image.width * image.height)));
  if (out && count && count > most)
    throw new UsageError(`A sheet holds ${most} images of this size; lower --count.`);
  const across = picturesAcross(results, image);
  return (
    count ?? (out ? Math.min(most, SHEET.count) : across * Math.min(3, Math.ceil(FEWEST_ON_SCREEN / across)))
  );
}

/** Gives the blocks to print. `columns` is the width that the sheet would best have. */
export async function exhibit(
  tiles: readonly Tile[],
  { out }: Flags,
  columns = SHEET.columns,
): Promise<string[][]> {
  if (tiles.length === 0)
    return out
      ? [wrap(`There is nothing to draw, so ${printable(out)} was not written.`, results.width)]
      : [];
  if (!out) return pictureBlocks(results, tiles);
  const { canWrite, drawSheet } = await import('../../pictures/sheet.js');
  // The sheet has one small font, so captions in other scripts become numbers.
  const foreign = [...new Set(tiles.flatMap(({ captions }) => captions.map(({ text }) => text)))].filter(
    (text) => !canWrite(text),
  );
  if (foreign.length > 0)
    note(
      `The sheet numbers the captions that its font lacks: ${foreign.map((text, at) => `#${at + 1} is ${text}`).join(', ')}.`,
    );
  const numbered = (text: string): string => (canWrite(text) ? text : `#${foreign.indexOf(text) + 1}`);
  const written = tiles.map(({ picture, captions }) => ({
    picture,
    captions: captions.map(({ text, tone }) => ({ text: numbered(text), tone })),
  }));
  await writeAtomically(out, drawSheet(written, columns));
  return [[`Wrote ${counted(tiles.length, 'image')} to ${printable(out)}`]];
}
