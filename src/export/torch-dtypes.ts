import { decodeElements } from '../data/arrays/elements.js';
import { type Dtypes, FLOAT32 } from '../model/file/safetensors.js';

/** The types that PyTorch keeps weights in. Both half types widen to float32 exactly. */
export const TORCH_DTYPES: Dtypes = {
  ...FLOAT32,
  F16: { size: 2, decode: (bytes) => Float32Array.from(decodeElements(bytes, 'f2', false)) },
  BF16: { size: 2, decode: fromBfloat16 },
};

/** A bfloat16 is the upper half of a float32. */
function fromBfloat16(bytes: Uint8Array): Float32Array {
  const bits = Uint32Array.from(decodeElements(bytes, 'u2', false)).map((half) => half << 16);
  return new Float32Array(bits.buffer);
}
