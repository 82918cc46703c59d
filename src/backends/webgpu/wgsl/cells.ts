import { COUNTER_STRIDE, MIX_MULTIPLIERS, MIX_SHIFTS } from '../../../core/random.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Kernel } from '../../../plan/plan.js';
import { type OpWith, opOf } from '../../../plan/roles.js';
import { type Context, cell, slot, tableRow } from './context.js';

/** The elementwise primitives that are left after lowering. */
const FORMULAS: Record<
  Exclude<OpWith<'cell'>, 'random' | 'take' | 'slice' | 'tile' | 'gather'>,
  (...operands: string[]) => string
> = {
  broadcast: (x) => x,
  neg: (x) => `-${x}`,
  abs: (x) => `abs(${x})`,
  floor: (x) => `floor(${x})`,
  sqrt: (x) => `sqrt(${x})`,
  exp: (x) => `exp(${x})`,
  log: (x) => `log(${x})`,
  add: (a, b) => `rounded(${a} + ${b})`,
  sub: (a, b) => `rounded(${a} - ${b})`,
  mul: (a, b) => `${a} * ${b}`,
  div: (a, b) => `${a} / ${b}`,
  max: (a, b) => `larger(${a}, ${b})`,
  greater: (a, b) => `f32(${a} > ${b})`,
  equal: (a, b) => `f32(${a} == ${b})`,
  select: (condition, a, b) => `select(${b}, ${a}, ${condition} != 0.0)`,
};

/**
 * The functions that cells call. `randomUnit` gives the same bits as its namesake on the CPU. Two go through integers,
 * since drivers rewrite float arithmetic as if it were exact and had no NaN:
 * - `rounded` hides a sum behind a zero that no compiler can foresee, or Kahan's compensation would cancel out.
 * - `larger` keeps a NaN in its first operand, as on the CPU, or a ReLU would hide an overflow.
 */
export function cellFunctions({ slots }: Context): string {
  return `
fn rounded(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ (${slot(slots.rows)} >> 31u));
}

fn larger(a: f32, b: f32) -> f32 {
  let bits = bitcast<u32>(a);
  return bitcast<f32>(select(bitcast<u32>(max(a, b)), bits, (bits << 1u) > 0xff000000u));
}

fn byteOf(word: u32, at: u32) -> f32 {
  return f32((word >> (at % 4u * 8u)) & 255u);
}

fn randomUnit(key: u32, counter: u32) -> f32 {
  var bits = ((counter + 1u) * ${COUNTER_STRIDE}u) ^ key;
  bits = (bits ^ (bits >> ${MIX_SHIFTS[0]}u)) * ${MIX_MULTIPLIERS[0]}u;
  bits = (bits ^ (bits >> ${MIX_SHIFTS[1]}u)) * ${MIX_MULTIPLIERS[1]}u;
  return (f32((bits ^ (bits >> ${MIX_SHIFTS[2]}u)) >> 9u) + 0.5) * 0x1p-23f;
}`;
}

/**
 * A kernel's elementwise work at `row` and `column`, given its source's value in `source`.
 * `reduce` gives the statement that takes in the value of each reduction's operand.
 */
export function cellCode(
  context: Context,
  kernel: Kernel,
  reduce?: (value: string, at: number) => string,
): string {
  const statements: string[] = [];
  const names = new Map<Tensor, string>(kernel.source ? [[kernel.source, 'source']] : []);
  const define = (value: Tensor, expression: string): string => {
    const name = `v${names.size}`;
    names.set(value, name);
    statements.push(`let ${name} = ${expression};`);
    return name;
  };
  const use = (value: Tensor): string =>
    names.get(value) ?? define(value, cell(context, value, 'row', 'column'));
  const formula = (value: Tensor): string => {
    const { node, operands, columns } = value;
    if (node.op === 'random') {
      return `randomUnit(${slot(context.slots.ofStream(node.stream))}, row * ${columns}u + column)`;
    }
    const [table, index] = operands;
    const inRow = (column: string): string =>
      cell(context, table, 'row', `min(${column}, ${table.columns - 1}u)`);
    if (node.op === 'take') return inRow(`u32(max(${use(index)}, 0.0))`);
    if (node.op === 'tile') return inRow(`column % ${table.columns}u`);
    if (node.op === 'gather') return cell(context, table, tableRow(context, index, 'row', table), 'column');
    if (node.op === 'slice') {
      // A column before the first wraps round to a large one.
      const from = `column + ${node.start >>> 0}u`;
      return `select(0.0, ${inRow(from)}, ${from} < ${table.columns}u)`;
    }
    return FORMULAS[opOf(value, 'cell') as keyof typeof FORMULAS](...operands.map(use));
  };

  for (const value of kernel.computed) define(value, formula(value));
  // These come after every load, since a store may overwrite what the cell reads.
  const effects = [
    ...kernel.reductions.map(({ operands }, at) => reduce?.(use(operands[0]), at)),
    ...kernel.stores.map(({ value, target }) => `${cell(context, target, 'row', 'column')} = ${use(value)};`),
  ];
  return [...statements, ...effects].join('\n');
}
