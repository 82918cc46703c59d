import { fstatSync, type Stats } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, resolve, sep } from 'node:path';
import { UsageError } from '../core/errors.js';
import { isIdxName } from '../data/arrays/idx-set.js';
import { checkWritable } from '../node/destination.js';
import { IMAGE_NAME } from '../node/folder.js';
import { STANDARD_INPUT, splitMember } from '../node/open-file.js';

/** Before any work, refuses an output that cannot be written, or that would replace one of the `inputs`. */
export async function checkOutput(
  flag: string,
  path: string | undefined,
  inputs: readonly (string | undefined)[],
): Promise<void> {
  if (path === undefined) return;
  if (path === STANDARD_INPUT)
    throw new UsageError(`${flag} needs the name of a file; "-" stands only for input.`);
  await checkWritable(path);
  for (const input of inputs) {
    if (input !== undefined && (await wouldReplace(path, splitMember(input)[0]))) {
      throw new UsageError(
        `${flag} ${path} would overwrite a file that this command uses; choose another name.`,
      );
    }
  }
}

/** The same for a model file, which is of no use under an export's name. */
export async function checkModelOutput(
  flag: string,
  path: string | undefined,
  inputs: readonly (string | undefined)[],
): Promise<void> {
  if (path !== undefined && /\.(?:[cm]?[jt]s|onnx)$/i.test(path)) {
    throw new UsageError(
      `${flag} ${path} would hold a model file, not code or ONNX. End it in .safetensors; steepest export makes the others from that.`,
    );
  }
  await checkOutput(flag, path, inputs);
}

async function wouldReplace(output: string, input: string): Promise<boolean> {
  const target = await statOf(output);
  if (!target) return resolve(output) === resolve(input);
  const source = input === STANDARD_INPUT ? fstatSync(0) : await statOf(input);
  if (!source || !target.isFile()) return false;
  // The same file may go by several names, through links or a disk that ignores case.
  if (source.dev === target.dev && source.ino === target.ino) return true;
  const real = await realpath(output);
  if (!source.isDirectory()) return isIdxName(basename(input)) && isIdxName(basename(real));
  return (
    real.startsWith((await realpath(input)) + sep) && (IMAGE_NAME.test(real) || isIdxName(basename(real)))
  );
}

function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined);
}
