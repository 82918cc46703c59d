/** The multipliers of MurmurHash3's finaliser, which kernels apply to their counters too. */
export const MIX_MULTIPLIERS = [0x85ebca6b, 0xc2b2ae35] as const;
export const MIX_SHIFTS = [16, 13, 16] as const;
/** 2^32 over the golden ratio: spreads consecutive counters over the whole range. */
export const COUNTER_STRIDE = 0x9e3779b9;

/** The 32 random bits at `counter` in the stream `key`. The result also serves as a further key. */
export function randomBits(key: number, counter: number): number {
  let bits = Math.imul(counter + 1, COUNTER_STRIDE) ^ key;
  bits = Math.imul(bits ^ (bits >>> MIX_SHIFTS[0]), MIX_MULTIPLIERS[0]);
  bits = Math.imul(bits ^ (bits >>> MIX_SHIFTS[1]), MIX_MULTIPLIERS[1]);
  return (bits ^ (bits >>> MIX_SHIFTS[2])) >>> 0;
}

/** A float32 strictly between 0 and 1, the same on every backend. */
export function randomUnit(key: number, counter: number): number {
  return ((randomBits(key, counter) >>> 9) + 0.5) * 2 ** -23;
}

/** 32 bits that depend on every code unit of `text`, and on `key`. */
export function hashText(text: string, key = 0): number {
  let hash = key;
  for (let at = 0; at < text.length; at++) hash = randomBits(hash, text.charCodeAt(at));
  return hash;
}

/** A seeded stream. Streams of one seed with different purposes are independent. */
export class Random {
  readonly #key: number;
  #counter = 0;

  constructor(seed: number, purpose = '') {
    this.#key = hashText(purpose, randomBits(Math.floor(seed / 2 ** 32), seed | 0));
  }

  /** Uniform between 0 and 1. */
  uniform(): number {
    return randomUnit(this.#key, this.#counter++);
  }

  /** Standard normal, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** A whole number from 0 up to, but without, `limit`. */
  below(limit: number): number {
    return Math.floor(randomBits(this.#key, this.#counter++) * 2 ** -32 * limit);
  }

  /** Shuffles in place, by Fisher and Yates's method. */
  shuffle(items: Uint32Array): Uint32Array {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      const item = items[last];
      items[last] = items[other];
      items[other] = item;
    }
    return items;
  }
}
