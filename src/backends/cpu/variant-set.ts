import type { Tensor } from '../../graph/tensor.js';
import type { DotsPreference, Kernel } from '../../plan/plan.js';
import type { Batch } from '../backend.js';
import type { SparseWriter } from '../sparse-batch.js';
import type { Context } from './context.js';
import { denseMatmul } from './matmul/dense.js';
import { maskedMatmul } from './matmul/sparse.js';
import { type MatmulVariant, type Operands, operandsOf, sizeOf } from './matmul/variant.js';
import type { TargetFeatures } from './targets/target.js';
import type { Work } from './task.js';
import type { ThreadAutotuner } from './threads/autotuner.js';

/** The ways to go quicker that a backend knows. A page that only predicts is spared those that serve training. */
export interface VariantSet {
  dotsPreference?(target: TargetFeatures, batch: Batch): DotsPreference;
  /** Each gives the same results on any data. */
  matmuls(context: Context, matmul: Tensor): MatmulVariant[];
  /** Those of them that are worth generating. Without it, all are. */
  viable?(context: Context, matmuls: readonly MatmulVariant[]): MatmulVariant[];
  scatter?(context: Context, kernel: Kernel, name: string): Work;
  /** Without it, a sparse input is made dense if a matmul transposes it. */
  writeCsc?: SparseWriter;
  /** An autotuner, if a step of about this many cycles may be quicker on one thread. */
  threadAutotuner?(cost: number): ThreadAutotuner | undefined;
}

export const PREDICTION_VARIANTS: VariantSet = {
  matmuls: (context, matmul) => denseAndSparse(context, operandsOf(matmul)),
};

export function denseAndSparse(context: Context, operands: Operands): MatmulVariant[] {
  const { k, n } = sizeOf(operands, context.capacity);
  const dense = denseMatmul(context, operands);
  return k < 8 || n <= 2 * context.lanes ? [dense] : [dense, maskedMatmul(context, operands)];
}
