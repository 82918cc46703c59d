import { lines } from './context.js';
import type { Tiling } from './tiling.js';

/** The vectors of each operand that a thread loads at a time. */
const FETCHES = 2;

/** The left or right side of a matmul. `outer` runs along the result's rows or columns, and `inner` along the sum. */
export interface Operand {
  readonly name: 'left' | 'right';
  /** Where `outer` starts in this tile, and where it ends in the whole. */
  readonly first: string;
  readonly count: string;
  /** Whether neighbours in memory differ in `inner`. */
  readonly isContiguousInK: boolean;
  readonly load: string;
}

/** The code that takes a tile of an operand, a line for each term of the sums, through shared memory. */
export interface SharedTile {
  /** Loads the tile at `start` into registers, with zeros beyond the last term. */
  readonly fetch: string;
  /** Puts those into shared memory. */
  readonly stage: string;
  /** Reads the vectors of `line` that a thread multiplies: `left0`, `left1` and so on. */
  read(position: string): string;
}

export function tileDepth({ threads, side, blocks }: Tiling): number {
  return (FETCHES * threads) / (side * blocks);
}

export function sharedTileOf(
  tiling: Tiling,
  { name, first, count, isContiguousInK, load }: Operand,
): SharedTile {
  const { threads, side, blocks } = tiling;
  const [depth, vectors] = [tileDepth(tiling), side * blocks];
  // The exclusive or sends threads that write down a column to different memory banks.
  const staged = (vector: string): string =>
    `staged[${name === 'left' ? 0 : FETCHES * threads}u + ((line * ${vectors}u + ${vector}) ^ (line % 8u))]`;
  const forVector = (turn: number, code: string): string => `{
    let at = thread + ${turn * threads}u;
    let line = at ${isContiguousInK ? `% ${depth}` : `/ ${vectors}`}u;
    let vector = at ${isContiguousInK ? `/ ${depth}` : `% ${vectors}`}u;
    ${code}
  }`;
  // Beyond the edge, the last row or column stands in: that needs no branch, and its sums are never used.
  const fetchCell = (turn: number, lane: number): string => `{
    let outer = min(${first} + vector / ${side}u * ${4 * side}u + vector % ${side}u + ${lane * side}u, ${count} - 1u);
    ${name}Next${turn}[${lane}] = ${load};
  }`;
  const fetchVector = (turn: number): string => `
    var ${name}Next${turn} = vec4f();
    ${forVector(turn, `let inner = start + line; if (inner < depth) { ${lines(4, (lane) => fetchCell(turn, lane))} }`)}`;
  return {
    fetch: lines(FETCHES, fetchVector),
    stage: lines(FETCHES, (turn) => forVector(turn, `${staged('vector')} = ${name}Next${turn};`)),
    read: (position) => lines(blocks, (at) => `let ${name}${at} = ${staged(`${at * side}u + ${position}`)};`),
  };
}
