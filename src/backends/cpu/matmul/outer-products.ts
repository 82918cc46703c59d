import { BATCH } from '../../../graph/primitives.js';
import type { Context } from '../context.js';
import type { InlineSource } from '../elementwise/map.js';
import { at, load } from '../ir/memory.js';
import { f32, vec } from '../ir/values.js';
import { times } from '../loops.js';
import { FLOAT } from '../memory/arena.js';
import type { Operands } from './variant.js';

/** With more than two, WebAssembly engines run out of registers and spill the wrong values. */
const MAX_TERMS = { native: 8, wasm: 2 };

/**
 * The weights' gradient from a full batch of very few rows is a sum of as few outer products. The epilogue can form
 * it as it goes, mostly while it waits for the optimizer's divisions.
 */
export function outerProducts(context: Context, operands: Operands): InlineSource | undefined {
  const { capacity, hints } = context;
  const most = hints ? MAX_TERMS.native : MAX_TERMS.wasm;
  if (!operands.transposed || operands.left.rows !== BATCH || capacity > most) return undefined;
  const [left, right] = [operands.left, operands.right].map(context.layoutOf);
  return (fn, row) => {
    const cell = fn.let(row.mul(FLOAT));
    const factors = times(capacity, (k) => fn.let(load.splat(at(cell, left.address + k * left.rowBytes))));
    return (column) =>
      factors.reduce(
        (sum, factor, k) => f32.fma(factor, load.vector(at(column, right.address + k * right.rowBytes)), sum),
        vec.zero,
      );
  };
}
