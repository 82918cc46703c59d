import { withinExpansionLimit } from './expansion.js';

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
    const all = (async function* () {
      yield first;
      yield* rest;
    })();
    // No text starts with gzip's first byte, a control character.
    if (first[0] !== 0x1f) return yield* all;
    const { gunzip } = await import('./inflate.js');
    let packed = 0;
    const unpacked = gunzip(all, file, (bytes) => {
      packed += bytes;
    });
    yield* withinExpansionLimit(unpacked, () => packed, file);
  } finally {
    await rest.return();
  }
}
