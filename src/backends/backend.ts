import type { Matrix, SparseMatrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import { type Clock, topologicalSort } from '../graph/primitives.js';
import type { Tensor, Variable } from '../graph/tensor.js';

/** What one step computes. Every update reads the values from before the step. */
export interface Program {
  readonly outputs: readonly Tensor[];
  readonly updates: ReadonlyMap<Variable, Tensor>;
}

/** A matrix for each input of a program, by name. They have equally many rows. */
export type InputMatrices = Readonly<Record<string, Matrix>>;

/** `rows` rows of `data`: those listed in `order` from `start` on, or else consecutive ones. */
export interface Batch {
  readonly data: InputMatrices;
  readonly order?: Uint32Array;
  readonly start: number;
  readonly rows: number;
}

export interface CompileOptions {
  /** At most this many; by default, as many as the process may use. Results do not depend on it. */
  readonly threads?: number;
  /** Data that many steps will draw from and that will not change, which a backend may copy in once. */
  readonly resident?: InputMatrices;
}

/** What a backend may do on the calling thread while its other threads start on a step. */
export interface HostWork {
  /** The batch of the next call, to be fetched. It is from the same data, and no larger. */
  readonly next?: Batch;
  work(): void;
}

/** A compiled program with its own copy of the variables. It adapts to each batch's size and storage. */
export interface Executable {
  run(batch: Batch, clock: Clock, hostWork?: HostWork): void;
  /** Does ahead, in steps, what a first `run` on this batch would do all at once. */
  prepare?(batch: Batch): Steps<void>;
  /** Set while enough steps are queued; it resolves when there is room for more. A CPU backend has none. */
  backlog?(): Promise<void> | undefined;
  /** Waits for steps that are still queued. A CPU backend has none, and can be read at once. */
  settle(): Promise<void>;
  /** Copies a variable, or an output of the last step, row by row into `target`. */
  read(value: Tensor, target: Float32Array): void;
  write(variable: Variable, values: Float32Array): void;
  /** Lets threads go now, rather than when they have been idle for a while. Later steps still work. */
  release(): void;
}

export interface Backend {
  readonly name: string;
  /** Why it runs slower here than it could, if it does. */
  readonly limitation?: string;
  /** Whether steps run after `run` returns, so that nothing can be read before `settle`. */
  readonly isQueued?: boolean;
  /** Whether it takes subnormal numbers as zero by itself, so that a program need not avoid them for speed. */
  readonly flushesSubnormals?: boolean;
  compile(program: Program, options?: CompileOptions): Executable;
}

/** Every tensor that a program reads, computes or updates, each after its operands. */
export function tensorsOf({ outputs, updates }: Program): Tensor[] {
  return topologicalSort<Tensor>([...outputs, ...updates.values(), ...updates.keys()]);
}

/** The row of the data at position `at` of a batch. */
export function sourceRow({ order, start }: Batch, at: number): number {
  return order ? order[start + at] : start + at;
}

/** The entries that a batch's rows hold. */
export function countEntries({ offsets }: SparseMatrix, batch: Batch): number {
  let count = 0;
  for (let at = 0; at < batch.rows; at++)
    count += offsets[sourceRow(batch, at) + 1] - offsets[sourceRow(batch, at)];
  return count;
}

/** The key of an input in an `InputMatrices`. */
export function nameOf({ node }: Tensor): string {
  return (node as { name: string }).name;
}
