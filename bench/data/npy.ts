import { appendFileSync, renameSync, writeFileSync } from 'node:fs';

export const NPY_HEADER_BYTES = 128;
const PREFIX = Buffer.from([0x93, ...Buffer.from('NUMPY'), 1, 0, NPY_HEADER_BYTES - 10, 0]);

/** Writes `values`, `copies` times over, as an array whose rows have `columns` values. No columns make a vector. */
export function writeNpy(
  path: string,
  values: Float32Array | Uint8Array | Int32Array,
  { columns, copies }: { columns?: number; copies: number },
): void {
  const type = values instanceof Float32Array ? '<f4' : values instanceof Int32Array ? '<i4' : '|u1';
  const shape = `(${(values.length * copies) / (columns ?? 1)},${columns ?? ''})`;
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': ${shape}}`;
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const draft = `${path}.part`;
  writeFileSync(draft, PREFIX);
  appendFileSync(draft, `${header.padEnd(NPY_HEADER_BYTES - PREFIX.length - 1)}\n`);
  for (let copy = 0; copy < copies; copy++) appendFileSync(draft, bytes);
  renameSync(draft, path);
}
