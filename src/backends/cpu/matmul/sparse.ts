// Matmuls that skip the zeros of their left side. Terms are summed in the dense kernel's order, and a zero term
// changes no sum, so the two give the same bits.

import { type Context, capacityOf } from '../context.js';
import { denseCost, maskingCost, sparseCost, WIDEST_STRIP } from '../costs.js';
import { prefetchLines } from '../input/rows.js';
import { BOUNDS_BYTES, type SparseIndex } from '../input/sparse-index.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { type Address, at, load } from '../ir/memory.js';
import { f32, type Int, type Vec } from '../ir/values.js';
import { evenParts, forStrips, inStages, times } from '../loops.js';
import { columnOffset, FLOAT, PANEL, PANEL_BYTES, roundUp } from '../memory/arena.js';
import { forMasked, MASK_BYTES, MASK_TERMS, masker } from './bitmasks.js';
import { denseMatmul } from './dense.js';
import { leftRows } from './left-rows.js';
import { forParts, type MatmulVariant, type Operands, openSums, sizeOf, storeSums } from './variant.js';

/**
 * K goes in parts this long, so that the rows picked from a panel stay in L1. A transposed copy of floats takes
 * room there too.
 */
const SEGMENT = { usual: 128, besideCopy: 64 };

/** How a kernel walks the terms of a row that are not zero. */
interface Terms {
  /** Differs wherever the code does. */
  readonly name: string;
  /**
   * Runs `use` with each term's row of the right side, and its factor. `index` says which the terms are, and `left`
   * holds their values.
   */
  each(
    fn: FunctionBuilder,
    place: Readonly<Record<'index' | 'left' | 'right' | 'k' | 'row', Int>>,
    use: (rightRow: Int, factor: Vec) => void,
  ): void;
}

/** For a left side in a buffer, whose zeros it finds first. */
export function maskedMatmul(context: Context, operands: Operands): MatmulVariant {
  const { transposed } = operands;
  const bytes = context.bytesOf(operands.left);
  const termBytes = bytes ? 1 : FLOAT;
  const values = leftRows(context, operands, bytes ?? context.layoutOf(operands.left), termBytes);
  const [{ rowBytes, panelBytes }, right] = [values.layout, context.layoutOf(operands.right)];
  const maxK = roundUp(capacityOf(context, operands.right.rows), MASK_TERMS);
  const longest = transposed && !bytes ? SEGMENT.besideCopy : SEGMENT.usual;
  const segment = maxK > longest ? longest : undefined;
  const walk = { step: termBytes, stride: bytes ? undefined : panelBytes };
  const factorAt = (cell: Address): Vec =>
    load.splat(bytes ? at(load.byte(cell).mul(FLOAT), bytes.values) : cell);
  const terms: Terms = {
    name: `${rowBytes} ${walk.stride} ${right.rowBytes} ${bytes?.values}`,
    each: (fn, { index, left: corner, right: strip, k, row }, use) => {
      const walks = [
        { start: strip, step: right.rowBytes },
        { start: row.mul(rowBytes).add(corner), ...walk },
      ];
      forMasked(fn, row.mul(MASK_BYTES).add(index), k, walks, ([rightRow, cell]) =>
        use(rightRow, factorAt(at(cell))),
      );
    },
  };
  // A few sums would wait on each other for longer than the zeros take, so a narrow last panel stays dense.
  const dense = denseMatmul(context, operands, false);
  const rest = operands.right.columns % PANEL;
  const denseWidth = !bytes && rest <= 2 * context.lanes ? rest : 0;
  const skips = { operand: operands.left, blockSize: 1 };
  return {
    operands,
    skips,
    bytes,
    workspaceBytes: values.workspaceBytes + maxK * MASK_BYTES,
    cost: ({ batchRows, densityOf }) => {
      const size = sizeOf(operands, batchRows);
      const masks = Math.ceil(size.k / MASK_TERMS);
      return (
        maskingCost(size, termBytes, transposed) +
        sparseCost(context, { ...size, n: size.n - denseWidth }, densityOf(skips), masks) +
        denseCost(context, { ...size, n: denseWidth })
      );
    },
    prepare: (fn, range) => {
      const { rows, k, workspace } = range;
      const start = values.startOf(range);
      values.prepare?.(fn, range);
      // This fetches rows from another core's cache several times as fast as the masker's own loads would.
      if (!transposed && panelBytes === PANEL_BYTES) prefetchLines(fn, start, rows.mul(rowBytes).add(start));
      fn.call(masker(context, rowBytes, walk, !bytes), start, rows, k, workspace.add(values.workspaceBytes));
    },
    emit: (fn, piece) => {
      const { rows, column, columns, target, workspace, firstK, k } = piece;
      if (columns === denseWidth) return dense.emit(fn, piece);
      const block = sparseBlock(context, terms, columns, !!segment);
      forParts(fn, k, segment, (start, count) =>
        fn.call(
          block,
          start.mul(MASK_BYTES).add(workspace).add(values.workspaceBytes),
          columnOffset(values.layout, start.mul(termBytes)).add(values.startOf(piece)),
          columnOffset(right, column).add(start.add(firstK).mul(right.rowBytes)).add(right.address),
          target,
          rows,
          count,
          start,
        ),
      );
    },
  };
}

