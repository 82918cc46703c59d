import type { Context } from '../context.js';
import { denseCost } from '../costs.js';
import type { FunctionBuilder, IrFunction } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import { f32, type Int, int, type Vec } from '../ir/values.js';
import { evenParts, forStrips, times } from '../loops.js';
import { CACHE_LINE, columnOffset, FLOAT, PANEL_BYTES } from '../memory/arena.js';
import { tileHeights, widestTile } from './tiles.js';
import { forParts, type MatmulVariant, type Operands, openSums, sizeOf, storeSums } from './variant.js';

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
  readonly vectors: number;
  /** Whether K can take more than one part. */
  readonly hasParts: boolean;
}

export function denseMatmul(context: Context, operands: Operands): MatmulVariant {
  const { transposed } = operands;
  const [left, right] = [operands.left, operands.right].map(context.layoutOf);
  const [rowBytes, termBytes] = transposed ? [FLOAT, left.rowBytes] : [left.rowBytes, FLOAT];
  const largest = sizeOf(operands, context.capacity);
  const part = transposed ? MAX_K.transposed : MAX_K.plain;
  const strides = { rowBytes, termBytes, rightRowBytes: right.rowBytes };
  return {
    operands,
    cost: ({ batchRows }) => denseCost(context, sizeOf(operands, batchRows)),
    emit: (fn, { row, rows, column, columns, target, firstK, k }) => {
      const shape = { ...strides, vectors: Math.ceil(columns / context.lanes), hasParts: largest.k > part };
      const block = denseBlock(context, shape, tileHeights(context, largest.m, shape.vectors, transposed));
      forParts(fn, k, shape.hasParts ? part : undefined, (start, count) => {
        const term = start.add(firstK);
        const from = row.mul(rowBytes).add(term.mul(termBytes)).add(left.address);
        const panel = columnOffset(right, column).add(term.mul(right.rowBytes)).add(right.address);
        fn.call(block, from, panel, target, rows, count, start);
      });
    },
  };
}

/** `(left, right, block, m, k, start)`. Each sum runs through its terms in order, whatever the tile. */
function denseBlock(context: Context, shape: DenseShape, heights: readonly number[]): IrFunction {
  const vectorBytes = context.lanes * FLOAT;
  const name = `dense ${Object.values(shape).join(' ')} by ${heights}`;
  return context.module.define(name, (fn, left, right, block, m, k, start) => {
    for (const rows of heights) {
      const widths = evenParts(shape.vectors, widestTile(context, rows)).map((width) => width * vectorBytes);
      const fits = int(rows - 1).below(m);
      // Eight rows go quicker as two tiles of four than as six and two.
      fn.while(rows === 6 && heights.includes(4) ? fits.and(m.differs(8)) : fits, () => {
        forStrips(fn, widths, (column, bytes) => {
          const starts = [left, right.add(column), block.add(column)];
          tile(context, fn, shape, { rows, vectors: bytes / vectorBytes, k, start }, starts);
        });
        left.set(left.add(rows * shape.rowBytes));
        block.set(block.add(rows * PANEL_BYTES));
        m.set(m.sub(rows));
      });
    }
  });
}

function tile(
  { hints }: Context,
  fn: FunctionBuilder,
  shape: DenseShape,
  { rows, vectors, k, start }: { rows: number; vectors: number; k: Int; start: Int },
  starts: readonly Int[],
): void {
  const [left, right, block] = starts.map((each) => fn.let(each));
  const vectorBytes = fn.lanes * FLOAT;
  const cells = times(rows * vectors, (cell) =>
    at(block, Math.floor(cell / vectors) * PANEL_BYTES + (cell % vectors) * vectorBytes),
  );
  const sums = openSums(fn, cells, shape.hasParts ? start : undefined);
  // The rows of the next tile down, which may be in another core's cache.
  const next = hints && rows > 1 && shape.termBytes === FLOAT && fn.let(left.add(rows * shape.rowBytes));
  const end = fn.let(right.add(k.mul(shape.rightRowBytes)));
  fn.doWhile(() => {
    // Each factor is loaded when it is first needed, so a single row keeps none of the right side in registers.
    const rights: Vec[] = [];
    for (let row = 0; row < rows; row++) {
      const factor = fn.let(load.splat(at(left, row * shape.rowBytes)));
      for (let vector = 0; vector < vectors; vector++) {
        const loaded = load.vector(at(right, vector * vectorBytes));
        rights[vector] ??= rows > 1 ? fn.let(loaded) : loaded;
        const sum = sums[row * vectors + vector];
        sum.set(f32.fma(factor, rights[vector], sum));
      }
    }
    for (let line = 0; hints && rows > 1 && line < vectors * vectorBytes; line += CACHE_LINE)
      fn.prefetch(at(right, TERMS_AHEAD * shape.rightRowBytes + line));
    if (next) {
      fn.prefetch(at(next));
      next.set(next.add(rows * FLOAT));
    }
    left.set(left.add(shape.termBytes));
    right.set(right.add(shape.rightRowBytes));
  }, right.differs(end));
  storeSums(fn, cells, sums);
}
