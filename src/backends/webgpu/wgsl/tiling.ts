import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Context } from './context.js';

/**
 * A square of `side` x `side` threads covers a tile of `blocks` x `blocks` blocks. Each thread holds 4 x 4 cells of
 * every block, `side` apart, so that neighbouring threads touch neighbouring words. A workgroup has several such
 * squares, which share out the terms of the sums.
 */
export interface Tiling {
  readonly threads: number;
  readonly side: number;
  readonly blocks: number;
}

/** Largest first. A large tile loads less for each term, but a small one gives a small matmul more threads. */
const SIZES = [
  { side: 8, blocks: 2 },
  { side: 8, blocks: 1 },
];
const SMALLEST = { side: 4, blocks: 1 };

/** The largest tile of which a matmul has enough to fill the device. */
export function tilingFor({ capacity, fewestTiles, threads }: Context, matmul: Tensor): Tiling {
  const [rows, columns] = [rowsOf(matmul, capacity), matmul.columns];
  const fills = ({ side, blocks }: typeof SMALLEST): boolean => {
    const size = 4 * side * blocks;
    return 2 * Math.min(rows, columns) > size && rows * columns >= fewestTiles * size ** 2;
  };
  return { threads, ...(SIZES.find(fills) ?? SMALLEST) };
}
