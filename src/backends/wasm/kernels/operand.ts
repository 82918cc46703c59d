import { FLOAT, type Layout } from '../arena.js';
import { type Address, at, load } from '../assembler/memory.js';
import type { Vec } from '../assembler/values.js';
import type { Context } from './context.js';

/** One side of a product. With a `scale` its cells are bytes, each standing for that multiple of itself. */
export interface Operand extends Layout {
  readonly scale?: number;
}

export function cellBytes({ scale }: Operand): number {
  return scale === undefined ? FLOAT : 1;
}

/** A cell's value, in every lane. */
export function splatCell({ arena }: Context, { scale }: Operand, cell: Address): Vec {
  if (scale === undefined) return load.splat(cell);
  const values = (): Int32Array =>
    new Int32Array(Float32Array.from({ length: 256 }, (_, byte) => byte * Math.fround(scale)).buffer);
  return load.splat(at(load.byte(cell).mul(FLOAT), arena.constant(`bytes by ${scale}`, values)));
}
