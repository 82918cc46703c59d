import { isSparse } from '../../core/matrix.js';
import type { Tensor } from '../../graph/tensor.js';
import { type InputMatrices, nameOf } from '../backend.js';
import { upload, WORD } from './banks.js';
import { type Device, USAGE } from './device.js';

export interface Residents {
  readonly buffer: GPUBuffer;
  /** In words. */
  readonly starts: ReadonlyMap<Tensor, number>;
}

/** Copies to the device the dense inputs that fit in one buffer. The others travel with the steps that use them. */
export function moveIn(
  { handle, bufferBytes }: Device,
  inputs: readonly Tensor[],
  data: InputMatrices,
): Residents {
  const starts = new Map<Tensor, number>();
  let words = 0;
  for (const input of inputs) {
    const matrix = data[nameOf(input)];
    const size = Math.ceil(matrix.values.byteLength / WORD);
    if (isSparse(matrix) || (words + size) * WORD > bufferBytes) continue;
    starts.set(input, words);
    words += size;
  }
  const buffer = handle.createBuffer({
    size: Math.max(words, 1) * WORD,
    usage: USAGE.storage | USAGE.copyTarget,
  });
  for (const [input, start] of starts) upload(handle, buffer, start * WORD, data[nameOf(input)].values);
  return { buffer, starts };
}
