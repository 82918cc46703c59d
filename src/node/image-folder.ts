import { join } from 'node:path';
import { DataError } from '../core/errors.js';
import type { SourceTable } from '../data/dataset.js';
import { type ImageFile, readImages } from '../data/images/images.js';
import { labelColumn, withLabels } from '../data/labels.js';
import { isImage } from './folder.js';
import { imageFile, readPicturesOnThreads } from './image-files.js';
import type { DataOptions, Layout, Part, Parts } from './parts.js';

const TRAIN_FOLDER = /^train(ing)?$/i;
const TEST_FOLDERS = [/^test(ing)?$/i, /^val(id|idation)?$/i];
const IMAGES_IN_CHUNK = 2048;

/** A subfolder of images for each class; or the same under `train` and `test`; or images with no classes. */
export function imageFolderParts(folder: string, all: readonly string[][], options: DataOptions): Parts {
  const images = all.filter(isImage);
  if (images.length === 0) {
    const example = all.length > 0 ? `; to read one file, name it, as in ${join(folder, ...all[0])}` : '';
    throw new DataError(
      `this folder holds no IDX set, no Parquet files and no PNG or JPEG images${example}.`,
      {
        file: folder,
      },
    );
  }
  const strays = all.filter((names) => !isImage(names));
  if (strays.length > 0)
    options.onNote?.(`Skipped what is neither PNG nor JPEG: ${join(folder, ...strays[0])}${others(strays)}.`);
  const inside = (top: string): string[][] =>
    images.filter((names) => names[0] === top).map((names) => names.slice(1));
  const tops = [...new Set(images.map(([top]) => top))];
  // A class may be called "train" too, but then it holds images, and not only folders of them.
  const holding = (name: RegExp): string | undefined =>
    tops.find((top) => name.test(top) && inside(top).every((names) => names.length > 1));
  const train = holding(TRAIN_FOLDER);
  if (!train) return { train: classesPart(folder, images, options) };
  const test = holding(TEST_FOLDERS[0]) ?? holding(TEST_FOLDERS[1]);
  const unused = tops.filter((top) => top !== train && top !== test);
  if (unused.length > 0)
    options.onNote?.(
      `Skipped what lies beside the training and test classes: ${join(folder, unused[0])}${others(unused)}.`,
    );
  const under = (top: string): Part => classesPart(join(folder, top), inside(top), options);
  return { train: under(train), test: test ? under(test) : undefined };
}

function others({ length }: readonly unknown[]): string {
  return length > 1 ? ` and ${length - 1} more` : '';
}

/** Images brought to the size that training fixed, or else to one chosen now. */
export function imagePart(
  files: readonly ImageFile[],
  source: string,
  { imageSize }: DataOptions,
): Required<Part> {
  const read = async (some: readonly ImageFile[], { schema, vector }: Layout): Promise<SourceTable> => {
    if (schema && !vector?.image) {
      throw new DataError('the model was not trained on images; give it data like its own.', {
        file: source,
      });
    }
    return readImages(some, source, vector?.image ?? imageSize, readPicturesOnThreads);
  };
  return {
    resizes: true,
    read: (layout) => read(files, layout),
    async *chunks(layout) {
      for (let at = 0; at < files.length; at += IMAGES_IN_CHUNK) {
        yield { ...(await read(files.slice(at, at + IMAGES_IN_CHUNK), layout)), rowsBefore: at };
      }
    },
  };
}

function classesPart(folder: string, images: readonly string[][], options: DataOptions): Part {
  const partOf = (some: readonly string[][]): Required<Part> =>
    imagePart(
      some.map((names) => imageFile(join(folder, ...names))),
      folder,
      options,
    );
  const all = partOf(images);
  const classed = images.filter((names) => names.length > 1);
  if (classed.length === 0 || options.labels) return all;
  const read = async (layout: Layout): Promise<SourceTable> => {
    const loose = images.length - classed.length;
    if (loose > 0)
      options.onNote?.(
        `Skipped the images that lie in ${folder} itself (${loose}), since they have no class.`,
      );
    const labels = labelColumn(classed.map((names) => names[0]));
    return { ...withLabels(await partOf(classed).read(layout), [labels], folder), task: 'classify' };
  };
  return { ...all, read };
}
