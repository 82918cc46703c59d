import { type Place, WORD } from './buffer-pool.js';
import { MAP_READ, USAGE } from './device.js';
import type { ErrorScope } from './error-scope.js';

export interface Download extends Place {
  readonly target: Float32Array;
}

/** Reads values back, through buffers that it keeps: memory that the host can map is slow to allocate. */
export class Downloads {
  readonly #handle: GPUDevice;
  readonly #errorScope: ErrorScope;
  readonly #copies: GPUBuffer[] = [];

  constructor(handle: GPUDevice, errorScope: ErrorScope) {
    this.#handle = handle;
    this.#errorScope = errorScope;
  }

  /** Fills every target once the submitted work is done, or, if the device fails, none. One call at a time. */
  async fill(items: readonly Download[]): Promise<void> {
    const errorScope = this.#errorScope;
    const copies = errorScope.capture(() => {
      const encoder = this.#handle.createCommandEncoder();
      const made = [...new Set(items.map(({ buffer }) => buffer))].map((source, at) => {
        const wanted = items.filter(({ buffer }) => buffer === source);
        const first = Math.min(...wanted.map(({ start }) => start));
        const size = (Math.max(...wanted.map(({ start, target }) => start + target.length)) - first) * WORD;
        const copy = this.#copyFor(at, size);
        encoder.copyBufferToBuffer(source, first * WORD, copy, 0, size);
        return { copy, first, wanted };
      });
      this.#handle.queue.submit([encoder.finish()]);
      return made;
    });
    await errorScope.waitFor(
      errorScope.capture(() => Promise.all(copies.map(({ copy }) => copy.mapAsync(MAP_READ)))),
    );
    for (const { copy, first, wanted } of copies) {
      const values = new Float32Array(copy.getMappedRange());
      for (const { start, target } of wanted)
        target.set(values.subarray(start - first).subarray(0, target.length));
      copy.unmap();
    }
  }

  /** Later calls of `fill` still work. */
  release(): void {
    for (const copy of this.#copies.splice(0)) copy.destroy();
  }

  #copyFor(at: number, size: number): GPUBuffer {
    if (this.#copies[at]?.size !== size) {
      this.#copies[at]?.destroy();
      this.#copies[at] = this.#handle.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTarget });
    }
    return this.#copies[at];
  }
}
