import { ModelFileError } from '../../core/errors.js';
import { isObject } from './schema.js';

export interface StoredTensor<Values = Float32Array | Int8Array> {
  readonly shape: readonly number[];
  readonly values: Values;
}

/** What a safetensors file holds. */
export interface Safetensors<Values = Float32Array | Int8Array> {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: ReadonlyMap<string, StoredTensor<Values>>;
}

interface HeaderEntry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

/** For each `dtype` that a reader takes: the bytes of one value, and how to copy values out. */
export type Dtypes<Values = Float32Array> = Readonly<
  Record<string, { size: number; decode(bytes: Uint8Array): Values }>
>;

export const FLOAT32: Dtypes = {
  F32: { size: 4, decode: (bytes) => new Float32Array(new Uint8Array(bytes).buffer) },
};

export const MODEL_DTYPES: Dtypes<StoredTensor['values']> = {
  ...FLOAT32,
  I8: { size: 1, decode: (bytes) => new Int8Array(bytes) },
};

export function dtypeOf(values: StoredTensor['values']): string {
  return values instanceof Int8Array ? 'I8' : 'F32';
}

const LENGTH_BYTES = 8;
/** The reference implementation refuses longer headers. */
const MAX_HEADER_BYTES = 100_000_000;

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export function writeSafetensors({ metadata, tensors }: Safetensors): Uint8Array {
  let size = 0;
  const entries = [...tensors].map(([name, { shape, values }]): [string, HeaderEntry] => {
    size += values.byteLength;
    return [name, { dtype: dtypeOf(values), shape, data_offsets: [size - values.byteLength, size] }];
  });
  const header = new TextEncoder().encode(
    JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }),
  );
  const headerLength = Math.ceil(header.length / 8) * 8;
  if (headerLength > MAX_HEADER_BYTES) {
    throw new ModelFileError(
      "The model's description is over the 100 MB that safetensors allows; use fewer categories or n-grams.",
    );
  }
  const bytes = new Uint8Array(LENGTH_BYTES + headerLength + size);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(headerLength), true);
  let at = LENGTH_BYTES + headerLength;
  bytes.fill(' '.charCodeAt(0), LENGTH_BYTES, at).set(header, LENGTH_BYTES);
  for (const { values } of tensors.values()) {
    bytes.set(bytesOf(values), at);
    at += values.byteLength;
  }
  return bytes;
}

/** Checks every size against the file's own before it allocates. The tensors are copies. */
export function readSafetensors<Values>(
  bytes: Uint8Array,
  checkMetadata?: (metadata: Safetensors['metadata']) => void,
  dtypes = MODEL_DTYPES as Dtypes<Values>,
): Safetensors<Values> {
  const { header, body } = splitFile(bytes);
  const { __metadata__: given, ...rest } = header;
  const metadata = given ?? {};
  if (!isObject(metadata) || Object.values(metadata).some((value) => typeof value !== 'string')) {
    throw damaged('its metadata is not text');
  }
  // First, since a file of the wrong kind has a better explanation than its tensors' types.
  checkMetadata?.(metadata as Safetensors['metadata']);
  const entries = Object.entries(rest)
    .map(([name, entry]) => ({ name, ...checkEntry(name, entry, dtypes) }))
    .sort((a, b) => a.data_offsets[0] - b.data_offsets[0] || a.data_offsets[1] - b.data_offsets[1]);
  let size = 0;
  for (const { name, data_offsets } of entries) {
    if (data_offsets[0] !== size) throw damaged(`tensor ${JSON.stringify(name)} is out of place`);
    size = data_offsets[1];
  }
  if (size !== body.length)
    throw damaged(`it should hold ${size} bytes of weights, and holds ${body.length}`);
  const tensors = entries.map(({ name, dtype, shape, data_offsets }): [string, StoredTensor<Values>] => [
    name,
    { shape, values: dtypes[dtype].decode(body.subarray(...data_offsets)) },
  ]);
  return { metadata: metadata as Record<string, string>, tensors: new Map(tensors) };
}

export function damaged(reason: string, options?: ErrorOptions): ModelFileError {
  return new ModelFileError(`The file is damaged: ${reason}. Copy or download it again.`, options);
}

function splitFile(bytes: Uint8Array): { header: Record<string, unknown>; body: Uint8Array } {
  if (bytes[LENGTH_BYTES] !== '{'.charCodeAt(0)) {
    throw new ModelFileError(
      "This is not a safetensors file. Check that the path or address is a saved model's.",
    );
  }
  const length = Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  const end = LENGTH_BYTES + length;
  if (length > MAX_HEADER_BYTES || end > bytes.length) {
    throw damaged(`its header claims ${length} bytes, of ${bytes.length} in all`);
  }
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes.subarray(LENGTH_BYTES, end));
    return { header: JSON.parse(text), body: bytes.subarray(end) };
  } catch (cause) {
    throw damaged('its header is not JSON', { cause });
  }
}

function checkEntry(name: string, entry: unknown, dtypes: Dtypes<unknown>): HeaderEntry {
  const { dtype, shape, data_offsets: offsets } = isObject(entry) ? entry : ({} as Record<string, unknown>);
  if (typeof dtype !== 'string' || !isSizes(shape) || !isSizes(offsets) || offsets.length !== 2) {
    throw damaged(`tensor ${JSON.stringify(name)} has no type, shape or place`);
  }
  if (!Object.hasOwn(dtypes, dtype)) {
    throw new ModelFileError(
      `Tensor ${JSON.stringify(name)} is of type ${JSON.stringify(dtype)}; save it as float32.`,
    );
  }
  if (shape.reduce((product, size) => product * size, dtypes[dtype].size) !== offsets[1] - offsets[0]) {
    throw damaged(`the size of tensor ${JSON.stringify(name)} does not fit its shape`);
  }
  return { dtype, shape, data_offsets: [offsets[0], offsets[1]] };
}

function isSizes(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);
}
