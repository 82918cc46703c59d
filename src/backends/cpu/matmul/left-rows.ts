import { type Context, capacityOf } from '../context.js';
import type { FunctionBuilder } from '../ir/function.js';
import type { Int } from '../ir/values.js';
import { CACHE_LINE, columnOffset, type Layout, PANEL, PANEL_BYTES, roundUp } from '../memory/arena.js';
import { transposeBlock } from './transpose.js';
import type { Operands, RowRange } from './variant.js';

/** A matmul's left side, with the terms of each result row along a row. */
export interface LeftRows {
  readonly layout: Layout;
  readonly workspaceBytes: number;
  /** Where the first term of the range's first row is. */
  startOf(range: RowRange): Int;
  /** Is needed once for each range, if it exists. */
  prepare?(fn: FunctionBuilder, range: RowRange): void;
}

/**
 * A transposed left side is copied to the start of the workspace, a block of rows at a time. Going down its columns
 * would take a cache line for every term.
 */
export function leftRows(context: Context, operands: Operands, left: Layout, termBytes: number): LeftRows {
  if (!operands.transposed)
    return {
      layout: left,
      workspaceBytes: 0,
      startOf: ({ row }) => row.mul(left.rowBytes).add(left.address),
    };
  const rowBytes = roundUp(capacityOf(context, operands.right.rows), PANEL) * termBytes + CACHE_LINE;
  return {
    layout: { address: 0, rowBytes, panelBytes: PANEL_BYTES },
    workspaceBytes: Math.min(PANEL, roundUp(operands.left.columns, 16)) * rowBytes,
    startOf: ({ workspace }) => workspace,
    prepare: (fn, { row, rows, workspace, firstK, k }) => {
      const corner = columnOffset(left, row.mul(termBytes)).add(firstK.mul(left.rowBytes)).add(left.address);
      fn.call(transposeBlock(context, left.rowBytes, rowBytes, termBytes), corner, workspace, k, rows);
    },
  };
}
