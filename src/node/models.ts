import { readFile } from 'node:fs/promises';
import { ModelFileError } from '../core/errors.js';
import { load, type Model } from '../model/model.js';
import type { Prediction } from '../targets/predictions.js';
import type { RunOptions } from '../training/predictor.js';
import { explain } from './file-error.js';
import { writeAtomically } from './write.js';

/** Saves a model. Whatever happens meanwhile, `path` holds either the earlier file or the whole new one. */
export function saveModel(model: Pick<Model, 'toBytes'>, path: string): Promise<void> {
  return writeAtomically(path, model.toBytes());
}

/** Opens a model file, or the best model in a checkpoint. */
export async function loadModel<Row = object, Output = Prediction>(
  path: string,
  options?: RunOptions,
): Promise<Model<Row, Output>> {
  const bytes = await readModelBytes(path);
  try {
    return await load(bytes, options);
  } catch (cause) {
    throw cause instanceof ModelFileError
      ? new ModelFileError(`${path}: ${cause.message}`, { cause })
      : cause;
  }
}

export async function readModelBytes(path: string): Promise<Uint8Array> {
  try {
    return await readFile(path);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_FS_FILE_TOO_LARGE')
      throw explain(cause, `cannot read ${path}`);
    throw new ModelFileError(`${path}: a file of over 2 GiB is too large to be a model.`, { cause });
  }
}
