import { BATCH, type Shape } from '../../../graph/primitives.js';
import type { Tensor } from '../../../graph/tensor.js';
import type { Arena, Layout } from '../arena.js';
import type { FunctionBuilder } from '../assembler/function.js';
import { at, load } from '../assembler/memory.js';
import type { ModuleBuilder } from '../assembler/module.js';
import { f32x4, type Int, int, type Vec } from '../assembler/values.js';
import type { Features } from '../features.js';
import type { Task } from '../task.js';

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
  readonly gather: Task;
}

/** What every kernel generator builds on. */
export interface Context extends Features {
  /** The most rows that a batch may have. */
  readonly capacity: number;
  /** False in prediction, where every thread can keep all of the weights in its cache. */
  readonly weightsChange: boolean;
  readonly module: ModuleBuilder;
  readonly arena: Arena;
  /** The address of the current batch's row count. */
  readonly batchRows: number;
  /** The address of the batch's row numbers in the inputs. */
  readonly order: number;
  readonly inputs: ReadonlyMap<Tensor, InputSource>;
  /** The address of each uniform, and of the key of each random tensor. */
  readonly scalars: ReadonlyMap<Tensor, number>;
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

export function multiplyAdd({ relaxed }: Features, a: Vec, b: Vec, c: Vec): Vec {
  return relaxed ? f32x4.madd(a, b, c) : f32x4.add(f32x4.mul(a, b), c);
}

/**
 * Emits `count` terms that each load an operand. Engines without fused multiply-add are also those that put all of
 * a block's loads first, and run out of registers. Testing `notZero` changes nothing, but ends a block.
 */
export function inStages(
  { relaxed }: Features,
  fn: FunctionBuilder,
  notZero: Int,
  count: number,
  emit: (term: number) => void,
): void {
  let next = 0;
  for (const size of evenParts(count, relaxed ? count : count > 8 ? 2 : 4)) {
    const stage = (): void => void times(size, () => emit(next++));
    if (next + size < count) fn.if(notZero, stage);
    else stage();
  }
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** The part of `count` things that falls to one of `shares`, cut at multiples of `grain`. */
export function shareOf(fn: FunctionBuilder, count: Int, share: Int, shares: Int, grain: number): [Int, Int] {
  const total = fn.let(count);
  const grains = fn.let(total.add(grain - 1).div(grain));
  const boundary = (index: Int): Int =>
    fn.let(fn.let(grains.mul(index).add(shares.sub(1)).div(shares).mul(grain)).min(total));
  return [boundary(share), boundary(share.add(1))];
}

/** Splits `total` into the fewest parts of at most `limit`, as evenly as can be. */
export function evenParts(total: number, limit: number): number[] {
  const count = Math.ceil(total / limit);
  return times(count, (part) => Math.floor((total + count - 1 - part) / count));
}
