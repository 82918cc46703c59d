import { DataError } from '../core/errors.js';

/** Bytes that arrive in pieces, such as a file being read or `[bytes]`. */
export interface ByteSource {
  /** The file that errors name. */
  readonly name: string;
  readonly chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** The most bytes that there can be, where known: a header that claims more is refused unread. */
  readonly maxSize?: number;
}

/** Deflate, as in gzip and zip, never packs more bytes than this into one. */
export const MAX_DEFLATE_RATIO = 1032;

export function fromBytes(bytes: Uint8Array, name: string): ByteSource {
  return { name, chunks: [bytes], maxSize: bytes.length };
}

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

export function damagedGzip(file: string | undefined, cause: unknown): DataError {
  return new DataError('the gzip data is cut short or damaged; get the file again.', { file }, { cause });
}

export function concatenated(chunks: readonly Uint8Array[]): Uint8Array {
  if (chunks.length === 1) return chunks[0];
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Takes exact numbers of bytes from a source, copying only what spans two chunks. */
export class ByteReader {
  readonly name: string;
  readonly #chunks: AsyncGenerator<Uint8Array>;
  #pending: Uint8Array = new Uint8Array(0);
  #mostLeft: number;

  constructor({ name, chunks, maxSize = Infinity }: ByteSource) {
    this.name = name;
    this.#mostLeft = maxSize;
    this.#chunks = (async function* () {
      yield* chunks;
    })();
  }

  /** Refuses at once if fewer than `count` bytes can be left. */
  expect(count: number): void {
    if (count > this.#mostLeft) throw this.#cutShort();
  }

  async read(count: number): Promise<Uint8Array> {
    this.expect(count);
    this.#mostLeft -= count;
    if (await this.#fill()) {
      if (this.#pending.length >= count) return this.#take(count);
    }
    const bytes = new Uint8Array(count);
    for (let at = 0; at < count; ) {
      if (!(await this.#fill())) throw this.#cutShort();
      const piece = this.#take(count - at);
      bytes.set(piece, at);
      at += piece.length;
    }
    return bytes;
  }

  /** Refuses bytes that nothing accounts for. Reading to the end also lets gzip check its checksum. */
  async expectEnd(): Promise<void> {
    if (await this.#fill()) {
      throw this.error('the file holds more data than its header says, so it is damaged; get it again.');
    }
  }

  error(problem: string): DataError {
    return new DataError(problem, { file: this.name });
  }

  async #fill(): Promise<boolean> {
    while (this.#pending.length === 0) {
      const { done, value } = await this.#chunks.next();
      if (done) return false;
      this.#pending = value;
    }
    return true;
  }

  #take(most: number): Uint8Array {
    const piece = this.#pending.subarray(0, most);
    this.#pending = this.#pending.subarray(piece.length);
    return piece;
  }

  #cutShort(): DataError {
    return this.error(
      'the file holds less data than its header says: it is cut short or damaged; get it again.',
    );
  }
}
