import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { cellCode } from './cells.js';
import { type Context, cell, lines, rowCount, type TaskCode, THREADS } from './context.js';
import { leftCell } from './sums.js';

/** A workgroup is a square of threads. Each holds a vector's worth of rows and of columns in every block. */
const SIDE = Math.sqrt(THREADS);
const BLOCK = 4 * SIDE;
const MOST_BLOCKS = 2;
/** The terms of each sum that are staged at a time. */
const SLAB = 16;
/** One vector more than a slab's line needs, so that threads which write down a column hit different banks. */
const PITCH = MOST_BLOCKS * SIDE + 1;

export const SLABS = `
var<workgroup> leftSlab: array<vec4f, ${SLAB * PITCH}>;
var<workgroup> rightSlab: array<vec4f, ${SLAB * PITCH}>;`;

/** The blocks along each side of the largest tile of which a product has enough to fill the device, or 0. */
export function blocksFor({ capacity, fewestTiles }: Context, product: Tensor): number {
  const tiles = (size: number): number => (rowsOf(product, capacity) * product.columns) / size ** 2;
  const isThin = Math.min(rowsOf(product, capacity), product.columns) * 4 < BLOCK;
  if (isThin || tiles(BLOCK) < fewestTiles) return 0;
  // Large tiles load half as much, but their registers leave room for few at a time.
  return tiles(MOST_BLOCKS * BLOCK) >= 4 * fewestTiles ? MOST_BLOCKS : 1;
}

/**
 * A dense product, a tile to each workgroup, with slabs of both sides staged in shared memory. A vector's
 * four cells lie `SIDE` apart, so that neighbouring threads always touch neighbouring words.
 */
export function tiledProduct(context: Context, kernel: Kernel, blocks: number): TaskCode {
  const product = kernel.source as Tensor;
  const right = product.operands[1];
  const size = blocks * BLOCK;
  const across = Math.ceil(product.columns / size);
  const sums = Array.from({ length: 4 * blocks ** 2 }, (_, at) => `sum${at}`);
  const multiplyAdd = (at: number): string => {
    const line = Math.floor(at / blocks);
    return `${sums[at]} += left${line >> 2}[${line & 3}] * right${at % blocks};`;
  };
  const stageLeft = stage(blocks, {
    slab: 'leftSlab',
    first: 'top',
    count: 'rows',
    runsInward: product.node.op === 'matmul',
    load: leftCell(context, product, 'outer', 'inner'),
  });
  const stageRight = stage(blocks, {
    slab: 'rightSlab',
    first: 'leftmost',
    count: `${product.columns}u`,
    runsInward: context.sideways.has(right),
    load: cell(context, right, 'inner', 'outer'),
  });
  const body = `
    let rows = ${rowCount(context, product)};
    let depth = ${rowCount(context, right)};
    let top = group / ${across}u * ${size}u;
    let leftmost = group % ${across}u * ${size}u;
    if (top >= rows) { return; }
    let y = thread / ${SIDE}u;
    let x = thread % ${SIDE}u;
    ${lines(sums.length, (at) => `var ${sums[at]} = vec4f();`)}
    for (var start = 0u; start < depth; start += ${SLAB}u) {
      ${stageLeft}
      ${stageRight}
      workgroupBarrier();
      for (var line = 0u; line < ${SLAB * PITCH}u; line += ${PITCH}u) {
        ${lines(blocks, (block) => `let left${block} = leftSlab[line + ${block * SIDE}u + y];`)}
        ${lines(blocks, (block) => `let right${block} = rightSlab[line + ${block * SIDE}u + x];`)}
        ${lines(sums.length, multiplyAdd)}
      }
      workgroupBarrier();
    }
    var sums = array(${sums});
    for (var at = 0u; at < ${4 * sums.length}u; at++) {
      let row = top + at / ${4 * blocks}u * ${SIDE}u + y;
      let column = leftmost + at % ${4 * blocks}u * ${SIDE}u + x;
      if (row < rows && column < ${product.columns}u) {
        let source = sums[at / 4u][at % 4u];
        ${cellCode(context, kernel)}
      }
    }`;
  return { groups: Math.ceil(rowsOf(product, context.capacity) / size) * across, body };
}

/** One side of a product. `outer` runs along the result's rows or columns, and `inner` along the sum. */
interface Side {
  readonly slab: string;
  /** Where `outer` starts in this tile, and where it ends in the whole. */
  readonly first: string;
  readonly count: string;
  /** Whether neighbours in memory differ in `inner`. */
  readonly runsInward: boolean;
  readonly load: string;
}

/** Copies a slab into shared memory, with zeros beyond the edges. */
function stage(blocks: number, { slab, first, count, runsInward, load }: Side): string {
  const vectors = blocks * SIDE;
  const fetch = (lane: number): string => `{
    let outer = base + ${lane * SIDE}u;
    if (outer < ${count}) { values[${lane}] = ${load}; }
  }`;
  return `for (var at = thread; at < ${SLAB * vectors}u; at += ${THREADS}u) {
    let line = ${runsInward ? `at % ${SLAB}u` : `at / ${vectors}u`};
    let vector = ${runsInward ? `at / ${SLAB}u` : `at % ${vectors}u`};
    let inner = start + line;
    let base = ${first} + vector / ${SIDE}u * ${BLOCK}u + vector % ${SIDE}u;
    var values = vec4f();
    if (inner < depth) { ${lines(4, fetch)} }
    ${slab}[line * ${PITCH}u + vector] = values;
  }`;
}
