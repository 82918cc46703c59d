// Deflate, as in gzip, zip and PNG. `DecompressionStream` will not do: it refuses gzip files of several members.

import { Inflate } from 'pako';
import { damagedGzip } from './byte-reader.js';

/** Input is taken in slices, each of which can give a thousand times its size at once. */
const SLICE_BYTES = 2 ** 13;
const GZIP = { windowBits: 16 + 15 };

/** Inflates a stream that arrives in pieces. Damage is a plain `Error`, for the caller to word. */
class Inflater {
  readonly #stream: Inflate;
  readonly #output: Uint8Array[] = [];

  constructor(options: ConstructorParameters<typeof Inflate>[0]) {
    this.#stream = new Inflate(options);
    this.#stream.onData = (chunk) => this.#output.push(chunk);
  }

  get ended(): boolean {
    return this.#stream.ended;
  }

  push(bytes: Uint8Array, final = false): Uint8Array[] {
    if (!this.#stream.push(bytes, final)) throw new Error(this.#stream.msg);
    return this.#output.splice(0);
  }
}

function* slicesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) yield bytes.subarray(at, at + SLICE_BYTES);
}

/** Inflates one stream, no further than the caller reads. */
export function* inflate(chunks: Iterable<Uint8Array>, format: 'raw' | 'zlib'): Generator<Uint8Array> {
  const inflater = new Inflater({ raw: format === 'raw', chunkSize: 2 ** 14 });
  for (const chunk of chunks) for (const slice of slicesOf(chunk)) yield* inflater.push(slice);
  yield* inflater.push(new Uint8Array(0), true);
}

/** Undoes gzip, and tells `onRead` of the compressed bytes as it uses them. */
export async function* gunzip(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file: string | undefined,
  onRead?: (bytes: number) => void,
): AsyncGenerator<Uint8Array> {
  let inflater = new Inflater(GZIP);
  const push = (bytes: Uint8Array, final: boolean): Uint8Array[] => {
    // A member may end just where a slice does. Zeros after the last one are padding.
    if (inflater.ended && bytes[0]) inflater = new Inflater(GZIP);
    onRead?.(bytes.length);
    try {
      return inflater.push(bytes, final);
    } catch (cause) {
      throw damagedGzip(file, cause);
    }
  };
  for await (const chunk of chunks) for (const slice of slicesOf(chunk)) yield* push(slice, false);
  yield* push(new Uint8Array(0), true);
}
