import { type FileHandle, open } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { UsageError } from '../core/errors.js';
import { type ByteSource, damagedGzip, isGzip, MAX_DEFLATE_RATIO } from '../data/byte-reader.js';
import { withinExpansionLimit } from '../data/expansion.js';
import { explain } from './file-error.js';

export const STANDARD_INPUT = '-';
const CHUNK_BYTES = 2 ** 20;
/** These die young, where larger ones pile up until a full collection. */
const SPARING_CHUNK_BYTES = 2 ** 16;
const HEAD_BYTES = 4096;
const MOST_AT_ONCE = 2 ** 28;

/** A file or standard input, gunzipped if need be. Its chunks can be read once. */
export interface OpenFile extends ByteSource {
  readonly chunks: AsyncIterable<Uint8Array>;
  /** The first few thousand bytes or more, which `chunks` repeats. */
  readonly head: Uint8Array;
  /** For reading at any position, where the bytes lie uncompressed in an ordinary file. */
  readonly handle?: FileHandle;
  /** For gzip: how many compressed bytes have been used so far. */
  readonly packedSoFar?: () => number;
  close(): Promise<void>;
}

/**
 * With `atOnce`, a file of moderate size comes as one chunk. A reader can then keep that chunk in place of a
 * copy, and several files gunzip side by side on Node's thread pool. With `sparing`, it comes in small chunks.
 */
export async function openFile(path: string, { atOnce = false, sparing = false } = {}): Promise<OpenFile> {
  const name = path === STANDARD_INPUT ? 'standard input' : path;
  if (path === STANDARD_INPUT && process.stdin.isTTY) {
    throw new UsageError('"-" stands for standard input, but nothing is piped in.');
  }
  let handle: FileHandle | undefined;
  let stream: Readable | undefined;
  const close = async (): Promise<void> => {
    stream?.destroy();
    await handle?.close();
  };
  const chunkSize = (whole = Infinity): number =>
    atOnce && whole < MOST_AT_ONCE
      ? Math.max(whole, HEAD_BYTES)
      : sparing
        ? SPARING_CHUNK_BYTES
        : CHUNK_BYTES;
  try {
    handle = path === STANDARD_INPUT ? undefined : await open(path);
    const stats = await handle?.stat();
    const size = stats?.isFile() ? stats.size : undefined;
    stream = handle?.createReadStream({ highWaterMark: chunkSize(size), autoClose: false }) ?? process.stdin;
    const raw = await peek(stream, name);
    if (!isGzip(raw.head)) return { ...raw, name, maxSize: size, handle: size ? handle : undefined, close };

    const maxSize = size && size * MAX_DEFLATE_RATIO;
    // A gzip file ends with the size of its content.
    const claimed = raw.head.length === size && size > 4 ? raw.head.readUInt32LE(size - 4) : undefined;
    const { createGunzip } = await import('node:zlib');
    const gunzip = createGunzip({ chunkSize: chunkSize(claimed) });
    // A failure of either stream surfaces where the chunks are read.
    const unzipped = pipeline(raw.chunks, gunzip, () => {});
    return { ...(await peek(unzipped, name)), name, maxSize, packedSoFar: () => gunzip.bytesWritten, close };
  } catch (error) {
    await close();
    throw explain(error, `cannot read ${name}`);
  }
}

/** Opens a file for as long as `use` takes. */
export async function withFile<T>(
  path: string,
  use: (file: OpenFile) => Promise<T>,
  options?: { atOnce?: boolean },
): Promise<T> {
  const file = await openFile(path, options);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** The file, kept to the limit on expansion. An array needs none, since its header gives its size. */
export function limited(file: OpenFile): OpenFile {
  const { chunks, packedSoFar, name } = file;
  return packedSoFar ? { ...file, chunks: withinExpansionLimit(chunks, packedSoFar, name) } : file;
}

export async function allBytes(file: OpenFile): Promise<Uint8Array> {
  const all: Uint8Array[] = [];
  for await (const chunk of limited(file).chunks) all.push(chunk);
  return all.length === 1 ? all[0] : Buffer.concat(all);
}

/** Splits `archive.npz:name` into the file and the one array meant. */
export function splitMember(source: string): [path: string, member?: string] {
  const match = /^(.*\.npz):([^\\/]+)$/i.exec(source);
  return match ? [match[1], match[2]] : [source];
}

async function peek(
  stream: Readable,
  name: string,
): Promise<{ head: Buffer; chunks: AsyncIterable<Buffer> }> {
  const rest = chunksOf(stream, name);
  let head: Buffer = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const { done, value } = await rest.next();
    if (done) break;
    head = head.length === 0 ? value : Buffer.concat([head, value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    yield* rest;
  }
  return { head, chunks: chunks() };
}

async function* chunksOf(stream: Readable, name: string): AsyncGenerator<Buffer> {
  try {
    yield* stream;
  } catch (cause) {
    if (!(cause as NodeJS.ErrnoException).code?.startsWith('Z_')) throw explain(cause, `cannot read ${name}`);
    throw damagedGzip(name, cause);
  }
}
