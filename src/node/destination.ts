import type { Stats } from 'node:fs';
import { access, constants, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { explain, FileError } from './file-error.js';

/** Fails now, rather than after the work is done, if `path` cannot be written. */
export async function checkWritable(path: string): Promise<void> {
  try {
    const { target, earlier } = await destination(path);
    if (earlier?.isDirectory())
      throw new FileError(`cannot write ${path}: it is a folder; name a file in it.`);
    if (!earlier || earlier.isFile()) await access(dirname(target), constants.W_OK);
  } catch (error) {
    throw explain(error, `cannot write ${path}`);
  }
}

/** The file that writing to `path` would change, past any links, and what is there now. */
export async function destination(path: string): Promise<{ target: string; earlier?: Stats }> {
  const earlier = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return undefined;
  });
  if (earlier) await access(path, constants.W_OK);
  return { target: earlier && !earlier.isFile() ? path : await followLinks(path), earlier };
}

/** Unlike `realpath`, this follows a link to a file that does not exist yet. */
async function followLinks(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link));
}
