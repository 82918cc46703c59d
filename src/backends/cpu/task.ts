import type { Tensor } from '../../graph/tensor.js';
import type { IrFunction } from './ir/function.js';
import type { Layout } from './memory/arena.js';

/** What tasks read and write. */
export type Resource = Tensor | Layout;

/** The zeros of a buffer or an input, taken in blocks of so many neighbouring cells. */
export interface Zeros {
  readonly operand: Tensor;
  readonly blockSize: number;
}

/** What a step is like at the moment, as far as its cost goes. */
export interface Conditions {
  readonly batchRows: number;
  /** The share of blocks that are not all zero. */
  densityOf(zeros: Zeros): number;
}

/** Work that splits into any number of independent shares. */
export interface ParallelTask {
  /** `(firstRow, endRow, share, shares, scratch)`, or as many of these as it needs. The rows are the share's of the batch. */
  readonly run: IrFunction;
  readonly reads: ReadonlySet<Resource>;
  readonly writes: readonly Resource[];
  /** Whether each share keeps to its own rows of the batch. Such tasks follow each other with no barrier. */
  readonly byRows: boolean;
  /** Whether it only takes the place of a dearer task, which the other variants need. */
  readonly isStandIn?: boolean;
  readonly skips?: Zeros;
  /** What it needs of a thread's scratch, beyond the blocks. */
  readonly workspaceBytes?: number;
  /** An estimate, in cycles of one core. */
  cost(conditions: Conditions): number;
}

/** A task, but for what it reads and writes. */
export type Work = Omit<ParallelTask, 'reads' | 'writes'>;

/** One way to run a kernel. All ways give the same bits. */
export type KernelVariant = readonly ParallelTask[];

/** Shares are cut at multiples of this many rows. */
export const ROW_GRAIN = 4;
