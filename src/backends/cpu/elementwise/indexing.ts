// Cells that come from another column or row of a buffer.

import { MAX_TABLE_ROWS } from '../../../graph/shapes.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Context } from '../context.js';
import type { FunctionBuilder } from '../ir/function.js';
import { type Address, at, load } from '../ir/memory.js';
import { type Int, type IntLike, i32, int, type Vec } from '../ir/values.js';
import { times } from '../loops.js';
import { FLOAT } from '../memory/arena.js';

/** The row that the lowered index at `address` names, in a table of so many `rows`. */
export function tableRow(address: Address, rows: number): Int {
  return load
    .int(address)
    .and(MAX_TABLE_ROWS - 1)
    .min(rows - 1);
}

/**
 * A vector of a `slice` or a `tile`, whose operand's row starts at `row`. It is put together from unaligned loads. Each
 * may overhang the row by a vector, so the same place in a row of ones between zeros masks it.
 */
export function shiftedCells(
  { arena }: Context,
  fn: FunctionBuilder,
  { node, operands: [{ columns: width }], columns }: Tensor,
  { base, offset }: Address,
  column: IntLike,
): Vec {
  const { lanes } = fn;
  const start = node.op === 'slice' ? node.start : undefined;
  if (start !== undefined && start >= 0 && start + columns <= width)
    return load.vector(at(base.add(column), offset + start * FLOAT));

  const mask = arena.constant(`${width} ones in ${lanes}`, () =>
    new Int32Array(width + 2 * lanes).fill(-1, lanes, lanes + width),
  );
  const isWhole = start === undefined && width % lanes === 0;
  const copies = start !== undefined || isWhole ? 1 : Math.ceil((lanes - 1) / width) + 1;
  const parts = times(copies, (copy) => {
    // In bytes, from a vector before the row.
    const placeOf = (first: number): number => {
      const from = start === undefined ? (first % width) - copy * width : first + start;
      return FLOAT * (Math.max(-lanes, Math.min(from, width)) + lanes);
    };
    const places = (): Int32Array =>
      Int32Array.from(times(Math.ceil(columns / lanes), (vector) => placeOf(vector * lanes)));
    const name = `places ${start} ${copy} ${width} ${columns} ${lanes}`;
    const place =
      typeof column === 'number'
        ? int(placeOf(column / FLOAT))
        : fn.let(load.int(at(column.shr(Math.log2(lanes)), arena.constant(name, places))));
    const cells = load.vector(at(base.add(place), offset - lanes * FLOAT));
    return isWhole ? cells : i32.and(cells, load.vector(at(place, mask)));
  });
  // No two parts have a lane in common.
  return parts.reduce((all, part) => i32.xor(all, part));
}
