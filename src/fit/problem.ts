import type { DenseMatrix, Matrix } from '../core/matrix.js';
import type { FeatureSpec } from '../features/spec.js';
import type { SplitMethod } from '../model/history.js';
import type { Recipe } from '../recipe/recipe.js';
import type { Split } from '../selection/split.js';
import type { EncodedTargets } from '../targets/read-targets.js';
import type { TargetSpec } from '../targets/spec.js';

/** All that a training run needs: the encoded rows, their split and the recipe. */
export interface Problem {
  readonly features: FeatureSpec;
  readonly targets: TargetSpec;
  readonly recipe: Recipe;
  /** Every row of the table, encoded, and then any of `validationData`. `split` says which rows serve what. */
  readonly data: { readonly x: Matrix; readonly y: DenseMatrix; readonly weights?: DenseMatrix };
  readonly encodedTargets: EncodedTargets;
  readonly split: Split;
  /** In an out-of-fold ensemble, the rows that each network leaves out. `split` then trains on all. */
  readonly folds?: readonly Uint32Array[];
  /** Rows with copies, which the last of those networks has learned from. See `seenRowsOf`. */
  readonly seenRows?: Uint32Array;
  readonly method: SplitMethod;
}

/** The rows that are scored after each epoch: the folds in turn, or the validation set. */
export function heldOutRows({ folds, split }: Problem): Uint32Array {
  return folds ? Uint32Array.from(folds.flatMap((rows) => [...rows])) : split.validation;
}
