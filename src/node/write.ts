import { rmSync, type Stats, writeFileSync } from 'node:fs';
import { open, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { destination } from './destination.js';
import { explain, FileError } from './file-error.js';

type Content = Uint8Array | string | AsyncIterable<Uint8Array | string>;

/** Windows refuses a rename in these words while a virus scanner or an indexer has either file open. */
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const RENAME_WAITS_MS = [10, 30, 100, 300, 600, 1000];

let guard: (() => () => void) | undefined;

/**
 * For the command, which owns its process and so may handle signals: `start` is called before each temporary file
 * is made, and its result once that file is gone.
 */
export function guardTemporaryFiles(start: () => () => void): void {
  guard = start;
}

/**
 * Writes a file beside `path`, flushes it to the disk, and only then renames it into place.
 * After a crash, a full disk or an error in `content`, any earlier file is whole.
 */
export async function writeAtomically(path: string, content: Content): Promise<void> {
  try {
    const { target, earlier } = await destination(path);
    // A device or a pipe cannot be replaced, and has nothing to lose.
    if (earlier && !earlier.isFile()) await writeFile(target, content);
    else await replace(target, content, earlier);
  } catch (error) {
    throw explain(error, `cannot write ${path}`);
  }
}

async function replace(target: string, content: Content, earlier: Stats | undefined): Promise<void> {
  const name = `.steepest-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const temporary = join(dirname(target), name);
  let keep = false;
  const discard = (): void => {
    if (!keep) rmSync(temporary, { force: true });
  };
  const endGuard = guard?.();
  process.once('exit', discard);
  try {
    // Synchronously, or the file could appear after an exit had looked for it.
    writeFileSync(temporary, '', { flag: 'wx', mode: earlier && 0o600 });
    await fill(temporary, content, earlier);
    for (let attempt = 0; ; attempt++) {
      try {
        return await rename(temporary, target);
      } catch (cause) {
        // It is whole, and the only copy.
        keep = true;
        const { code = '' } = cause as NodeJS.ErrnoException;
        if (!IN_USE.includes(code) || attempt === RENAME_WAITS_MS.length) {
          const remedy = `The new file is whole, at ${temporary}; close any program that has the old one open, and rename it.`;
          throw new FileError(`cannot replace ${target} (${code}). ${remedy}`, { cause });
        }
        await setTimeout(RENAME_WAITS_MS[attempt]);
      }
    }
  } finally {
    process.off('exit', discard);
    endGuard?.();
    discard();
  }
}

async function fill(path: string, content: Content, earlier: Stats | undefined): Promise<void> {
  const file = await open(path, 'r+');
  try {
    await writeFile(file, content);
    // Only root may give a file away, and some disks have no owners or modes. Neither is worth the content.
    if (earlier) {
      await Promise.allSettled([file.chown(-1, earlier.gid), file.chown(earlier.uid, -1)]);
      await file.chmod(earlier.mode).catch(() => {});
    }
    await file.sync();
  } finally {
    await file.close();
  }
}
