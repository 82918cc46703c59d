import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { cellCode } from './cells.js';
import { type Context, cell, rowCount, type TaskCode, THREADS } from './context.js';

/** Sums are split until there are this many threads, or each has this few terms. */
const ENOUGH_THREADS = 2 ** 15;
const FEWEST_TERMS = 16;

export const PARTIALS = `var<workgroup> partials: array<f32, ${THREADS}>;`;

/** The cell of a product's left side that meets row `inner` of its right side. */
export function leftCell(context: Context, product: Tensor, row: string, inner: string): string {
  const [left] = product.operands;
  return product.node.op === 'matmul' ? cell(context, left, row, inner) : cell(context, left, inner, row);
}

/** Adds to `source` the terms of a dense product's cell: every `stride`th, from `first` on. */
export function sumCode(context: Context, product: Tensor, first: string, stride: number): string {
  const right = product.operands[1];
  return `for (var inner = ${first}; inner < ${rowCount(context, right)}; inner += ${stride}u) {
    source += ${leftCell(context, product, 'row', 'inner')} * ${cell(context, right, 'inner', 'column')};
  }`;
}

/** A product with few cells, such as a bias's gradient. Several threads share each cell's sum. */
export function splitProduct(context: Context, kernel: Kernel): TaskCode {
  const product = kernel.source as Tensor;
  const { columns } = product;
  const cells = rowsOf(product, context.capacity) * columns;
  const depth = rowsOf(product.operands[1], context.capacity);
  let parts = 1;
  while (parts < THREADS && cells * parts < ENOUGH_THREADS && depth > parts * FEWEST_TERMS) parts *= 2;
  const span = THREADS / parts;
  const join = `
    partials[thread] = source;
    workgroupBarrier();
    if (part > 0u) { return; }
    for (var other = thread + ${span}u; other < ${THREADS}u; other += ${span}u) { source += partials[other]; }`;
  const body = `
    let at = group * ${span}u + thread % ${span}u;
    let part = thread / ${span}u;
    let row = at / ${columns}u;
    let column = at % ${columns}u;
    let isInside = row < ${rowCount(context, product)};
    var source = 0.0;
    if (isInside) { ${sumCode(context, product, 'part', parts)} }
    ${parts > 1 ? join : ''}
    if (isInside) { ${cellCode(context, kernel)} }`;
  return { groups: Math.ceil(cells / span), body };
}
