// The limit on how far compressed data may grow, which keeps a small file from taking all the memory.

import { LimitError } from '../core/errors.js';

/** Any file may unpack to this many bytes. */
const FREE_BYTES = 2 ** 25;
/** Real tables pack 3 to 50 times over, and one row repeated without end 250 to 1,000 times. */
const MOST_RATIO = 200;

export function expandsTooFar(unpacked: number, packed: number): boolean {
  return unpacked > Math.max(FREE_BYTES, MOST_RATIO * packed);
}

export function expansionError(file: string | undefined, remedy: string): LimitError {
  const problem = `this unpacks to over ${MOST_RATIO} times its size, as real data hardly does; if it is sound, ${remedy}.`;
  return new LimitError(problem, { file });
}

/** The chunks that `packedSoFar()` compressed bytes have given, as long as they keep to the limit. */
export async function* withinExpansionLimit(
  chunks: AsyncIterable<Uint8Array>,
  packedSoFar: () => number,
  file: string | undefined,
): AsyncGenerator<Uint8Array> {
  const held: Uint8Array[] = [];
  let unpacked = 0;
  for await (const chunk of chunks) {
    unpacked += chunk.length;
    if (expandsTooFar(unpacked, packedSoFar())) throw expansionError(file, 'unpack it first');
    held.push(chunk);
    // Chunks that may yet be refused are held back, so that no time goes on parsing them.
    if (unpacked <= MOST_RATIO * packedSoFar()) yield* held.splice(0);
  }
  yield* held;
}
