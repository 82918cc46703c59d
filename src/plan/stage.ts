import { isElementwise, sameShape, topologicalSort } from '../graph/primitives.js';
import { SCALAR, Tensor } from '../graph/tensor.js';
import { wholeOperands } from './plan.js';
import { isMatmul } from './roles.js';

/** A lowered graph in which all that must lie in a buffer can: inputs and scalars get copies where needed. */
export class Staging {
  readonly uniforms = new Set<Tensor>();
  readonly sparseInputs: Set<Tensor>;
  readonly #staged = new Map<Tensor, Tensor>();
  readonly #copies = new Map<Tensor, Tensor>();

  /** `sparseNames` are the inputs whose data is sparse. */
  constructor(roots: readonly Tensor[], sparseNames: readonly string[]) {
    const order = topologicalSort(roots);
    const staysSparse = (input: Tensor): boolean =>
      !roots.includes(input) &&
      order.every((user) =>
        user.operands.every((used, at) => used !== input || (at === 0 && isMatmul(user))),
      );
    this.sparseInputs = new Set(
      order
        .filter((value) => value.node.op === 'input' && sparseNames.includes(value.node.name))
        .filter(staysSparse),
    );
    for (const value of order) this.#stage(value);
  }

  /** The staged form of one of the roots, or of anything that they depend on. */
  of(value: Tensor): Tensor {
    return this.#staged.get(value) as Tensor;
  }

  /** The same, in a form that a kernel can store. */
  buffered(original: Tensor): Tensor {
    const value = this.of(original);
    const isElsewhere =
      this.uniforms.has(value) || (value.node.op === 'input' && !this.sparseInputs.has(value));
    if (!isElsewhere) return value;
    if (!this.#copies.has(value)) this.#copies.set(value, copyOf(value));
    return this.#copies.get(value) as Tensor;
  }

  #stage(value: Tensor): void {
    const whole = wholeOperands(value).length;
    const operands = value.operands.map((operand, at) =>
      at < whole ? this.buffered(operand) : this.of(operand),
    );
    const staged = operands.length > 0 ? new Tensor(value.node, operands, value) : value;
    this.#staged.set(value, staged);
    const { op } = value.node;
    const fromClock = op === 'constant' || op === 'clock' || op === 'batchRows';
    const fromUniforms = isElementwise(op) && operands.every((operand) => this.uniforms.has(operand));
    if (sameShape(value, SCALAR) && (fromClock || fromUniforms)) this.uniforms.add(staged);
  }
}

/** An elementwise identity. */
export function copyOf(value: Tensor): Tensor {
  return new Tensor({ op: 'broadcast' }, [value], value);
}
