import { DataError, LimitError, UsageError } from '../core/errors.js';
import { quote } from './cells.js';
import { gunzipped } from './gunzip.js';
import { type ReadOptions, TABLE_LIMITS } from './table.js';

/** A file's bytes, whole or as a stream; gzipped or not. */
export type Bytes = Uint8Array | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Small blocks let the strings cut from them die young, which is cheap. */
const BLOCK = 2 ** 16;

/** The text of `bytes` in blocks, with no byte-order mark. */
export async function* textBlocks(
  bytes: Bytes,
  { source, encoding = 'utf-8' }: ReadOptions,
): AsyncGenerator<string> {
  if (typeof bytes !== 'object' || !(Symbol.iterator in bytes || Symbol.asyncIterator in bytes)) {
    throw new UsageError(
      'A reader takes bytes, such as new TextEncoder().encode(text) or file.stream(). For a path, use readDataset from steepest/node.',
    );
  }
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    throw new UsageError(`\`encoding\` cannot be ${quote(encoding)}; try utf-8, utf-16le or windows-1252.`, {
      cause,
    });
  }
  const decode = (block?: Uint8Array): string => {
    try {
      return decoder.decode(block, { stream: block !== undefined });
    } catch (cause) {
      const remedy = 'save it as UTF-8, or set `encoding` to its own, such as windows-1252 or utf-16le';
      throw new DataError(
        `this is not ${decoder.encoding.toUpperCase()} text; ${remedy}.`,
        { file: source },
        { cause },
      );
    }
  };
  for await (const chunk of gunzipped(bytes instanceof Uint8Array ? [bytes] : bytes, source)) {
    for (let at = 0; at < chunk.length; at += BLOCK) yield decode(chunk.subarray(at, at + BLOCK));
  }
  yield decode();
}

export function rowTooLong(file: string | undefined, line: number): LimitError {
  const problem = `this row is over ${TABLE_LIMITS.rowLength} characters long; look for an unclosed quote or bracket.`;
  return new LimitError(problem, { file, line });
}
