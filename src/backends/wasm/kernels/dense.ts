import { FLOAT, PANEL_BYTES } from '../arena.js';
import type { Callable, FunctionBuilder, Local } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import { type Int, type Vec, v128 } from '../assembler/values.js';
import type { Features } from '../features.js';
import { type Context, evenParts, multiplyAdd, times } from './context.js';

/** What is fixed about one block of a product. Results go to a block with rows `PANEL_BYTES` apart. */
export interface DenseShape {
  /** In the left operand, the bytes from one result row to the next, and from one term to the next. */
  readonly lineBytes: number;
  readonly termBytes: number;
  readonly rightRowBytes: number;
  /** The block's width, in vectors of `lanes` floats. */
  readonly vectors: number;
  /** Whether it adds to what the block holds. */
  readonly accumulates: boolean;
}

/**
 * The widest tile of `rows` rows that fits x64's registers. Engines without fused multiply-add are also
 * those that load all of an iteration's operands first, and so need more registers.
 */
export function widestTile({ relaxed }: Features, rows: number): number {
  if (rows === 1) return relaxed ? 8 : 6;
  return Math.floor((relaxed ? 14 : 14 - rows) / (rows + 1));
}

/** Tile heights, tallest first. The first does most of the work, and the others finish the block. */
function tileHeights({ relaxed }: Features, vectors: number): number[] {
  if (vectors === 1) return relaxed ? [8, 2, 1] : [6, 2, 1];
  if (relaxed) return vectors === 3 ? [3, 2, 1] : [6, 4, 2, 1];
  return vectors === 2 ? [4, 2, 1] : [2, 1];
}

/** `(left, right, block, lines, depth)`. Each sum runs through its terms in order, whatever the tile. */
export function denseBlock(context: Context, shape: DenseShape): Callable {
  const name = `dense ${Object.values(shape).join(' ')}`;
  return context.module.define(name, (fn, left, right, block, lines, depth) => {
    for (const rows of tileHeights(context, shape.vectors)) {
      const count = fn.let(lines.div(rows));
      // Eight lines go quicker as two tiles of four than as six and two.
      if (rows === 6 && shape.vectors > 1)
        fn.if(count, () => count.set(count.sub(lines.rem(rows).equals(2))));
      fn.if(count, () => {
        fn.call(tileRows(context, shape, rows, `${name} by ${rows}`), left, right, block, count, depth);
        left.set(left.add(count.mul(rows * shape.lineBytes)));
        block.set(block.add(count.mul(rows * PANEL_BYTES)));
        lines.set(lines.sub(count.mul(rows)));
      });
    }
  });
}

function tileRows(context: Context, shape: DenseShape, rows: number, name: string): Callable {
  const widths = evenParts(shape.vectors, widestTile(context, rows)).map(
    (width) => width * context.lanes * FLOAT,
  );
  return context.module.define(name, (fn, left, right, block, count, depth) => {
    fn.for(0, count, 1, () => {
      forStrips(fn, widths, (column, bytes) => {
        tile(context, fn, shape, { rows, bytes }, [left, right.add(column), block.add(column)], depth);
      });
      left.set(left.add(rows * shape.lineBytes));
      block.set(block.add(rows * PANEL_BYTES));
    });
  });
}

/** Runs `body` on strips of the given widths in bytes, with one loop for each run of equal widths. */
export function forStrips(
  fn: FunctionBuilder,
  widths: readonly number[],
  body: (column: Int, bytes: number) => void,
): void {
  let start = 0;
  for (const bytes of new Set(widths)) {
    const end = start + bytes * widths.filter((width) => width === bytes).length;
    if (end - start === bytes) body(fn.let(start), bytes);
    else fn.for(start, end, bytes, (column) => body(column, bytes));
    start = end;
  }
}

function tile(
  context: Context,
  fn: FunctionBuilder,
  shape: DenseShape,
  size: { rows: number; bytes: number },
  starts: readonly Int[],
  depth: Int,
): void {
  const [left, right, block] = starts.map((start) => fn.let(start));
  const quads = size.bytes / 16;
  const cell = (row: number, quad: number): ReturnType<typeof at> => at(block, row * PANEL_BYTES + quad * 16);
  const sums: Local<Vec>[][] = times(size.rows, (row) =>
    times(quads, (quad) => fn.let(shape.accumulates ? load.vector(cell(row, quad)) : v128.zero)),
  );
  const end = fn.let(right.add(depth.mul(shape.rightRowBytes)));
  fn.doWhile(() => {
    // Each factor is loaded when it is first needed, so a single row keeps none of the right side in registers.
    const lefts: Vec[] = [];
    const rights: Vec[] = [];
    const term = (row: number, quad: number): void => {
      rights[quad] ??= fn.let(load.vector(at(right, quad * 16)));
      lefts[row] ??= fn.let(load.splat(at(left, row * shape.lineBytes)));
      sums[row][quad].set(multiplyAdd(context, lefts[row], rights[quad], sums[row][quad]));
    };
    times(size.rows, (row) => times(quads, (quad) => term(row, quad)));
    left.set(left.add(shape.termBytes));
    right.set(right.add(shape.rightRowBytes));
  }, right.differs(end));
  for (const [row, rowSums] of sums.entries()) fn.storeVectors(cell(row, 0), rowSums);
}
