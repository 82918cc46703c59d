import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const IMAGE_NAME = /\.(png|jpe?g)$/i;
/** What desktops and archivers leave behind, beside the names that start with a dot. */
const LITTER = /^(\.|__MACOSX$|Thumbs\.db$|desktop\.ini$)/i;

export function isImage(names: readonly string[]): boolean {
  return IMAGE_NAME.test(names.at(-1) as string);
}

/** Spark and Arrow start a name with an underscore to hide it, as in `_temporary`. */
export function isParquetPart(names: readonly string[]): boolean {
  return /\.(parquet|parq|pq)$/i.test(names.at(-1) as string) && !names.some((name) => /^_[^=]*$/.test(name));
}

/**
 * The files in `folder` and up to `depth` levels of folders below it, each as the names that lead to it.
 * Names are ordered by their UTF-16 code units, which no locale changes. Links are followed, but not in circles.
 */
export function listFiles(folder: string, depth = Infinity, above: readonly string[] = []): string[][] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !LITTER.test(name));
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      const found = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
      if (!found?.isDirectory()) return [[entry.name]];
      return depth > 0
        ? listFiles(path, depth - 1, [...above, real]).map((names) => [entry.name, ...names])
        : [];
    });
}
