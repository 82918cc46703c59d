import type { FeatureSpec } from '../features/spec.js';
import type { Tensor } from '../graph/tensor.js';
import type { Recipe } from '../recipe/recipe.js';
import type { TargetSpec } from '../targets/spec.js';
import type { Run } from './history.js';

/** All that a model is. */
export interface ModelParts {
  readonly features: FeatureSpec;
  readonly targets: TargetSpec;
  readonly recipe: Recipe;
  readonly run: Run;
  /** The graph from the encoded row `x` to logits, or to standardised values. */
  readonly output: Tensor;
}
