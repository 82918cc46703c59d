import type { Op } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import { isConstant } from '../../../plan/lower.js';
import type { Kernel } from '../../../plan/plan.js';
import { opOf } from '../../../plan/roles.js';
import { f32, i32, type Mask, type Vec } from '../ir/values.js';
import type { VectorMath } from './math.js';

/** How a kernel gets at what it does not compute from other cells. */
export interface CellSources {
  load(value: Tensor): Vec;
  random(value: Tensor): Vec;
  /** `indices` are whole, and within the row. */
  take(matrix: Tensor, indices: Vec): Vec;
  /** For a `slice` or a `tile`. */
  shifted(value: Tensor): Vec;
  gather(value: Tensor): Vec;
}

const SIGN_BIT = 1 << 31;

/** The operations that are one instruction. `compute` has a case for each of the others. */
const INSTRUCTIONS = {
  floor: f32.floor,
  sqrt: f32.sqrt,
  add: f32.add,
  sub: f32.sub,
  mul: f32.mul,
  div: f32.div,
  max: f32.max,
} satisfies Partial<Record<Op, unknown>>;

const COMPARISONS: Partial<Record<Op, (a: Vec, b: Vec) => Mask>> = { greater: f32.gt, equal: f32.eq };

/** Emits a kernel's elementwise values for one vector of cells, each when it is first asked for. */
export function cellEmitter(kernel: Kernel, math: VectorMath, sources: CellSources): (value: Tensor) => Vec {
  const emitted = new Map<Tensor, Vec>();

  const vectorOf = (value: Tensor): Vec => {
    if (!emitted.has(value))
      emitted.set(value, kernel.computed.has(value) ? compute(value) : sources.load(value));
    return emitted.get(value) as Vec;
  };

  const maskOf = (condition: Tensor): Mask => {
    const compare = kernel.computed.has(condition) && COMPARISONS[condition.node.op];
    const [a, b] = condition.operands;
    return compare ? compare(vectorOf(a), vectorOf(b)) : f32.ne(vectorOf(condition), math.float(0));
  };

  const compute = (value: Tensor): Vec => {
    const op = opOf(value, 'cell');
    const [a, b, c] = value.operands;
    const product = value.operands.find(
      (operand) => operand.node.op === 'mul' && kernel.computed.has(operand),
    );
    if (op === 'add' && product)
      return math.map(f32.fma, ...[...product.operands, product === a ? b : a].map(vectorOf));
    switch (op) {
      case 'broadcast':
        return vectorOf(a);
      case 'neg':
        return math.map(i32.xor, vectorOf(a), math.bits(SIGN_BIT));
      case 'abs':
        return math.map(i32.and, vectorOf(a), math.bits(~SIGN_BIT));
      case 'exp':
      case 'log':
        return math[op](vectorOf(a));
      case 'greater':
      case 'equal':
        return math.select(maskOf(value), 1, 0);
      case 'select': {
        const [then, otherwise] = [b, c].map((side) => (isConstant(side, 0) ? 0 : vectorOf(side)));
        return math.select(maskOf(a), then, otherwise);
      }
      case 'random':
      case 'gather':
        return sources[op](value);
      case 'slice':
      case 'tile':
        return sources.shifted(value);
      case 'take': {
        // With the bound first, a NaN index becomes 0 and cannot reach outside the row.
        const bounded = math.map(f32.min, math.map(f32.max, 0, vectorOf(b)), a.columns - 1);
        return sources.take(a, math.map(f32.floor, bounded));
      }
      default:
        return math.map(INSTRUCTIONS[op], ...value.operands.map(vectorOf));
    }
  };

  return vectorOf;
}
