import { rowsOf } from '../../../graph/interpreter.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import { nameOf } from '../../backend.js';
import { sparseUpload } from '../uploads.js';
import { cellCode } from './cells.js';
import { type Context, cell, type JobCode, lines, rowCount, slot, transposesLeft } from './context.js';

/** Terms of a sum that are written out. Drivers leave a loop to wait for each term's loads in turn. */
const UNROLLED = 32;

const REDUCTIONS: Record<OpWith<'reduction'>, (total: string, value: string) => string> = {
  rowSum: (total, value) => `${total} + ${value}`,
  rowMax: (total, value) => `max(${total}, ${value})`,
};

/** Kernels that stay within their rows. A row belongs to some lanes of one workgroup, which meet between kernels. */
export function rowProgram(context: Context, kernels: readonly Kernel[]): JobCode {
  const { shape } = kernels[0];
  const widest = Math.max(...kernels.map((kernel) => kernel.shape.columns));
  const lanes = Math.min(context.threads, 2 ** Math.ceil(Math.log2(widest)));
  const rowsPerGroup = context.threads / lanes;
  const body = `
    let row = group * ${rowsPerGroup}u + thread / ${lanes}u;
    let lane = thread % ${lanes}u;
    let isInside = row < ${rowCount(context, shape)};
    ${kernels.map((kernel) => pass(context, kernel, lanes)).join(lanes > 1 ? '\nstorageBarrier();\n' : '\n')}`;
  return { groups: Math.ceil(rowsOf(shape, context.capacity) / rowsPerGroup), staged: context.threads, body };
}

function pass(context: Context, kernel: Kernel, lanes: number): string {
  const { source, reductions, shape } = kernel;
  const combine = (at: number, value: string): string =>
    REDUCTIONS[opOf(reductions[at], 'reduction')](`total${at}`, value);
  // A lane starts from its first value, since WGSL has no infinity to start a maximum from.
  const reduce = (value: string, at: number): string =>
    `total${at} = select(${combine(at, value)}, ${value}, column == lane);`;
  const join = (at: number): string => `
    staged[thread].x = total${at};
    workgroupBarrier();
    if (isInside && lane == 0u) {
      for (var other = 1u; other < ${Math.min(lanes, shape.columns)}u; other++) {
        total${at} = ${combine(at, 'staged[thread + other].x')};
      }
      ${cell(context, reductions[at], 'row', '0u')} = total${at};
    }
    workgroupBarrier();`;
  return `{
    ${lines(reductions.length, (at) => `var total${at} = 0.0;`)}
    if (isInside) {
      for (var column = lane; column < ${shape.columns}u; column += ${lanes}u) {
        ${source ? sourceCode(context, source) : ''}
        ${cellCode(context, kernel, reduce)}
      }
    }
    ${lines(reductions.length, join)}
  }`;
}

function sourceCode(context: Context, source: Tensor): string {
  const [left, right] = source.operands;
  if (source.node.op === 'transpose') return `let source = ${cell(context, left, 'column', 'row')};`;
  if (!context.plan.sparseInputs.has(left)) return denseSum(context, left, right);
  const name = nameOf(left);
  const byColumn = transposesLeft(source);
  const bounds = context.slots.ofUpload(`${source.node.op} of ${name}`, sparseUpload(name, byColumn));
  return `var source = 0.0;
    for (var entry = uploads[${slot(bounds)} + row]; entry < uploads[${slot(bounds)} + row + 1u]; entry += 2u) {
      source += bitcast<f32>(uploads[entry + 1u]) * ${cell(context, right, 'uploads[entry]', 'column')};
    }`;
}

function denseSum(context: Context, left: Tensor, right: Tensor): string {
  const rest = left.columns % UNROLLED;
  const term = (inner: string): string =>
    `source += ${cell(context, left, 'row', inner)} * ${cell(context, right, inner, 'column')};`;
  return `var source = 0.0;
    ${lines(rest, (at) => term(`${at}u`))}
    for (var first = ${rest}u; first < ${left.columns}u; first += ${UNROLLED}u) {
      ${lines(rest < left.columns ? UNROLLED : 0, (at) => term(`(first + ${at}u)`))}
    }`;
}
