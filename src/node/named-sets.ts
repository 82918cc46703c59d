import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { withoutCredentials } from '../core/credentials.js';
import { UsageError } from '../core/errors.js';
import { type ByteSource, fromBytes } from '../data/byte-reader.js';
import { download } from './download.js';
import { FileError } from './file-error.js';
import { writeAtomically } from './write.js';

/** No file of a named set is larger, packed or not. */
const MAX_FILE_BYTES = 2 ** 26;

export interface DownloadOptions {
  /** An address to download from in place of the publishers'. By default `STEEPEST_MIRROR`. */
  readonly mirror?: string;
  /** The folder that keeps downloads. By default `STEEPEST_CACHE`, or `steepest` in the user's cache folder. */
  readonly cache?: string;
  readonly onNote?: (note: string) => void;
}

export interface NamedSet {
  readonly name: string;
  readonly addresses: readonly string[];
  /** Of each file's uncompressed content, since mirrors compress the same bytes differently. */
  readonly sha256: Readonly<Record<string, string>>;
}

export const NAMED_SETS: readonly NamedSet[] = [
  {
    name: 'mnist',
    addresses: [
      'https://ossci-datasets.s3.amazonaws.com/mnist',
      'https://storage.googleapis.com/cvdf-datasets/mnist',
    ],
    sha256: {
      'train-images-idx3-ubyte': 'ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db',
      'train-labels-idx1-ubyte': '65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5',
      't10k-images-idx3-ubyte': '0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7',
      't10k-labels-idx1-ubyte': 'ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2',
    },
  },
  {
    name: 'fashion-mnist',
    addresses: ['http://fashion-mnist.s3-website.eu-central-1.amazonaws.com'],
    sha256: {
      'train-images-idx3-ubyte': 'c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888',
      'train-labels-idx1-ubyte': 'bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9',
      't10k-images-idx3-ubyte': '5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b',
      't10k-labels-idx1-ubyte': '0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34',
    },
  },
];

/** One file of a set, checked: from the cache, or else downloaded into it. It is kept uncompressed, to load fast. */
export async function fetchSetFile(
  set: NamedSet,
  file: string,
  options: DownloadOptions,
): Promise<ByteSource> {
  const folder = join(options.cache ?? defaultCache(), set.name);
  const path = join(folder, file);
  const cached = await readFile(path).catch(() => undefined);
  if (cached && sha256(cached) === set.sha256[file]) return fromBytes(cached, set.name);

  options.onNote?.(`Downloading ${file} into ${folder}${cached ? ', where it is damaged' : ''}.`);
  const bytes = await downloadChecked(set, file, options);
  try {
    await mkdir(folder, { recursive: true });
    await writeAtomically(path, bytes);
  } catch {
    options.onNote?.(
      `${folder} cannot be written, so nothing is kept; set STEEPEST_CACHE to another folder.`,
    );
  }
  return fromBytes(bytes, set.name);
}

function defaultCache(): string {
  const { STEEPEST_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return STEEPEST_CACHE || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'steepest');
}

async function downloadChecked(set: NamedSet, file: string, options: DownloadOptions): Promise<Uint8Array> {
  const { mirror = process.env.STEEPEST_MIRROR, onNote } = options;
  // The mirror is not quoted, since a password cannot be found in an address that does not parse.
  if (mirror && !(/^https?:\/\//i.test(mirror) && URL.canParse(mirror))) {
    throw new UsageError(
      '`mirror` must start with http:// or https://, with any sign in a password percent-encoded. To read a folder, give it as the data.',
    );
  }
  // The sets share their file names, so a mirror of several keeps a folder for each.
  const root = mirror?.trim().replace(/\/+$/, '');
  const failures: string[] = [];
  for (const address of root ? [`${root}/${set.name}`, root] : set.addresses) {
    const url = new URL(`${address}/${file}.gz`);
    const shown = withoutCredentials(url.href);
    try {
      const bytes = await download(url, MAX_FILE_BYTES, (reason) =>
        onNote?.(`${shown}: ${reason}; trying again.`),
      );
      if (sha256(bytes) === set.sha256[file]) return bytes;
      failures.push(`${shown}: its SHA-256 is wrong, so it is another file or a damaged one`);
    } catch (error) {
      failures.push(`${shown}: ${(error as Error).message}`);
    }
  }
  const remedies = [
    'Check the connection, set `mirror` or STEEPEST_MIRROR, or give a folder that holds the files. The set "digits" needs no download.',
    'Behind a proxy, set HTTP_PROXY, HTTPS_PROXY and NODE_USE_ENV_PROXY=1, without which Node ignores them; that needs Node 22.21 or 24.',
  ];
  throw new FileError(
    [`cannot download ${set.name}.`, ...failures.map((line) => `  ${line}`), ...remedies].join('\n'),
  );
}

function sha256(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
