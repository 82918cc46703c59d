import { Interpreter } from '../graph/interpreter.js';
import { isElementwise, sameShape, topologicalSort, ZERO_CLOCK } from '../graph/primitives.js';
import { apply, SCALAR, scalar, select, Tensor } from '../graph/tensor.js';
import type { DotsPreference } from './plan.js';
import { hasRole, type OpWith } from './roles.js';

/** What lowering needs to know of a backend. */
export interface Capabilities {
  readonly prefersDots?: DotsPreference;
  /** Whether an overflow gives infinity. WGSL leaves it undefined, so by default no expansion relies on it. */
  readonly hasInfinity?: boolean;
}

/** e to this is just under 2¹²⁶, the largest divisor for which WGSL promises an accurate quotient. */
const LARGEST_EXPONENT = 87;

/** The polynomial of degree 8 that is nearest to ln(1 + t) / t for 0 ≤ t ≤ 1, and exact at 0. It is within 4e-8. */
const LOG1P_SERIES = [
  0.0053648166, -0.030065764, 0.07920449, -0.13753799, 0.19153653, -0.24857163, 0.33321324, -0.49999648, 1,
];
/** tanh x / x in powers of x². Below 0.1 it is exact to float32. */
const TANH_SERIES = [2 / 15, -1 / 3, 1];

/**
 * Primitives that exist for their derivative or their name, in terms of those that backends implement.
 * `exp` is for a power that may be too large for float32, and is then only divided by.
 */
const EXPANSIONS: Record<OpWith<'expanded'>, (x: Tensor, exp: (x: Tensor) => Tensor) => Tensor> = {
  detach: (x) => x,
  sigmoid: (x, exp) => scalar(1).div(exp(x.neg()).add(1)),
  softplus: (x) => {
    // Not by `log`, since 1 + t rounds a small t away.
    const t = x.abs().neg().exp();
    return x.max(0).add(polynomial(t, LOG1P_SERIES).mul(t));
  },
  tanh: (x, exp) => {
    // Near 0 the exponential form cancels.
    const far = scalar(1).sub(scalar(2).div(exp(x.add(x)).add(1)));
    return select(x.abs().greater(0.1), far, polynomial(x.square(), TANH_SERIES).mul(x));
  },
  // As a matmul it gets an epilogue, threads and a fixed order of summation for nothing.
  columnSum: (x) => scalar(1).broadcast({ rows: x.rows, columns: 1 }).matmulTransposed(x),
};

/** Rewrites a graph into fewer kinds of primitive, with constants folded and each value computed once. */
export class Lowering {
  readonly #prefersDots?: DotsPreference;
  readonly #exp: (x: Tensor) => Tensor;
  readonly #lowered = new Map<Tensor, Tensor>();
  readonly #interned = new Map<string, Tensor>();
  readonly #ids = new Map<Tensor, number>();

  constructor({ prefersDots, hasInfinity }: Capabilities = {}) {
    this.#exp = (x) => (hasInfinity ? x : x.min(LARGEST_EXPONENT)).exp();
    this.#prefersDots = prefersDots;
  }

  of(root: Tensor): Tensor {
    for (const value of topologicalSort([root], (known) => this.#lowered.has(known))) {
      const result = this.#rewrite(value);
      this.#lowered.set(value, result).set(result, result);
    }
    return this.#lowered.get(root) as Tensor;
  }

  #rewrite(value: Tensor): Tensor {
    const { node } = value;
    const operands = value.operands.map((operand) => this.#lowered.get(operand) as Tensor);
    if (hasRole(node.op, 'expanded')) return this.of(EXPANSIONS[node.op](operands[0], this.#exp));
    if (node.op === 'columnIndex') return this.#intern(folded(value));
    if (node.op === 'transpose' && operands[0].node.op === 'transpose') return operands[0].operands[0];
    const rebuilt = new Tensor(node, operands, value);
    if (node.op === 'matmul' && this.#prefersDots?.(rebuilt)) {
      return this.#intern(
        new Tensor({ op: 'rowDots' }, [operands[0], this.of(operands[1].transpose())], value),
      );
    }
    if (!isElementwise(node.op)) return this.#intern(rebuilt, value);

    // Elementwise operations broadcast by themselves, so the small value is computed first and spread last.
    const small = operands.map((operand) =>
      operand.node.op === 'broadcast' ? operand.operands[0] : operand,
    );
    const core = node.op === 'broadcast' ? small[0] : this.#simplify(apply(node.op, ...small));
    return sameShape(core, value) ? core : this.#intern(core.broadcast(value));
  }

  #simplify(value: Tensor): Tensor {
    const { op } = value.node;
    const [a, b] = value.operands;
    if (value.operands.every(({ node }) => node.op === 'constant')) return this.#intern(folded(value));
    if ((op === 'mul' || op === 'div') && isConstant(b, 1)) return a;
    if (op === 'mul' && isConstant(a, 1)) return b;
    if (op === 'neg' && a.node.op === 'neg') return a.operands[0];
    return this.#intern(value);
  }

  /** The one tensor that stands for all that are computed like `value`. */
  #intern(value: Tensor, original = value): Tensor {
    const { node } = value;
    const isTable = node.op === 'constant' && !sameShape(value, SCALAR);
    if (node.op === 'variable' || isTable) return original;
    const details = node.op === 'constant' ? `${node.values[0]} ${1 / node.values[0]}` : Object.values(node);
    const key = `${details} ${value.rows} ${value.columns} ${value.operands.map((operand) => this.#idOf(operand))}`;
    if (!this.#interned.has(key)) this.#interned.set(key, value);
    return this.#interned.get(key) as Tensor;
  }

  #idOf(value: Tensor): number {
    if (!this.#ids.has(value)) this.#ids.set(value, this.#ids.size);
    return this.#ids.get(value) as number;
  }
}

export function isConstant({ node }: Tensor, number: number): boolean {
  return node.op === 'constant' && node.values.length === 1 && node.values[0] === number;
}

function folded(value: Tensor): Tensor {
  const interpreter = new Interpreter([value], 0);
  interpreter.run(0, ZERO_CLOCK);
  return new Tensor({ op: 'constant', values: interpreter.valuesOf(value) }, [], value);
}

/** Horner's rule, highest power first. */
function polynomial(x: Tensor, [highest, ...rest]: readonly number[]): Tensor {
  return rest.reduce((sum, coefficient) => x.mul(sum).add(coefficient), scalar(highest));
}
