import { streamKey } from '../../graph/interpreter.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { uniformEvaluator } from '../../plan/uniforms.js';
import type { Batch } from '../backend.js';
import type { HostBuffer, Upload } from './uploads.js';

/**
 * The words that change from step to step: the plan's uniforms, the batch's row count, the keys of random
 * streams, and where each upload starts. Shaders claim the last two kinds as they are generated.
 */
export class Slots {
  readonly rows: number;
  readonly #uniforms: readonly Tensor[];
  readonly #evaluate: ReturnType<typeof uniformEvaluator>;
  readonly #streams = new Map<number, number>();
  readonly #uploads = new Map<string, { readonly upload: Upload; readonly slot: number }>();

  constructor(uniforms: ReadonlySet<Tensor>) {
    this.#uniforms = [...uniforms];
    this.#evaluate = uniformEvaluator(this.#uniforms);
    this.rows = uniforms.size;
  }

  get count(): number {
    return this.rows + 1 + this.#streams.size + this.#uploads.size;
  }

  ofUniform(value: Tensor): number {
    return this.#uniforms.indexOf(value);
  }

  ofStream(stream: number): number {
    const slot = this.#streams.get(stream) ?? this.count;
    this.#streams.set(stream, slot);
    return slot;
  }

  /** Uploads with the same label are sent once. */
  ofUpload(label: string, upload: Upload): number {
    const slot = this.#uploads.get(label)?.slot ?? this.count;
    this.#uploads.set(label, { upload, slot });
    return slot;
  }

  /** The words that a batch's uploads take up. */
  uploadSize(batch: Batch): number {
    let size = 0;
    for (const { upload } of this.#uploads.values()) size += upload.size(batch);
    return size;
  }

  /** Fills one step's `slots`, and packs its uploads into `staging` from `start` on. */
  fill(batch: Batch, clock: Clock, slots: HostBuffer, staging: HostBuffer, start: number): void {
    this.#evaluate(batch.rows, clock, slots.floats);
    slots.words[this.rows] = batch.rows;
    for (const [stream, slot] of this.#streams) slots.words[slot] = streamKey(clock, stream);
    let next = start;
    for (const { upload, slot } of this.#uploads.values()) {
      slots.words[slot] = next;
      upload.pack(batch, staging, next);
      next += upload.size(batch);
    }
  }
}
