import type { Op } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import { isConstant } from '../../../plan/lower.js';
import type { Kernel } from '../../../plan/plan.js';
import { opOf } from '../../../plan/roles.js';
import { f32x4, type Vec, v128 } from '../assembler/values.js';
import type { LaneMath, Lanes } from './lanes.js';

/** How a kernel gets at what it does not compute from other cells. */
export interface CellSources {
  load(value: Tensor): Lanes;
  random(value: Tensor): Lanes;
  /** `indices` are whole, and within the row. */
  take(matrix: Tensor, indices: Lanes): Lanes;
}

const SIGN_BIT = 1 << 31;

type Instruction = (...operands: Vec[]) => Vec;

/** The operations that are one instruction. `compute` has a case for each of the others. */
const INSTRUCTIONS = {
  floor: f32x4.floor,
  sqrt: f32x4.sqrt,
  add: f32x4.add,
  sub: f32x4.sub,
  mul: f32x4.mul,
  div: f32x4.div,
  max: f32x4.pmax,
} satisfies Partial<Record<Op, Instruction>>;

const COMPARISONS: Partial<Record<Op, Instruction>> = {
  greater: f32x4.gt,
  equal: f32x4.eq,
};

/** Emits a kernel's elementwise values for one group of lanes, each when it is first asked for. */
export function cellEmitter(kernel: Kernel, math: LaneMath, sources: CellSources): (value: Tensor) => Lanes {
  const emitted = new Map<Tensor, Lanes>();

  const lanesOf = (value: Tensor): Lanes => {
    if (!emitted.has(value))
      emitted.set(value, kernel.computed.has(value) ? compute(value) : sources.load(value));
    return emitted.get(value) as Lanes;
  };

  const maskOf = (condition: Tensor): Lanes => {
    const compare = kernel.computed.has(condition) && COMPARISONS[condition.node.op];
    return compare
      ? math.map(compare, ...condition.operands.map(lanesOf))
      : math.map(f32x4.ne, lanesOf(condition), 0);
  };

  const compute = (value: Tensor): Lanes => {
    const op = opOf(value, 'cell');
    const [a, b, c] = value.operands;
    const product = value.operands.find(
      (operand) => operand.node.op === 'mul' && kernel.computed.has(operand),
    );
    if (op === 'add' && product) {
      return math.multiplyAdd(
        lanesOf(product.operands[0]),
        lanesOf(product.operands[1]),
        lanesOf(product === a ? b : a),
      );
    }
    switch (op) {
      case 'broadcast':
        return lanesOf(a);
      // V8 would build the sign's mask anew for each vector.
      case 'neg':
        return math.map(v128.xor, lanesOf(a), math.bits(SIGN_BIT));
      case 'abs':
        return math.map(v128.and, lanesOf(a), math.bits(~SIGN_BIT));
      case 'exp':
      case 'log':
        return math[op](lanesOf(a));
      case 'greater':
      case 'equal':
        return math.map(v128.and, maskOf(value), 1);
      case 'select':
        if (isConstant(b, 0)) return math.map(v128.andNot, lanesOf(c), maskOf(a));
        if (isConstant(c, 0)) return math.map(v128.and, lanesOf(b), maskOf(a));
        return math.map(v128.select, lanesOf(b), lanesOf(c), maskOf(a));
      case 'random':
        return sources.random(value);
      case 'take': {
        // With the bound first, a NaN index becomes 0 and cannot reach outside the row.
        const bounded = math.map(f32x4.pmin, math.map(f32x4.pmax, 0, lanesOf(b)), a.columns - 1);
        return sources.take(a, math.map(f32x4.floor, bounded));
      }
      default:
        return math.map(INSTRUCTIONS[op], ...value.operands.map(lanesOf));
    }
  };

  return lanesOf;
}
