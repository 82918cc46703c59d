import { type Shape, sameShape, topologicalSort } from '../graph/primitives.js';
import type { Tensor, Variable } from '../graph/tensor.js';
import { type Capabilities, Lowering } from './lower.js';
import { type Kernel, type Plan, readsOf, wholeOperands, writesOf } from './plan.js';
import { isMatmul, isReduction, isSource } from './roles.js';
import { copyOf, Staging } from './stage.js';

/** A kernel with this many values takes no more, since compilers limit a function's depth and its locals. */
const FULL_KERNEL = 256;

/** Lowers a program and groups its values into as few kernels as it can. */
export function planProgram(
  outputs: readonly Tensor[],
  updates: ReadonlyMap<Variable, Tensor>,
  sparseNames: readonly string[] = [],
  backend?: Capabilities,
): Plan {
  const lowering = new Lowering(backend, sparseNames);
  const staging = new Staging(
    [...outputs, ...updates.values()].map((root) => lowering.of(root)),
    sparseNames,
  );
  // Copies, so that each result has a kernel of its own shape even if it is a leaf or a reduction.
  const results = new Map(outputs.map((output) => [output, copyOf(staging.of(lowering.of(output)))]));
  const staged = [...updates].map(([target, next]) => ({ target, value: staging.of(lowering.of(next)) }));
  const rowUpdates = staged.filter(({ value }) => value.node.op === 'setRows');
  const nextValues = staged
    .filter((update) => !rowUpdates.includes(update))
    .map(({ target, value }) => ({ target, value: copyOf(value) }));
  const roots = [
    ...results.values(),
    ...nextValues.map(({ value }) => value),
    ...rowUpdates.flatMap(({ value }) => value.operands),
  ];
  const fusion = new Fusion(roots, staging.uniforms);
  for (const result of results.values()) fusion.keep(result);
  for (const { target, value } of nextValues) fusion.update(target, value);
  for (const { target, value } of rowUpdates) fusion.setRows(target, value);

  const { kernels } = fusion;
  const read = new Set(kernels.flatMap((kernel) => [...readsOf(kernel)]));
  for (const value of read) fusion.keep(value);
  const uniforms = new Set([...read].filter((value) => staging.uniforms.has(value)));
  const inputs = [...read].filter(({ node }) => node.op === 'input');
  const stored = [...read].filter((value) => !uniforms.has(value) && !inputs.includes(value));
  const buffers = new Set([...stored, ...kernels.flatMap(writesOf)]);
  for (const buffer of buffers) if (buffer.node.op === 'variable') results.set(buffer, buffer);
  return { kernels, uniforms, buffers, inputs, sparseInputs: staging.sparseInputs, results };
}

/**
 * Values that must reach memory are placed in order. Each goes, with the elementwise values that lead to it,
 * into the first kernel of its shape in which its operands are ready. That puts a bias and an activation
 * behind their matmul, and an optimizer behind the matmul that gives its gradient.
 */
class Fusion {
  readonly kernels: Kernel[] = [];
  readonly #homes = new Map<Tensor, number>();
  readonly #uniforms: ReadonlySet<Tensor>;

  constructor(roots: readonly Tensor[], uniforms: ReadonlySet<Tensor>) {
    this.#uniforms = uniforms;
    const order = topologicalSort(roots, (value) => this.#isReady(value));
    const inMemory = new Set(roots);
    for (const value of order) {
      for (const operand of wholeOperands(value)) inMemory.add(operand);
      if (isReduction(value)) inMemory.add(value);
      else for (const operand of value.operands) if (!sameShape(operand, value)) inMemory.add(operand);
    }
    for (const value of order) {
      if (isSource(value)) this.#homes.set(value, this.#append(value, value));
      else if (inMemory.has(value)) this.#place(value);
    }
  }

  /** Has the kernel that computes `value`, if one does, store it. */
  keep(value: Tensor): void {
    const kernel = this.kernels[this.#homes.get(value) ?? -1];
    if (kernel && !writesOf(kernel).includes(value)) kernel.stores.push({ value, target: value });
  }

  /** Updates in place if nothing needs the old value any more, else by a copy at the end. */
  update(target: Tensor, value: Tensor): void {
    const home = this.#homes.get(value) as number;
    const { source, computed } = this.kernels[home];
    const readWhole = [...(source ? [source] : []), ...computed].flatMap(wholeOperands).includes(target);
    const readLater = this.kernels.slice(home + 1).some((kernel) => readsOf(kernel).has(target));
    this.kernels[readWhole || readLater ? this.#append(target) : home].stores.push({ value, target });
  }

  /** Writes over some rows of a variable. It comes after all that reads them. */
  setRows(target: Tensor, value: Tensor): void {
    this.kernels[this.#append(target, value)].stores.push({ value, target });
  }

  #place(root: Tensor): void {
    const reduces = isReduction(root);
    const shape = reduces ? root.operands[0] : root;
    const members = topologicalSort([root], (value) => this.#isReady(value));
    if (members.length > FULL_KERNEL) {
      for (const member of members) this.#place(member);
      return;
    }
    let earliest = 0;
    for (const member of members) {
      for (const operand of member.operands) {
        const home = this.#homes.get(operand);
        if (home === undefined) continue;
        const isComplete = isReduction(operand) || wholeOperands(member).includes(operand);
        earliest = Math.max(earliest, isComplete ? home + 1 : home);
      }
    }
    const fits = ({ source, shape: its, computed }: Kernel, at: number): boolean =>
      at >= earliest &&
      computed.size < FULL_KERNEL &&
      sameShape(its, shape) &&
      (!source || (!reduces && at === earliest && isMatmul(source)));
    const found = this.kernels.findIndex(fits);
    const home = found >= 0 ? found : this.#append(shape);
    for (const member of members) {
      this.#homes.set(member, home);
      if (isReduction(member)) this.kernels[home].reductions.push(member);
      else this.kernels[home].computed.add(member);
    }
  }

  #append({ rows, columns }: Shape, source?: Tensor): number {
    return (
      this.kernels.push({
        shape: { rows, columns },
        source,
        computed: new Set(),
        reductions: [],
        stores: [],
      }) - 1
    );
  }

  #isReady(value: Tensor): boolean {
    const isLeaf = value.operands.length === 0 && value.node.op !== 'random';
    return isLeaf || this.#uniforms.has(value) || this.#homes.has(value);
  }
}
