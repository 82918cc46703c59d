/** Bytes of the WebAssembly binary format, nested freely and flattened once at the end. */
export type Code = number | readonly Code[];

export function flatten(code: Code, bytes: number[] = []): number[] {
  if (typeof code === 'number') bytes.push(code);
  else for (const part of code) flatten(part, bytes);
  return bytes;
}

/** Unsigned LEB128. */
export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(value >>> 7)];
}

/** Signed LEB128, of the value's low 32 bits. */
export function signed(value: number): Code {
  const bits = value | 0;
  return bits >= -0x40 && bits < 0x40 ? bits & 0x7f : [(bits & 0x7f) | 0x80, signed(bits >> 7)];
}

export function list(items: readonly Code[]): Code {
  return [unsigned(items.length), items];
}

export function sized(code: Code): Code {
  return list(flatten(code));
}

export function text(value: string): Code {
  return list([...new TextEncoder().encode(value)]);
}
