import type { Tensor } from '../../graph/tensor.js';
import type { DotsPreference } from '../../plan/plan.js';
import type { Batch } from '../backend.js';
import type { SparseWriter } from '../sparse-batch.js';
import type { Features } from './features.js';
import type { Context } from './kernels/context.js';
import { denseMultiplier } from './multipliers/dense.js';
import { type Form, formOf, type Multiplier, sizeOf } from './multipliers/multiplier.js';
import { sparseMultiplier } from './multipliers/sparse.js';
import type { SoloTrial } from './solo-trial.js';

/** The ways to go quicker that a backend knows. A page that only predicts is spared those that serve training. */
export interface Repertoire {
  dotsPreference?(features: Features, batch: Batch): DotsPreference;
  /** The first assumes nothing about the data. */
  multipliers(context: Context, product: Tensor): Multiplier[];
  /** Without it, a sparse input is made dense if there is a product of transposes. */
  listColumns?: SparseWriter;
  /** A trial of one thread against the team, if a step of about this many cycles needs one. */
  soloTrial?(cost: number): SoloTrial | undefined;
}

export const BASIC_REPERTOIRE: Repertoire = {
  multipliers: (context, product) => denseAndSparse(context, formOf(product)),
};

export function denseAndSparse(context: Context, form: Form): Multiplier[] {
  const { depth, width } = sizeOf(form, context.capacity);
  const dense = denseMultiplier(context, form);
  return depth < 8 || width <= 2 * context.lanes ? [dense] : [dense, sparseMultiplier(context, form)];
}
