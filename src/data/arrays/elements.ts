import { viewOf } from '../byte-reader.js';

/** A way to store one number, named as NumPy does: the kind, then the size in bytes. */
export type ElementType = keyof typeof NATIVE_ARRAYS | 'f2' | 'i8' | 'u8';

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
};

/** The types that JavaScript has no array of numbers for. */
const GETTERS: Record<'f2' | 'i8' | 'u8', (view: DataView, at: number) => number> = {
  f2: (view, at) => fromHalf(view.getUint16(at, true)),
  i8: (view, at) => view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
  u8: (view, at) => view.getUint32(at + 4, true) * 2 ** 32 + view.getUint32(at, true),
};

export function isElementType(name: string): name is ElementType {
  return Object.hasOwn(NATIVE_ARRAYS, name) || Object.hasOwn(GETTERS, name);
}

export function elementSize(type: ElementType): number {
  return Number(type[1]);
}

/** The numbers in `bytes`: a view of them where the layout allows, or else a copy. */
export function decodeElements(bytes: Uint8Array, type: ElementType, bigEndian: boolean): ArrayLike<number> {
  const size = elementSize(type);
  const count = bytes.length / size;
  const little = bigEndian && size > 1 ? swapBytes(bytes, size) : bytes;
  if (type === 'f2' || type === 'i8' || type === 'u8') {
    const view = viewOf(little);
    const get = GETTERS[type];
    const numbers = new Float64Array(count);
    for (let at = 0; at < count; at++) numbers[at] = get(view, at * size);
    return numbers;
  }
  const aligned = little.byteOffset % size === 0 ? little : new Uint8Array(little);
  return new NATIVE_ARRAYS[type](aligned.buffer as ArrayBuffer, aligned.byteOffset, count);
}

function swapBytes(bytes: Uint8Array, size: number): Uint8Array {
  const swapped = new Uint8Array(bytes.length);
  // Sizes are powers of two, so flipping the low bits of a position mirrors it within its element.
  for (let at = 0; at < bytes.length; at++) swapped[at] = bytes[at ^ (size - 1)];
  return swapped;
}

/** What one unit of the fraction is worth, by a half float's top six bits: its sign and exponent. */
const HALF_UNITS = Float64Array.from({ length: 64 }, (_, top) => {
  return (top & 32 ? -1 : 1) * 2 ** (Math.max(top & 31, 1) - 25);
});

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction === 0 ? HALF_UNITS[bits >> 10] * Infinity : Number.NaN;
  return HALF_UNITS[bits >> 10] * (exponent === 0 ? fraction : fraction + 1024);
}
