/**
 * Bytes of the WebAssembly binary format, one to a character. Engines join strings without copying, which makes
 * generating a module several times quicker than with arrays.
 */
export type Code = string;

export const bytes = String.fromCharCode;

export function toBinary(code: Code): Uint8Array<ArrayBuffer> {
  const binary = new Uint8Array(code.length);
  for (let at = 0; at < code.length; at++) binary[at] = code.charCodeAt(at);
  return binary;
}

/** Unsigned LEB128. */
export function unsigned(value: number): Code {
  return value < 0x80 ? bytes(value) : bytes((value & 0x7f) | 0x80) + unsigned(value >>> 7);
}

/** Signed LEB128, of the value's low 32 bits. */
export function signed(value: number): Code {
  const bits = value | 0;
  return bits >= -0x40 && bits < 0x40 ? bytes(bits & 0x7f) : bytes((bits & 0x7f) | 0x80) + signed(bits >> 7);
}

export function list(items: readonly Code[]): Code {
  return unsigned(items.length) + items.join('');
}

/** Code or an ASCII name, with its length in front. */
export function sized(code: Code): Code {
  return unsigned(code.length) + code;
}

export function simd(opcode: number): Code {
  return bytes(0xfd) + unsigned(opcode);
}

/** The end of a load or a store. Alignment is only a hint, save for atomics. It may not exceed the size. */
export function access(opcode: Code, offset: number, alignment = 2): Code {
  return opcode + bytes(alignment) + unsigned(offset);
}
