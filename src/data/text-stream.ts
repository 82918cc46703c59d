import { DataError, LimitError, UsageError } from '../core/errors.js';
import { quote } from './cells.js';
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
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    throw new UsageError(`encoding cannot be ${quote(encoding)}; try utf-8, utf-16le or windows-1252.`, {
      cause,
    });
  }
  const decode = (block?: Uint8Array): string => {
    try {
      return decoder.decode(block, { stream: block !== undefined });
    } catch (cause) {
      const remedy = 'save it as UTF-8, or set encoding to its own, such as windows-1252 or utf-16le';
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

async function* gunzipped(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file: string | undefined,
): AsyncGenerator<Uint8Array> {
  const rest = (async function* () {
    for await (const chunk of chunks) if (chunk.length > 0) yield chunk;
  })();
  try {
    const { value: first } = await rest.next();
    if (first === undefined) return;
    // No text starts with gzip's first byte, a control character.
    if (first[0] !== 0x1f) {
      yield first;
      yield* rest;
      return;
    }
    const compressed = new ReadableStream({
      start: (controller) => controller.enqueue(first),
      pull: async (controller) => {
        const { value } = await rest.next();
        if (value) controller.enqueue(value);
        else controller.close();
      },
    });
    const reader = compressed.pipeThrough(new DecompressionStream('gzip')).getReader();
    const refuse = (cause: unknown): never => {
      throw new DataError('this gzip file is damaged or cut short; fetch it again.', { file }, { cause });
    };
    for (let read = await reader.read().catch(refuse); !read.done; read = await reader.read().catch(refuse)) {
      yield read.value;
    }
  } finally {
    await rest.return();
  }
}
