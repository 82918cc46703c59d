import type { Tensor } from '../../graph/tensor.js';
import type { Layout } from './arena.js';
import type { Callable } from './assembler/function.js';

/** What tasks read and write. */
export type Resource = Tensor | Layout;

/** The zeros of a buffer or an input, taken in runs of so many neighbouring cells. */
export interface Zeros {
  readonly operand: Tensor;
  readonly run: number;
}

/** What a step is like at the moment, as far as its cost goes. */
export interface Conditions {
  readonly batchRows: number;
  /** The share of runs that are not all zero. */
  densityOf(zeros: Zeros): number;
}

/** Work that splits into any number of independent shares. */
export interface Task {
  /** `(share, shares, scratch)` */
  readonly run: Callable;
  readonly reads: ReadonlySet<Resource>;
  readonly writes: readonly Resource[];
  /** Whether each share keeps to its own rows of the batch. Such tasks follow each other with no barrier. */
  readonly byRows: boolean;
  /** Whether it only takes the place of a dearer task, which the other methods need. */
  readonly isStandIn?: boolean;
  readonly skips?: Zeros;
  /** What it needs of a thread's scratch, beyond the blocks. */
  readonly roomBytes?: number;
  /** An estimate, in cycles of one core. */
  cost(conditions: Conditions): number;
}

/** One way to run a kernel. All ways give the same bits. */
export type Method = readonly Task[];

/** Shares are cut at multiples of this many rows or lines, which is what a transpose handles at once. */
export const ROW_GRAIN = 4;
