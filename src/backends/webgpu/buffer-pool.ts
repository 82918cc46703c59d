import { DeviceError } from '../../core/errors.js';
import { rowsOf } from '../../graph/interpreter.js';
import type { Tensor } from '../../graph/tensor.js';
import { type Device, USAGE } from './device.js';
import { USE_LESS_MEMORY } from './error-scope.js';

/** Floats and integers alike have 4 bytes on the device. */
export const WORD = 4;
/** Tensors start on cache lines. */
const ALIGNMENT = 32;

export interface Place {
  readonly buffer: GPUBuffer;
  /** In words. */
  readonly start: number;
}

/** Tensors packed into as few buffers as the device allows, since a shader can bind only a handful. */
export class BufferPool {
  readonly buffers: readonly GPUBuffer[];
  readonly places: ReadonlyMap<Tensor, Place>;
  readonly #handle: GPUDevice;

  /** A tensor that is a constant gets its values. `capacity` is the most rows that a batch will have. */
  constructor({ handle, bufferBytes }: Device, tensors: readonly Tensor[], capacity: number) {
    const sizes: number[] = [];
    const spots = tensors.map((tensor) => {
      const rows = rowsOf(tensor, capacity);
      const bytes = Math.ceil((rows * tensor.columns) / ALIGNMENT) * ALIGNMENT * WORD;
      if (bytes > bufferBytes) throw tooLarge(`A ${rows} x ${tensor.columns} matrix`, bytes, bufferBytes);
      let buffer = sizes.findIndex((size) => size + bytes <= bufferBytes);
      if (buffer < 0) buffer = sizes.push(0) - 1;
      sizes[buffer] += bytes;
      return { tensor, buffer, start: (sizes[buffer] - bytes) / WORD };
    });
    const usage = USAGE.storage | USAGE.copySource | USAGE.copyTarget;
    this.#handle = handle;
    this.buffers = sizes.map((size) => handle.createBuffer({ size, usage }));
    this.places = new Map(
      spots.map(({ tensor, buffer, start }) => [tensor, { buffer: this.buffers[buffer], start }]),
    );
    for (const tensor of tensors) {
      if (tensor.node.op === 'constant') this.write(tensor, new Float32Array(tensor.node.values));
    }
  }

  write(tensor: Tensor, values: Float32Array): void {
    const { buffer, start } = this.places.get(tensor) as Place;
    writeBuffer(this.#handle, buffer, start * WORD, values);
  }

  destroy(): void {
    for (const buffer of this.buffers) buffer.destroy();
  }
}

export function tooLarge(what: string, bytes: number, limit: number): DeviceError {
  const [needed, allowed] = [bytes, limit].map((size) => Number((size / 2 ** 20).toPrecision(4)));
  return new DeviceError(
    `${what} needs ${needed} MiB, but this GPU allows ${allowed} MiB. ${USE_LESS_MEMORY}`,
  );
}

/** Browsers stage each write in shared memory, so a large one goes in pieces. */
const UPLOAD_BYTES = 2 ** 25;

/** Writes whole words: the last one is filled up with zeros. */
export function writeBuffer(
  handle: GPUDevice,
  target: GPUBuffer,
  offset: number,
  values: ArrayBufferView,
): void {
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const whole = bytes.length - (bytes.length % WORD);
  for (let at = 0; at < whole; at += UPLOAD_BYTES) {
    handle.queue.writeBuffer(target, offset + at, bytes, at, Math.min(UPLOAD_BYTES, whole - at));
  }
  if (whole === bytes.length) return;
  const last = new Uint8Array(WORD);
  last.set(bytes.subarray(whole));
  handle.queue.writeBuffer(target, offset + whole, last);
}
