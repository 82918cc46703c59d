import { checkCount } from '../core/checks.js';
import { inputNames } from '../features/describe.js';
import { weightsOf } from '../graph/weights.js';
import type { Label } from '../metrics/evaluation.js';
import { mean } from '../metrics/scores.js';
import type { Model } from '../model/model.js';
import { embedsColumns } from '../recipe/recipe.js';

/** The inputs that move one output of a linear model most. */
export interface StrongestFeatures {
  /** A class, a label or a target. */
  readonly output: Label;
  /** The weights are of the scaled inputs. In classification, they are measured from their mean over the classes. */
  readonly features: readonly { readonly name: string; readonly weight: number }[];
}

/** For each output of a linear model, its largest weights, for or against. A network has no such list. */
export function strongestFeatures(model: Model<never, unknown>, count = 5): StrongestFeatures[] | undefined {
  checkCount('The number of features', count);
  const { recipe, targetSpec: targets, features, calibration } = model;
  const layer = weightsOf(model.graph).get('0.weight');
  if (recipe.hidden.length > 0 || embedsColumns(recipe) || !layer) return undefined;
  const { columns, values } = layer;
  const names = inputNames(features);
  // Adding one number to all of an input's weights changes no softmax.
  const centres = names.map((_, row) =>
    targets.task === 'classify' ? mean([...values.subarray(row * columns, (row + 1) * columns)]) : 0,
  );
  const outputs = targets.task === 'regress' ? targets.scales.map(({ name }) => name) : targets.classes;
  // Of two classes, what speaks against one speaks for the other, and is listed there.
  const strength = targets.task === 'classify' && columns === 2 ? Number : Math.abs;
  return outputs.map((output, column) => ({
    output,
    features: names
      .map((name, row) => ({
        name,
        weight: (values[row * columns + column] - centres[row]) * (calibration?.scale ?? 1),
      }))
      .filter(({ weight }) => strength(weight) > 0)
      .sort((a, b) => strength(b.weight) - strength(a.weight))
      .slice(0, count),
  }));
}
