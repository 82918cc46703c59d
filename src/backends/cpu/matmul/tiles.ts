import { evenParts, times } from '../loops.js';
import { PANEL } from '../memory/arena.js';
import type { TargetFeatures } from '../targets/target.js';

const MAX_TILE_ROWS = 8;
/** A core starts two multiply-adds and two loads in a cycle, and a multiply-add takes four cycles. */
const [PER_CYCLE, LATENCY] = [2, 4];

/**
 * The most vectors across that a tile of sums can have in registers. Engines without fused multiply-add are also
 * those that load all of an iteration's operands first, and so need more registers.
 */
export function widestTile({ fma, registers }: TargetFeatures, rows: number): number {
  if (rows === 1) return fma ? 8 : 6;
  return Math.floor((registers - 1 - (fma ? 0 : rows)) / (rows + 1));
}

/** The cycles that tiles of this height take for one term of a block that is `vectors` wide. */
function tileCycles(target: TargetFeatures, rows: number, vectors: number): number {
  return evenParts(vectors, widestTile(target, rows)).reduce(
    (sum, width) => sum + Math.max((rows * width) / PER_CYCLE, (rows + width) / PER_CYCLE, LATENCY),
    0,
  );
}

/**
 * Tile heights for the blocks of a result that has `m` rows or, unless that `isExact`, any fewer. The first does
 * most of the work, and the others finish a block.
 */
export function tileHeights(target: TargetFeatures, m: number, vectors: number, isExact: boolean): number[] {
  const tallest = Math.min(m, target.fma ? MAX_TILE_ROWS : vectors === 1 ? 6 : vectors === 2 ? 4 : 2);
  const heights = times(tallest, (shorter) => tallest - shorter);
  const cycles = heights.map((rows) => tileCycles(target, rows, vectors) / rows);
  const best = heights[cycles.indexOf(Math.min(...cycles))];
  const blocks = isExact ? [Math.min(m, PANEL), m % PANEL] : [1, Math.min(4, best), best, m < PANEL ? m : 0];
  const needed = new Set(blocks.flatMap((rows) => cover(rows, best)));
  return [...needed].sort((a, b) => b - a);
}

/** The tiles that a block of so many rows is cut into. */
function cover(rows: number, best: number): number[] {
  if (rows === 0) return [];
  const height = best === 6 && rows === 8 ? 4 : Math.min(rows, best);
  return [height, ...cover(rows - height, best)];
}
