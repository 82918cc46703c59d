import { BATCH, type Shape } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import type { InputMatrices } from '../backend.js';
import { at, load } from './ir/memory.js';
import type { IrModule } from './ir/module.js';
import { type Int, int } from './ir/values.js';
import { type Arena, FLOAT, type Layout, roundUp } from './memory/arena.js';
import type { TargetFeatures } from './targets/target.js';
import type { ParallelTask } from './task.js';

/** Where the rows of a dense input lie, unpadded. The address itself is in memory, at `pointer`. */
export interface InputSource {
  readonly pointer: number;
  readonly bytesPerValue: 1 | 4;
}

/** A batch of bytes, gathered but not widened: a quarter of the size of the floats that it stands in for. */
export interface ByteRows extends Layout {
  readonly scale: number;
  /** The address of the float that each byte stands for. */
  readonly values: number;
  readonly gather: ParallelTask;
}

/** What every kernel generator builds on. */
export interface Context extends TargetFeatures {
  /** The most rows that a batch may have. */
  readonly capacity: number;
  /** False in prediction, where every thread can keep all of the weights in its cache. */
  readonly weightsChange: boolean;
  /** The data that every batch is drawn from, if that is known. */
  readonly resident?: InputMatrices;
  readonly module: IrModule;
  readonly arena: Arena;
  /** The address of the current batch's row count. */
  readonly batchRows: number;
  /** The address of the batch's row numbers in the inputs. */
  readonly order: number;
  readonly inputs: ReadonlyMap<Tensor, InputSource>;
  /** The address of each uniform, and of the key of each random tensor. */
  readonly scalars: ReadonlyMap<Tensor, number>;
  /** The buffer that each of these is written over. */
  readonly overwritten: ReadonlyMap<Tensor, Tensor>;
  layoutOf(buffer: Tensor): Layout;
  /** What can stand in for a buffer that is just a scaled input of bytes. */
  bytesOf(buffer: Tensor): ByteRows | undefined;
}

export function capacityOf({ capacity }: Context, rows: number): number {
  return rows === BATCH ? capacity : rows;
}

export function rowCount(context: Context, { rows }: Shape): Int {
  return rows === BATCH ? load.int(at(0, context.batchRows)) : int(rows);
}

/** The bytes that so many floats take as whole vectors. */
export function paddedWidth({ lanes }: TargetFeatures, columns: number): number {
  return roundUp(columns, lanes) * FLOAT;
}
