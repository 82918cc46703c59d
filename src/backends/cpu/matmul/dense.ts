import type { Context } from '../context.js';
import { denseCost } from '../costs.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { type Address, at, load } from '../ir/memory.js';
import { f32, type Int, type Vec, vec } from '../ir/values.js';
import { evenParts, forStrips, times } from '../loops.js';
import { CACHE_LINE, columnOffset, FLOAT, PANEL, PANEL_BYTES } from '../memory/arena.js';
import { tileHeights, widestTile } from './tiles.js';
import { forParts, type MatmulVariant, type Operands, sizeOf } from './variant.js';

/** Beyond this many terms, a dense matmul goes in parts, so that its operands stay in cache. */
const MAX_K = { plain: 1024, transposed: 256 };
/** A tile asks for the right side's row this far ahead, which is mostly in L2. */
const TERMS_AHEAD = 8;

/** What is fixed about one block of a matmul. Results go to a block with rows `PANEL_BYTES` apart. */
interface DenseShape {
  /** In the left operand, the bytes from one result row to the next, and from one term to the next. */
  readonly rowBytes: number;
  readonly termBytes: number;
  readonly rightRowBytes: number;
  readonly maxRows: number;
  readonly vectors: number;
  /** Whether it adds to what the block holds. */
  readonly accumulates: boolean;
}

export function denseMatmul(context: Context, operands: Operands): MatmulVariant {
  const { transposed } = operands;
  const [left, right] = [operands.left, operands.right].map(context.layoutOf);
  const [rowBytes, termBytes] = transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const maxRows = Math.min(PANEL, sizeOf(operands, context.capacity).m);
  const part = transposed ? MAX_K.transposed : MAX_K.plain;
  return {
    operands,
    cost: ({ batchRows }) => denseCost(context, sizeOf(operands, batchRows)),
    emit: (fn, { row, rows, column, columns, target, firstK, k }) =>
      forParts(context, fn, operands, k, part, (start, count, accumulates) => {
        const term = start.add(firstK);
        const vectors = Math.ceil(columns / context.lanes);
        const shape = { rowBytes, termBytes, rightRowBytes: right.rowBytes, maxRows, vectors, accumulates };
        const from = row.mul(rowBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(denseBlock(context, shape), from, panel, target, rows, count);
      }),
  };
}

/** `(left, right, block, m, k)`. Each sum runs through its terms in order, whatever the tile. */
function denseBlock(context: Context, shape: DenseShape): IrFunction {
  return context.module.define(`dense ${Object.values(shape).join(' ')}`, (fn, left, right, block, m, k) => {
    for (const rows of tileHeights(context, shape.maxRows, shape.vectors)) {
      const count = fn.let(m.div(rows));
      // Eight rows go quicker as two tiles of four than as six and two.
      if (rows === 6 && shape.vectors > 1) fn.if(count, () => count.set(count.sub(m.rem(rows).equals(2))));
      fn.if(count, () => {
        fn.call(tileRows(context, shape, rows), left, right, block, count, k);
        left.set(left.add(count.mul(rows * shape.rowBytes)));
        block.set(block.add(count.mul(rows * PANEL_BYTES)));
        m.set(m.sub(count.mul(rows)));
      });
    }
  });
}

/** `(left, right, block, count, k)`: `count` bands of tiles, each `rows` high. */
function tileRows(context: Context, shape: DenseShape, rows: number): IrFunction {
  const vectorBytes = context.lanes * FLOAT;
  const widths = evenParts(shape.vectors, widestTile(context, rows)).map((width) => width * vectorBytes);
  const name = `dense tiles ${Object.values({ ...shape, maxRows: rows }).join(' ')}`;
  return context.module.define(name, (fn, left, right, block, count, k) => {
    fn.for(0, count, 1, () => {
      forStrips(fn, widths, (column, bytes) =>
        tile(context, fn, shape, rows, bytes / vectorBytes, [left, right.add(column), block.add(column)], k),
      );
      left.set(left.add(rows * shape.rowBytes));
      block.set(block.add(rows * PANEL_BYTES));
    });
  });
}

function tile(
  { hints }: Context,
  fn: FunctionBuilder,
  shape: DenseShape,
  rows: number,
  vectors: number,
  starts: readonly Int[],
  k: Int,
): void {
  const [left, right, block] = starts.map((start) => fn.let(start));
  const vectorBytes = fn.lanes * FLOAT;
  const cell = (row: number, vector: number): Address => at(block, row * PANEL_BYTES + vector * vectorBytes);
  const sums = times(rows, (row) =>
    times(vectors, (vector) => fn.let(shape.accumulates ? load.vector(cell(row, vector)) : vec.zero)),
  );
  const end = fn.let(right.add(k.mul(shape.rightRowBytes)));
  fn.doWhile(() => {
    // Each factor is loaded when it is first needed, so a single row keeps none of the right side in registers.
    const rights: Vec[] = [];
    for (const [row, rowSums] of sums.entries()) {
      const factor = fn.let(load.splat(at(left, row * shape.rowBytes)));
      for (const [vector, sum] of rowSums.entries()) {
        const loaded = load.vector(at(right, vector * vectorBytes));
        rights[vector] ??= rows > 1 ? fn.let(loaded) : loaded;
        sum.set(f32.fma(factor, rights[vector], sum));
      }
    }
    for (let line = 0; hints && rows > 1 && line < vectors * vectorBytes; line += CACHE_LINE)
      fn.prefetch(at(right, TERMS_AHEAD * shape.rightRowBytes + line));
    left.set(left.add(shape.termBytes));
    right.set(right.add(shape.rightRowBytes));
  }, right.differs(end));
  for (const [row, rowSums] of sums.entries())
    for (const [vector, sum] of rowSums.entries()) fn.store(cell(row, vector), sum);
}
