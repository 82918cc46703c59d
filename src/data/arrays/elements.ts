/** A way to store one number, named as NumPy does: the kind, then the size in bytes. */
export type ElementType = keyof typeof NATIVE_ARRAYS;

const NATIVE_ARRAYS = {
  b1: Uint8Array,
  u1: Uint8Array,
  i1: Int8Array,
  u2: Uint16Array,
  i2: Int16Array,
  u4: Uint32Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
  // JavaScript has no array of numbers for these, so they are put together from their bits.
  f2: Uint16Array,
  i8: Uint32Array,
  u8: Uint32Array,
};

export function isElementType(name: string): name is ElementType {
  return Object.hasOwn(NATIVE_ARRAYS, name);
}

export function elementSize(type: ElementType): number {
  return Number(type[1]);
}

/** The numbers in `bytes`: a view of them where the layout allows, or else a copy. */
export function decodeElements(bytes: Uint8Array, type: ElementType, bigEndian: boolean): ArrayLike<number> {
  const size = elementSize(type);
  const little = bigEndian && size > 1 ? swapBytes(bytes, size) : bytes;
  const { buffer, byteOffset, length } = little.byteOffset % size === 0 ? little : new Uint8Array(little);
  const Stored = NATIVE_ARRAYS[type];
  const stored = new Stored(buffer as ArrayBuffer, byteOffset, length / Stored.BYTES_PER_ELEMENT);
  if (type === 'f2') return fromHalves(stored as Uint16Array);
  return type === 'i8' || type === 'u8' ? fromWordPairs(stored as Uint32Array, type === 'i8') : stored;
}

function fromWordPairs(words: Uint32Array, signed: boolean): Float64Array {
  const numbers = new Float64Array(words.length / 2);
  for (let at = 0; at < numbers.length; at++) {
    const high = words[2 * at + 1];
    numbers[at] = (signed ? high | 0 : high) * 2 ** 32 + words[2 * at];
  }
  return numbers;
}

function swapBytes(bytes: Uint8Array, size: number): Uint8Array {
  const swapped = new Uint8Array(bytes.length);
  // Sizes are powers of two, so flipping the low bits of a position mirrors it within its element.
  for (let at = 0; at < bytes.length; at++) swapped[at] = bytes[at ^ (size - 1)];
  return swapped;
}

/** The value of every half float, by its bits. */
let halves: Float32Array | undefined;

function fromHalves(bits: Uint16Array): Float32Array {
  halves ??= new Float32Array(2 ** 16).map((_, pattern) => halfValue(pattern));
  const table = halves;
  const numbers = new Float32Array(bits.length);
  for (let at = 0; at < bits.length; at++) numbers[at] = table[bits[at]];
  return numbers;
}

function halfValue(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction === 0 ? sign * Infinity : Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (fraction + 1024) * 2 ** (exponent - 25));
}
