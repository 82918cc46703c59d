// An unfinished run neither replaces earlier work nor is replaced.

import { lstatSync } from 'node:fs';
import { extname } from 'node:path';
import { ModelFileError, UsageError } from '../core/errors.js';
import { readCheckpoint } from '../fit/checkpoint.js';
import { destination } from '../node/destination.js';
import { readModelBytes } from '../node/models.js';
import { notes } from './display/screen.js';

/** Where an interrupted run writes what was meant for `path`: there if no file is, and otherwise beside that file. */
export async function pathForUnfinished(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  const { target, earlier } = await destination(path);
  if (!earlier?.isFile()) return path;
  const extension = extname(target);
  const stem = target.slice(0, target.length - extension.length);
  for (let count = 1; ; count++) {
    const beside = `${stem}.interrupted${count > 1 ? `-${count}` : ''}${extension}`;
    if (lstatSync(beside, { throwIfNoEntry: false })) continue;
    notes.note(`The run was interrupted, so ${path} stays as it was. The new file is ${beside}.`);
    return beside;
  }
}

/** The first epoch replaces `path`, so that may hold only what is being `resumed`, or a finished run's checkpoint. */
export async function checkCheckpoint(path: string, resumed: Uint8Array | undefined): Promise<void> {
  const { earlier } = await destination(path);
  if (!earlier?.isFile() || earlier.size === 0) return;
  const bytes = await readModelBytes(path);
  if (resumed && Buffer.compare(bytes, resumed) === 0) return;
  try {
    const { run, recipe } = readCheckpoint(bytes).model;
    if (run.ending !== 'aborted') return;
    throw new UsageError(
      `--checkpoint ${path} holds an unfinished run, at epoch ${run.history.length} of ${recipe.epochs}. Add --resume ${path} to go on with it; to start again, delete it or choose another name.`,
    );
  } catch (cause) {
    if (!(cause instanceof ModelFileError)) throw cause;
    throw new UsageError(
      `--checkpoint ${path} would overwrite a file that is not a checkpoint; delete it or choose another name.`,
      { cause },
    );
  }
}
