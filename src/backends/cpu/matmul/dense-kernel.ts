import type { Context } from '../context.js';
import type { FunctionBuilder, IrFunction, Local } from '../ir/function.js';
import { at, load } from '../ir/memory.js';
import { f32, type Int, int, type Vec } from '../ir/values.js';
import { evenParts, forStrips, times } from '../loops.js';
import { CACHE_LINE, FLOAT, PANEL, PANEL_BYTES } from '../memory/arena.js';
import { widestTile } from './tiles.js';
import { openSums, storeSums } from './variant.js';

/** A tile asks for the right side's row this far ahead, which is mostly in L2. */
const TERMS_AHEAD = 8;

/** What is fixed about one block of a matmul. Results go to a block with rows `PANEL_BYTES` apart. */
export interface DenseShape {
  /** In the left operand, the bytes from one result row to the next, and from one term to the next. */
  readonly rowBytes: number;
  readonly termBytes: number;
  /** What lies between one panel of terms and the next, if the left operand is packed. */
  readonly gap: number;
  readonly rightRowBytes: number;
  readonly vectors: number;
  /** Whether K can take more than one part. */
  readonly hasParts: boolean;
  /** Whether K is long enough for its loop to be worth more code. */
  readonly isLong: boolean;
}

interface Tile {
  readonly rows: number;
  readonly vectors: number;
  readonly k: Int;
  readonly start: Int;
  /** Creeps through what follows this part of a packed right side, so that it is in the cache when its turn comes. */
  readonly upcoming?: Local<Int>;
  readonly unrolling: number;
}

/** `(left, right, block, m, k, start)`. Each sum runs through its terms in order, whatever the tile. */
export function denseBlock(context: Context, shape: DenseShape, heights: readonly number[]): IrFunction {
  const vectorBytes = context.lanes * FLOAT;
  const name = `dense ${Object.values(shape).join(' ')} by ${heights}`;
  return context.module.define(name, (fn, left, right, block, m, k, start) => {
    for (const rows of heights) {
      const widths = evenParts(shape.vectors, widestTile(context, rows)).map((width) => width * vectorBytes);
      const isHot = context.hints && shape.isLong && rows > 1 && rows === heights[0];
      const upcoming =
        isHot && shape.rightRowBytes === PANEL_BYTES ? fn.let(k.mul(PANEL_BYTES).add(right)) : undefined;
      const fits = int(rows - 1).below(m);
      // Eight rows go quicker as two tiles of four than as six and two.
      fn.while(rows === 6 && heights.includes(4) ? fits.and(m.differs(8)) : fits, () => {
        forStrips(fn, widths, (column, bytes) => {
          const tile = { rows, vectors: bytes / vectorBytes, k, start, upcoming, unrolling: isHot ? 2 : 1 };
          emitTile(context, fn, shape, tile, [left, right.add(column), block.add(column)]);
        });
        left.set(left.add(rows * shape.rowBytes));
        block.set(block.add(rows * PANEL_BYTES));
        m.set(m.sub(rows));
      });
    }
  });
}

function emitTile(
  { hints }: Context,
  fn: FunctionBuilder,
  shape: DenseShape,
  tile: Tile,
  starts: readonly Int[],
): void {
  const { rows, vectors, upcoming, unrolling } = tile;
  const { rowBytes, termBytes, rightRowBytes } = shape;
  const [left, right, block] = starts.map((each) => fn.let(each));
  const vectorBytes = fn.lanes * FLOAT;
  const cells = times(rows * vectors, (cell) =>
    at(block, Math.floor(cell / vectors) * PANEL_BYTES + (cell % vectors) * vectorBytes),
  );
  const sums = openSums(fn, cells, shape.hasParts ? tile.start : undefined);
  const prefetches = hints && rows > 1;

  const addTerm = (term: number): void => {
    // Each factor is loaded when it is first needed, so a single row keeps none of the right side in registers.
    const rights: Vec[] = [];
    for (let row = 0; row < rows; row++) {
      const factor = fn.let(load.splat(at(left, row * rowBytes + term * termBytes)));
      for (let vector = 0; vector < vectors; vector++) {
        const loaded = load.vector(at(right, term * rightRowBytes + vector * vectorBytes));
        rights[vector] ??= rows > 1 ? fn.let(loaded) : loaded;
        const sum = sums[row * vectors + vector];
        sum.set(f32.fma(factor, rights[vector], sum));
      }
    }
    for (let line = 0; prefetches && line < vectors * vectorBytes; line += CACHE_LINE)
      fn.prefetch(at(right, (term + TERMS_AHEAD) * rightRowBytes + line));
  };

  const addTerms = (stop: Int): void => {
    // The rows of the next tile down, which may be in another core's cache.
    const below = prefetches && termBytes === FLOAT ? fn.let(left.add(rows * rowBytes)) : undefined;
    const creep = (place: Local<Int> | undefined, bytes: number): void => {
      if (!place) return;
      fn.prefetch(at(place));
      place.set(place.add(bytes));
    };
    const turn = (terms: number): void => {
      times(terms, addTerm);
      creep(below, terms * rows * FLOAT);
      creep(upcoming, Math.ceil((terms * rows * vectors * vectorBytes) / (PANEL - 4)));
      left.set(left.add(terms * termBytes));
      right.set(right.add(terms * rightRowBytes));
    };
    if (unrolling === 1) fn.doWhile(() => turn(1), right.differs(stop));
    else {
      const last = fn.let(stop.sub((unrolling - 1) * rightRowBytes));
      fn.while(right.below(last), () => turn(unrolling));
      fn.while(right.differs(stop), () => turn(1));
    }
  };

  const end = fn.let(right.add(tile.k.mul(rightRowBytes)));
  const addPanel = (): void => {
    addTerms(fn.let(fn.let(right.add(PANEL * rightRowBytes)).min(end)));
    left.set(left.add(shape.gap));
  };
  if (shape.gap === 0) addTerms(end);
  else fn.doWhile(addPanel, right.differs(end));
  storeSums(fn, cells, sums);
}
