import { clamped, Interpreter } from '../graph/interpreter.js';
import { isElementwise, sameShape, topologicalSort, ZERO_CLOCK } from '../graph/primitives.js';
import { MAX_TABLE_ROWS } from '../graph/shapes.js';
import { apply, SCALAR, scalar, select, Tensor } from '../graph/tensor.js';
import { isWeight } from '../graph/weights.js';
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

/** Past this, it takes less memory to make a sparse batch dense. */
const MAX_SELECTOR_VALUES = 2 ** 24;

/** The polynomial of degree 8 that is nearest to ln(1 + t) / t for 0 ≤ t ≤ 1, and exact at 0. It is within 4e-8. */
const LOG1P_SERIES = [
  0.0053648166, -0.030065764, 0.07920449, -0.13753799, 0.19153653, -0.24857163, 0.33321324, -0.49999648, 1,
];
/** tanh x / x in powers of x². Below 0.1 it is exact to float32. */
const TANH_SERIES = [2 / 15, -1 / 3, 1];
/** cos x in powers of x², for |x| ≤ π. It is within 3e-8. */
const COS_SERIES = [
  1.72119348e-9, -2.70699866e-7, 2.47689661e-5, -0.00138877611, 0.0416664804, -0.499999884, 1,
];
/** The first part of 2π. It has few bits, so that its product with a whole number is exact. */
const TURN_HIGH = 201 / 32;

/**
 * Primitives that exist for their derivative or their name, in terms of those that backends implement.
 * `exp` is for a power that may be too large for float32, and is then only divided by.
 */
const EXPANSIONS: Record<
  OpWith<'expanded'>,
  (x: Tensor, exp: (x: Tensor) => Tensor, result: Tensor) => Tensor
> = {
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
  cos: (x) => {
    const turns = x
      .mul(0.5 / Math.PI)
      .add(0.5)
      .floor();
    const rest = turns.mul(TURN_HIGH - 2 * Math.PI).add(turns.mul(-TURN_HIGH).add(x));
    // The bound holds the result within 1 even where float32 cannot tell the turns apart.
    return polynomial(rest.square().min(10), COS_SERIES);
  },
  sumTiles: (x, _, { columns }) =>
    Array.from({ length: x.columns / columns }, (_, at) => x.slice(at * columns, (at + 1) * columns)).reduce(
      (sum, part) => sum.add(part),
    ),
  // As a matmul it gets an epilogue, threads and a fixed order of summation for nothing.
  columnSum: (x) => scalar(1).broadcast({ rows: x.rows, columns: 1 }).matmulTransposed(x),
};

/** Rewrites a graph into fewer kinds of primitive, with constants folded and each value computed once. */
export class Lowering {
  readonly #prefersDots?: DotsPreference;
  readonly #sparseNames: readonly string[];
  readonly #exp: (x: Tensor) => Tensor;
  readonly #lowered = new Map<Tensor, Tensor>();
  readonly #interned = new Map<string, Tensor>();
  readonly #ids = new Map<Tensor, number>();

  constructor({ prefersDots, hasInfinity }: Capabilities = {}, sparseNames: readonly string[] = []) {
    this.#sparseNames = sparseNames;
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
    if (hasRole(node.op, 'expanded')) return this.of(EXPANSIONS[node.op](operands[0], this.#exp, value));
    if (node.op === 'gather' || hasRole(node.op, 'scatter')) return this.#indexed(value, operands);
    const selector = node.op === 'take' && this.#selector(operands[0], operands[1]);
    if (selector) return this.of(operands[0].matmul(selector));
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

  /** In a plan, row indices are clamped and have 2²³ added, which puts them in the low bits of their float32. */
  #indexed(value: Tensor, [first, indices]: Tensor[]): Tensor {
    const { rows } = value.node.op === 'gather' ? first : value;
    const bits = this.of(select(indices.greater(0), indices.floor().min(rows - 1), 0).add(MAX_TABLE_ROWS));
    const readsOwnRows =
      value.node.op === 'gather' && first.node.op === 'scatterAdd' && first.operands[1] === bits;
    const from = readsOwnRows
      ? this.#intern(new Tensor({ op: 'scatterAddUsed' }, first.operands, first))
      : first;
    return this.#intern(new Tensor(value.node, [from, bits], value));
  }

  /** The matrix that picks fixed columns from a sparse input, which stays sparse only in a matmul. */
  #selector({ node, columns }: Tensor, indices: Tensor): Tensor | undefined {
    const { node: held } = indices;
    const isFixed = held.op === 'constant' || (held.op === 'variable' && !isWeight(held.name));
    if (node.op !== 'input' || !this.#sparseNames.includes(node.name) || !isFixed || indices.rows !== 1)
      return undefined;
    if (columns * indices.columns > MAX_SELECTOR_VALUES) return undefined;
    const values = new Float64Array(columns * indices.columns);
    held.values.forEach((index, at) => {
      values[clamped(index, columns) * indices.columns + at] = 1;
    });
    return new Tensor({ op: 'constant', values }, [], { rows: columns, columns: indices.columns });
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
