import { getBOMEncoding } from '@exodus/bytes/encoding-browser.js';
import { DataError, LimitError, UsageError } from '../core/errors.js';
import { concatenated } from './byte-reader.js';
import { quote } from './cells/cells.js';
import { gunzipped } from './gunzip.js';
import { type ReadOptions, TABLE_LIMITS } from './table.js';

/** A file's bytes, whole or as a stream; gzipped or not. */
export type Bytes = Uint8Array | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Small blocks let the strings cut from them die young, which is cheap. */
const BLOCK = 2 ** 16;
const LONGEST_MARK = 3;

/** The text of `bytes` in blocks, with no byte-order mark. */
export async function* textBlocks(bytes: Bytes, options: ReadOptions): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const { block, encoding } of encodedBlocks(bytes, options)) {
    decoder ??= new TextDecoder(encoding, { fatal: true });
    yield decode(decoder, options.source, block, true);
  }
  if (decoder) yield decode(decoder, options.source);
}

/** The same text in blocks of UTF-8. A file that claims to be UTF-8 is passed on as it is, for `decodeUtf8` to check. */
export async function* utf8Blocks(bytes: Bytes, options: ReadOptions): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  let decoder: TextDecoder | undefined;
  for await (const { block, encoding } of encodedBlocks(bytes, options)) {
    if (encoding !== 'utf-8') decoder ??= new TextDecoder(encoding, { fatal: true });
    yield decoder ? encoder.encode(decode(decoder, options.source, block, true)) : block;
  }
  if (decoder) yield encoder.encode(decode(decoder, options.source));
}

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function decodeUtf8(bytes: Uint8Array, file: string | undefined): string {
  return decode(UTF8, file, bytes);
}

function decode(decoder: TextDecoder, file: string | undefined, bytes?: Uint8Array, stream = false): string {
  try {
    return decoder.decode(bytes, { stream });
  } catch (cause) {
    const remedy = 'save it as UTF-8, or set `encoding` to its own, such as windows-1252 or utf-16le';
    throw new DataError(
      `this is not ${decoder.encoding.toUpperCase()} text; ${remedy}.`,
      { file },
      { cause },
    );
  }
}

/** The gunzipped bytes with their encoding. As on the web, a byte-order mark overrules the option. */
async function* encodedBlocks(
  bytes: Bytes,
  { source, encoding: label = 'utf-8' }: ReadOptions,
): AsyncGenerator<{ block: Uint8Array; encoding: string }> {
  if (typeof bytes !== 'object' || !(Symbol.iterator in bytes || Symbol.asyncIterator in bytes)) {
    throw new UsageError(
      'A reader takes bytes, such as new TextEncoder().encode(text) or file.stream(). For a path, use readDataset from steepest/node.',
    );
  }
  let encoding: string;
  try {
    ({ encoding } = new TextDecoder(label));
  } catch (cause) {
    throw new UsageError(`\`encoding\` cannot be ${quote(label)}; try utf-8, utf-16le or windows-1252.`, {
      cause,
    });
  }
  let start: Uint8Array | undefined = new Uint8Array(0);
  for await (let chunk of gunzipped(bytes instanceof Uint8Array ? [bytes] : bytes, source)) {
    if (start) {
      start = start.length > 0 ? concatenated([start, chunk]) : chunk;
      if (start.length < LONGEST_MARK) continue;
      encoding = getBOMEncoding(start) ?? encoding;
      [chunk, start] = [start, undefined];
    }
    for (let at = 0; at < chunk.length; at += BLOCK)
      yield { block: chunk.subarray(at, at + BLOCK), encoding };
  }
  if (start) yield { block: start, encoding };
}

export function rowTooLong(file: string | undefined, line: number): LimitError {
  const problem = `this row is over ${TABLE_LIMITS.rowLength} characters long; look for an unclosed quote or bracket.`;
  return new LimitError(problem, { file, line });
}
