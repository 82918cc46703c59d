import type { Shape } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import { isSource } from './roles.js';

/** Writes `value` to the buffer of `target`: its own, or that of the variable that it updates. */
export interface Store {
  readonly value: Tensor;
  readonly target: Tensor;
}

/**
 * One pass over a shape: an optional source, then elementwise work on each cell.
 * All of a cell's loads come before its stores, so a kernel may update a variable in place.
 */
export interface Kernel {
  readonly shape: Shape;
  /** A matmul, a transpose or a scatter. Its operands are buffers, or sparse inputs. */
  readonly source?: Tensor;
  /** Elementwise values, picked cells and random numbers that are worked out here. All else is loaded. */
  readonly computed: Set<Tensor>;
  /** `rowSum`s and `rowMax`es, each written to its own buffer. A kernel with a source has none. */
  readonly reductions: Tensor[];
  readonly stores: Store[];
}

/** A program as kernels that run in order. Every compiling backend starts from this. */
export interface Plan {
  readonly kernels: readonly Kernel[];
  /** Scalars that depend on the clock alone. The host works them out, in float64, before each step. */
  readonly uniforms: ReadonlySet<Tensor>;
  /** All that needs storage: variables, constant tables, and values that pass between kernels. */
  readonly buffers: ReadonlySet<Tensor>;
  /** Read straight from the data, by the kernels that use them. */
  readonly inputs: readonly Tensor[];
  /** The inputs that stay sparse. They are only ever the left side of a matmul. */
  readonly sparseInputs: ReadonlySet<Tensor>;
  /** The buffer for each output and variable of the program. */
  readonly results: ReadonlyMap<Tensor, Tensor>;
}

/** Whether a `matmul` is better done as `rowDots`. Only a backend that has such a preference meets one. */
export type DotsPreference = (matmul: Tensor) => boolean;

/** What a kernel's elementwise part loads: buffers, uniforms and inputs. */
export function loadsOf({ source, computed, reductions, stores }: Kernel): Set<Tensor> {
  const used = [...computed, ...reductions].flatMap(({ operands }) => operands);
  const all = [...used, ...stores.map(({ value }) => value)];
  return new Set(all.filter((value) => value !== source && !computed.has(value)));
}

export function readsOf(kernel: Kernel): Set<Tensor> {
  return new Set([...(kernel.source?.operands ?? []), ...loadsOf(kernel)]);
}

export function writesOf({ reductions, stores }: Kernel): Tensor[] {
  return [...reductions, ...stores.map(({ target }) => target)];
}

/** The operands that are read as whole matrices, rather than at the cell being computed. */
export function wholeOperands(value: Tensor): readonly Tensor[] {
  const { op } = value.node;
  if (op === 'take') return value.operands.slice(0, 1);
  return isSource(value) || op === 'slice' || op === 'tile' || op === 'gather' ? value.operands : [];
}
