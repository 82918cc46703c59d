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
  readonly method: SplitMethod;
}
