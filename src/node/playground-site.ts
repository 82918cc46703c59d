// What the playground consists of: the built page, and the named data sets.

import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { UsageError } from '../core/errors.js';
import { explain } from './file-error.js';
import { type DownloadOptions, fetchSetFile, type NamedSet } from './named-sets.js';

const PAGE = new URL('../playground/', import.meta.url);

/** Every file by its path, with a way to get its content. */
export type Site = ReadonlyMap<string, () => Promise<Uint8Array | string>>;

/** The first two give the page threads. The policy keeps it, and its workers, from contacting anyone else. */
export const HEADERS = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy':
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; base-uri 'none'; form-action 'none'",
  'x-content-type-options': 'nosniff',
};

/** The page with `sets`, which are downloaded only when asked for. `packed` gzips them, for a slower link than loopback. */
export async function playgroundSite(
  sets: readonly NamedSet[],
  options: DownloadOptions & { readonly packed?: boolean },
): Promise<Site> {
  const site = new Map<string, () => Promise<Uint8Array | string>>();
  const index: Record<string, string[]> = {};
  for (const set of sets) {
    index[set.name] = [];
    for (const file of Object.keys(set.sha256)) {
      const path = `data/${set.name}/${file}${options.packed ? '.gz' : ''}`;
      index[set.name].push(path);
      site.set(path, async () => {
        const bytes = await buffer(Readable.from((await fetchSetFile(set, file, options)).chunks));
        return options.packed ? promisify(gzip)(bytes) : bytes;
      });
    }
  }
  site.set('sets.json', async () => JSON.stringify(index));
  for (const name of await readdir(PAGE)) site.set(name, () => readFile(new URL(name, PAGE)));
  return site;
}

/** Writes the site into a new or empty folder, with the headers in the form that static hosts read. */
export async function writeSite(site: Site, folder: string): Promise<void> {
  if ((await readdir(folder).catch(() => [])).length > 0)
    throw new UsageError(`${folder} is not empty; name a new folder, so that nothing is overwritten.`);
  const headers = Object.entries(HEADERS).map(([name, value]) => `  ${name}: ${value}\n`);
  const files = new Map<string, Uint8Array | string>([['_headers', `/*\n${headers.join('')}`]]);
  // All is gathered first, so that a failed download leaves no half of a site.
  for (const [path, read] of site) files.set(path, await read());
  try {
    for (const [path, content] of files) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
  } catch (cause) {
    throw explain(cause, `cannot write to ${folder}`);
  }
}
