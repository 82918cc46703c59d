// Learned embeddings for a table's columns, ahead of the first dense layer.

import { type FeatureSpec, featureWidth } from '../features/spec.js';
import { concat } from '../graph/indexing.js';
import { tensor } from '../graph/leaves.js';
import type { Tensor } from '../graph/tensor.js';
import { periodicEmbedding } from '../nn/embeddings.js';
import { constantInit, normalInit } from '../nn/initializers.js';
import { dropout } from '../nn/layers.js';
import type { Layer } from '../nn/scope.js';
import type { Recipe } from './recipe.js';

/** Up to this many values, a category is cheaper to give to the first layer as it is. */
const FEW_VALUES = 24;
const FREQUENCIES = 8;
/** A rare value's row is soon learned by heart, so it is dropped more often than a hidden unit. */
const CATEGORY_DROPOUT = 0.3;
const [INPUT_SCALE, CATEGORY_TABLE] = ['inputs.scale', 'categories.table'];

/** Whether `inputDecay` applies to a parameter. */
export function isInputWeight(name: string): boolean {
  return name.endsWith(INPUT_SCALE) || name.endsWith(CATEGORY_TABLE);
}

/** The places in an encoded row of the scaled numbers, and of all inputs but those of text and of many-valued columns. */
function inputGroups({ features }: FeatureSpec): { numbers: number[]; narrow: number[] } {
  const [numbers, narrow]: number[][] = [[], []];
  let offset = 0;
  for (const feature of features) {
    const width = featureWidth(feature);
    if ('scaled' in feature && feature.scaled) numbers.push(offset);
    const isWide = ['category', 'tags', 'text'].includes(feature.kind) && width > FEW_VALUES;
    for (let at = 0; at < width && !isWide; at++) narrow.push(offset + at);
    offset += width;
  }
  return { numbers, narrow };
}

/** Gives the narrow inputs as they are, then the numbers' embeddings, then one embedding for all the wide columns; each with any learned scale. */
export function embedColumns(features: FeatureSpec, recipe: Recipe): Layer {
  const { numberEmbedding, frequency: deviation, categoryEmbedding, inputDecay } = recipe;
  const groups = inputGroups(features);
  const hasWide = categoryEmbedding > 0 && groups.narrow.length < features.width;
  const [numbers, narrow] = [numberEmbedding > 0 ? groups.numbers : [], hasWide ? groups.narrow : []].map(
    (places) => (places.length > 0 ? tensor(places) : undefined),
  );
  const periodic = periodicEmbedding(numberEmbedding, { frequencies: FREQUENCIES, deviation });
  const drop = dropout(recipe.dropout > 0 ? CATEGORY_DROPOUT : 0);
  return (x, scope) => {
    const parts: Tensor[] = hasWide ? (narrow ? [x.take(narrow)] : []) : [x];
    if (numbers) parts.push(periodic(x.take(numbers), scope.child('numbers')));
    // With one-hot or TF-IDF inputs, a matmul sums the rows of the values that are present, and keeps `x` sparse.
    const table = { rows: x.columns, columns: categoryEmbedding };
    if (hasWide) parts.push(drop(x.matmul(scope.parameter(CATEGORY_TABLE, table, normalInit(0.1))), scope));
    const joined = concat(...parts);
    const row = { rows: 1, columns: joined.columns };
    return inputDecay > 0 ? joined.mul(scope.parameter(INPUT_SCALE, row, constantInit(1))) : joined;
  };
}