/** For a left side that is a sparse input. */
export function indexedMatmul(
  context: Context,
  operands: Operands,
  { bounds, valueDistance }: SparseIndex,
): MatmulVariant {
  const right = context.layoutOf(operands.right);
  const terms: Terms = {
    name: `input ${valueDistance}`,
    each: (fn, { index, right: strip, row }, use) => {
      const bound = fn.let(row.mul(BOUNDS_BYTES).add(index));
      fn.for(load.int(at(bound)), load.int(at(bound, 4)), FLOAT, (entry) =>
        use(load.int(at(entry)).add(strip), load.splat(at(entry, valueDistance))),
      );
    },
  };
  const skips = { operand: operands.left, blockSize: 1 };
  return {
    operands,
    skips,
    cost: ({ batchRows, densityOf }) => sparseCost(context, sizeOf(operands, batchRows), densityOf(skips), 1),
    emit: (fn, { row, rows, column, columns, target }) => {
      const block = sparseBlock(context, terms, columns, false);
      const panel = columnOffset(right, column).add(right.address);
      fn.call(block, row.mul(BOUNDS_BYTES).add(bounds), 0, panel, target, rows, 0, 0);
    },
  };
}

/** `(index, left, right, block, m, k, start)` */
function sparseBlock(context: Context, terms: Terms, columns: number, hasParts: boolean): IrFunction {
  const [vectors, vectorBytes] = [Math.ceil(columns / context.lanes), context.lanes * FLOAT];
  const widths = evenParts(vectors, WIDEST_STRIP).map((width) => width * vectorBytes);
  const name = `sparse ${terms.name} ${vectors} ${hasParts}`;
  return context.module.define(name, (fn, index, left, panel, block, m, k, start) => {
    forStrips(fn, widths, (column, bytes) => {
      const [right, result] = [panel, block].map((each) => fn.let(each.add(column)));
      fn.for(0, m, 1, (row) => {
        const cells = times(bytes / vectorBytes, (vector) => at(result, vector * vectorBytes));
        const sums = openSums(fn, cells, hasParts ? start : undefined);
        terms.each(fn, { index, left, right, k, row }, (address, value) => {
          const [rightRow, factor] = [fn.let(address), fn.let(value)];
          inStages(context, fn, rightRow, sums.length, (vector) =>
            sums[vector].set(f32.fma(factor, load.vector(at(rightRow, vector * vectorBytes)), sums[vector])),
          );
        });
        storeSums(fn, cells, sums);
        result.set(result.add(PANEL_BYTES));
      });
    });
  });
}
