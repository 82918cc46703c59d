import { streamKey } from '../../graph/interpreter.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import { uniformEvaluator } from '../../plan/uniforms.js';
import type { Batch } from '../backend.js';
import type { Feed, Parcel } from './parcels.js';

/**
 * The words that change from step to step: the plan's uniforms, the batch's row count, the keys of random
 * streams, and where each parcel starts. Shaders claim the last two kinds as they are generated.
 */
export class Slots {
  readonly rows: number;
  readonly #uniforms: readonly Tensor[];
  readonly #evaluate: ReturnType<typeof uniformEvaluator>;
  readonly #streams = new Map<number, number>();
  readonly #parcels = new Map<string, { readonly parcel: Parcel; readonly slot: number }>();

  constructor(uniforms: ReadonlySet<Tensor>) {
    this.#uniforms = [...uniforms];
    this.#evaluate = uniformEvaluator(this.#uniforms);
    this.rows = uniforms.size;
  }

  get count(): number {
    return this.rows + 1 + this.#streams.size + this.#parcels.size;
  }

  ofUniform(value: Tensor): number {
    return this.#uniforms.indexOf(value);
  }

  ofStream(stream: number): number {
    const slot = this.#streams.get(stream) ?? this.count;
    this.#streams.set(stream, slot);
    return slot;
  }

  /** Parcels with the same label are sent once. */
  ofParcel(label: string, parcel: Parcel): number {
    const slot = this.#parcels.get(label)?.slot ?? this.count;
    this.#parcels.set(label, { parcel, slot });
    return slot;
  }

  /** The words that a batch's parcels take up. */
  feedSize(batch: Batch): number {
    let size = 0;
    for (const { parcel } of this.#parcels.values()) size += parcel.size(batch);
    return size;
  }

  /** Fills one step's `slots`, and packs its parcels into `feed` from `start` on. */
  fill(batch: Batch, clock: Clock, slots: Feed, feed: Feed, start: number): void {
    this.#evaluate(batch.rows, clock, slots.floats);
    slots.words[this.rows] = batch.rows;
    for (const [stream, slot] of this.#streams) slots.words[slot] = streamKey(clock, stream);
    let next = start;
    for (const { parcel, slot } of this.#parcels.values()) {
      slots.words[slot] = next;
      parcel.pack(batch, feed, next);
      next += parcel.size(batch);
    }
  }
}
