import { damagedGzip } from './byte-reader.js';

/** The chunks as they are, or gunzipped if they start as gzip does. */
export async function* gunzipped(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file: string | undefined,
): AsyncGenerator<Uint8Array> {
  const rest = (async function* () {
    for await (const chunk of chunks) if (chunk.length > 0) yield chunk;
  })();
  try {
    const { value: first } = await rest.next();
    if (first === undefined) return;
    // No text or matrix starts with gzip's first byte, a control character.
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
      throw damagedGzip(file, cause);
    };
    for (let read = await reader.read().catch(refuse); !read.done; read = await reader.read().catch(refuse)) {
      yield read.value;
    }
  } finally {
    await rest.return();
  }
}
