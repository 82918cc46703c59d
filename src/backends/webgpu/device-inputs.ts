import { isSparse } from '../../core/matrix.js';
import type { Tensor } from '../../graph/tensor.js';
import { type InputMatrices, nameOf } from '../backend.js';
import { WORD, writeBuffer } from './buffer-pool.js';
import { type Device, USAGE } from './device.js';

export interface DeviceInputs {
  readonly buffer: GPUBuffer;
  /** In words. */
  readonly starts: ReadonlyMap<Tensor, number>;
}

/** Copies to the device the dense inputs that fit in one buffer. The others travel with the steps that use them. */
export function uploadInputs(
  { handle, bufferBytes }: Device,
  inputs: readonly Tensor[],
  data: InputMatrices,
): DeviceInputs {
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
  for (const [input, start] of starts) writeBuffer(handle, buffer, start * WORD, data[nameOf(input)].values);
  return { buffer, starts };
}
