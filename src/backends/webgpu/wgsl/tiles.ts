import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { cellCode } from './cells.js';
import { type Context, cell, type JobCode, lines, rowCount, transposesLeft } from './context.js';
import { sharedTileOf, tileDepth } from './shared-tiles.js';
import { type Tiling, tilingFor } from './tiling.js';

/** A dense matmul, a tile to each workgroup. The operands' next tiles are on their way while the staged ones are multiplied. */
export function tiledMatmul(context: Context, kernel: Kernel): JobCode {
  const matmul = kernel.source as Tensor;
  const [left, right] = matmul.operands;
  const tiling = tilingFor(context, matmul);
  const { threads, side, blocks } = tiling;
  const size = 4 * side * blocks;
  const across = Math.ceil(matmul.columns / size);
  const parts = threads / side ** 2;
  const turns = Math.ceil(Math.min(tileDepth(tiling), rowsOf(right, context.capacity)) / parts);
  const isPlain = !transposesLeft(matmul);
  const leftTile = sharedTileOf(tiling, {
    name: 'left',
    first: 'top',
    count: 'rows',
    isContiguousInK: isPlain,
    load: isPlain ? cell(context, left, 'outer', 'inner') : cell(context, left, 'inner', 'outer'),
  });
  const rightTile = sharedTileOf(tiling, {
    name: 'right',
    first: 'leftmost',
    count: 'columns',
    isContiguousInK: context.transposedViews.has(right),
    load: cell(context, right, 'inner', 'outer'),
  });
  const sums = 4 * blocks ** 2;
  const multiplyAdd = (at: number): string =>
    `sum${at} += left${Math.floor(at / 4 / blocks)}[${at % 4}] * right${(at >> 2) % blocks};`;
  const body = `
    let rows = ${rowCount(context, matmul)};
    let columns = ${matmul.columns}u;
    let depth = ${rowCount(context, right)};
    let top = group / ${across}u * ${size}u;
    let leftmost = group % ${across}u * ${size}u;
    if (top >= rows) { return; }
    let part = thread / ${side ** 2}u;
    let y = thread / ${side}u % ${side}u;
    let x = thread % ${side}u;
    ${lines(sums, (at) => `var sum${at} = vec4f();`)}
    for (var start = 0u; ; start += ${tileDepth(tiling)}u) {
      ${leftTile.fetch}
      ${rightTile.fetch}
      if (start > 0u) {
        for (var turn = 0u; turn < ${turns}u; turn++) {
          let line = turn * ${parts}u + part;
          ${leftTile.read('y')}
          ${rightTile.read('x')}
          ${lines(sums, multiplyAdd)}
        }
        workgroupBarrier();
      }
      if (start >= depth) { break; }
      ${leftTile.stage}
      ${rightTile.stage}
      workgroupBarrier();
    }
    ${lines(blocks ** 2, (block) => finishBlock(context, kernel, tiling, block))}`;
  // Both operands' tiles take as much room as a block's sums: with 256 threads, the 16 KiB that every device has.
  return { groups: Math.ceil(rowsOf(matmul, context.capacity) / size) * across, staged: 4 * threads, body };
}

/** Adds up the parts of a block's sums, in a fixed order, and shares its elementwise work out among all threads. */
function finishBlock(
  context: Context,
  kernel: Kernel,
  { threads, side, blocks }: Tiling,
  block: number,
): string {
  const size = 4 * side;
  return `
    ${lines(4, (at) => `staged[(part * 4u + ${at}u) * ${side ** 2}u + y * ${side}u + x] = sum${4 * block + at};`)}
    workgroupBarrier();
    for (var at = thread; at < ${size ** 2}u; at += ${threads}u) {
      let row = top + ${Math.floor(block / blocks) * size}u + at / ${size}u;
      let column = leftmost + ${(block % blocks) * size}u + at % ${size}u;
      if (row < rows && column < columns) {
        var source = 0.0;
        for (var other = 0u; other < ${threads / side ** 2}u; other++) {
          source += staged[(other * ${size}u + at / ${size}u) * ${side}u + at % ${side}u][at / ${side}u % 4u];
        }
        ${cellCode(context, kernel)}
      }
    }
    workgroupBarrier();`;
}
