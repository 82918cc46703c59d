import { rmSync } from 'node:fs';
import { access, constants, open, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { explain, FileError } from './file-error.js';

/**
 * Writes a file beside `path`, flushes it to the disk, and only then renames it into place.
 * After a crash, a full disk or an error in `content`, any earlier file is whole.
 */
export async function writeAtomically(
  path: string,
  content: Uint8Array | string | AsyncIterable<Uint8Array | string>,
): Promise<void> {
  try {
    const earlier = await stat(path).catch(() => undefined);
    // A device or a pipe cannot be replaced, and has nothing to lose.
    if (earlier && !earlier.isFile()) return await writeFile(path, content);
    const target = earlier ? await realpath(path) : path;
    if (earlier) await access(target, constants.W_OK);
    const draft = join(
      dirname(target),
      `.steepest-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`,
    );
    const file = await open(draft, 'wx', earlier?.mode);
    const discard = (): void => rmSync(draft, { force: true });
    process.once('exit', discard);
    try {
      await writeFile(file, content)
        .then(() => file.sync())
        .finally(() => file.close());
      await rename(draft, target);
    } finally {
      process.off('exit', discard);
      discard();
    }
  } catch (error) {
    throw explain(error, `cannot write ${path}`);
  }
}

/** Fails now, rather than after the work is done, if `path` cannot be written. */
export async function checkWritable(path: string): Promise<void> {
  const earlier = await stat(path).catch(() => undefined);
  if (earlier?.isDirectory()) throw new FileError(`cannot write ${path}: it is a folder; name a file in it.`);
  try {
    if (earlier) await access(path, constants.W_OK);
    if (!earlier || earlier.isFile()) await access(dirname(path), constants.W_OK);
  } catch (error) {
    throw explain(error, `cannot write ${path}`);
  }
}
