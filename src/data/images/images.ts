import { DataError, LimitError } from '../../core/errors.js';
import type { DenseMatrix } from '../../core/matrix.js';
import type { SourceTable } from '../dataset.js';
import { type ImageShape, locate, TABLE_LIMITS, type Table, type VectorColumn } from '../table.js';
import { decodeImage, imageSizeOf } from './decode.js';
import type { Picture } from './picture.js';
import { isGrey, resize } from './resize.js';

/** Images with at most this many pixels keep their size. */
const KEPT_PIXELS = 64 * 64;
/** Larger ones shrink to about this many: more would only give a fully connected layer more to overfit. */
const SHRUNK_PIXELS = 32 * 32;
const SAMPLED_IMAGES = 9;

export interface ImageFile {
  readonly name: string;
  bytes(): Uint8Array | Promise<Uint8Array>;
}

/** The size to bring every image to. Without `channels`, images are grey unless one of them has colour. */
export type ImageSize = Omit<ImageShape, 'channels'> & { readonly channels?: number };

/** Reads PNG and JPEG files as the vector column `x`, a row for each. */
export async function readImages(
  files: readonly ImageFile[],
  source: string,
  size?: ImageSize,
  read: typeof readPictures = readPictures,
): Promise<SourceTable> {
  if (files.length === 0) throw new DataError('there are no PNG or JPEG images here.', { file: source });
  const x = await imageColumn(files, source, size, read);
  return { rows: files.length, columns: [x], source, files: files.map(({ name }) => name) };
}

async function imageColumn(
  files: readonly ImageFile[],
  source: string | undefined,
  size: ImageSize | undefined,
  read: typeof readPictures,
): Promise<VectorColumn> {
  const { width, height, channels: wanted } = size ?? (await chooseSize(files));
  if (files.length * width * height * (wanted ?? 3) > TABLE_LIMITS.values) {
    const problem = `${files.length} images of ${width} x ${height} pass the limit of ${TABLE_LIMITS.values} values`;
    throw new LimitError(`${problem}; choose a smaller \`imageSize\`.`, { file: source });
  }
  const pictures = await read(files, { width, height, channels: wanted });
  const image = { height, width, channels: wanted ?? (pictures.every(isGrey) ? 1 : 3) };
  const columns = height * width * image.channels;
  const deep = pictures.some(({ pixels }) => pixels instanceof Float32Array);
  const values = new (deep ? Float32Array : Uint8Array)(files.length * columns);
  for (const [row, picture] of pictures.entries()) values.set(resize(picture, image).pixels, row * columns);
  return { kind: 'vectors', name: 'x', values: { rows: files.length, columns, values }, image };
}

/** Reads the cells of a table's column, each a PNG or JPEG file or else missing. */
export async function readImageCells(
  name: string,
  cells: readonly (Uint8Array | undefined)[],
  table: Pick<Table, 'source' | 'rowsBefore'>,
  size?: ImageSize,
): Promise<VectorColumn> {
  const present = cells.flatMap((bytes, row) => (bytes ? { row, bytes } : []));
  const files = present.map(({ row, bytes }) => ({
    name: `${table.source ?? 'the table'}, row ${locate(table, name, row).row}, column ${JSON.stringify(name)}`,
    bytes: () => bytes,
  }));
  const read = await imageColumn(files, table.source, size, readPictures);
  if (present.length === cells.length) return { ...read, name };
  const { columns, values: packed } = read.values as DenseMatrix;
  const values = new (packed instanceof Uint8Array ? Uint8Array : Float32Array)(cells.length * columns);
  for (const [at, { row }] of present.entries())
    values.set(packed.subarray(at * columns, (at + 1) * columns), row * columns);
  const missing = Uint8Array.from(cells, (bytes) => Number(!bytes));
  return { ...read, name, values: { rows: cells.length, columns, values }, missing };
}

/** Decodes each file and brings it to `size` at once, so that only one is ever held whole. */
export async function readPictures(files: readonly ImageFile[], size: ImageSize): Promise<Picture[]> {
  const pictures: Picture[] = [];
  for (const file of files) {
    const picture = await decodeImage(await file.bytes(), file.name, size);
    pictures.push(resize(picture, { ...size, channels: size.channels ?? picture.channels }));
  }
  return pictures;
}

/** The median size of a few images spread over the list, shrunk if it is large. */
async function chooseSize(files: readonly ImageFile[]): Promise<ImageSize> {
  const widths: number[] = [];
  const heights: number[] = [];
  for (let at = 0; at < files.length; at += Math.ceil(files.length / SAMPLED_IMAGES)) {
    const { width, height } = await imageSizeOf(await files[at].bytes(), files[at].name);
    widths.push(width);
    heights.push(height);
  }
  const [width, height] = [widths, heights].map((sizes) => sizes.sort((a, b) => a - b)[sizes.length >> 1]);
  const scale = width * height > KEPT_PIXELS ? Math.sqrt(SHRUNK_PIXELS / (width * height)) : 1;
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
