// From a labelled table to the numbers that training needs.

import { UsageError } from '../core/errors.js';
import { isSparse, type Matrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import type { Column } from '../data/table.js';
import { balanceBins } from '../features/balance.js';
import { describeCountOnly } from '../features/cell-messages.js';
import { isInput } from '../features/choose-kinds.js';
import { fitFeaturesInSteps } from '../features/fit.js';
import { itemsAlike } from '../features/fit-vectors.js';
import { withTrend, withUsualWidened } from '../features/ranges.js';
import type { FeatureSpec } from '../features/spec.js';
import { encodeRows } from '../model/encode.js';
import { type DataStatistics, FOLDS, type Preprocessing } from '../recipe/presets.js';
import type { Recipe } from '../recipe/recipe.js';
import { resolvePreprocessing, resolveRecipe } from '../recipe/resolve-recipe.js';
import { seenRowsOf } from '../selection/repeats.js';
import {
  countLabels,
  fitTargets,
  targetMatrix,
  widenTargets,
  withLogarithms,
} from '../targets/fit-targets.js';
import { weighRows } from '../targets/row-weights.js';
import { outputCount, type TargetSpec } from '../targets/spec.js';
import { dataWarnings } from './data-warnings.js';
import type { LabelledTable } from './labelled-table.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';
import { withValidationData } from './validation-data.js';

/** Settles the recipe for learning from `rows`, splits them, fits the features and encodes the table. */
export function* prepare(
  labelled: LabelledTable,
  rows: Uint32Array,
  options: TrainOptions,
  note?: (text: string) => void,
): Steps<Problem> {
  const { table, spec, encodedTargets, given, base, splitter } = labelled;
  const { validationData } = options;
  const chosen = resolvePreprocessing(given, dataStatistics(labelled, rows, options));
  const split = splitter.holdOut(rows, validationData ? 0 : chosen.validation, chosen.seed);
  // The user's own rows serve as a hold-out does, so the recipe is that for one.
  const preprocessing =
    validationData && !chosen.rehearse ? { ...chosen, validation: chosen.validation || 0.1 } : chosen;
  if (chosen.validation > 0 && split.validation.length === 0 && !validationData)
    note?.('There are too few rows to hold any out, so all were trained on.');
  // After validating on the latest rows the model learns from them too, so it must be able to read them.
  const learned = splitter.method.kind === 'time' ? rows : split.training;
  const targets = targetsFor(labelled, learned, preprocessing, options);
  const weights = weighRows(table, targets, encodedTargets, split.training, options);
  const { features, x } = yield* encodeFeatures(
    labelled,
    learned,
    split.training,
    preprocessing,
    options,
    note,
  );
  if (note && !base) for (const text of yield* dataWarnings(labelled, features, options)) note(text);
  const profile = {
    task: spec.task,
    features,
    rows: split.training.length,
    outputs: outputCount(targets),
    hasValidationData: !!validationData,
  };
  const recipe = resolveRecipe(given, preprocessing, profile, base !== undefined);
  const data = {
    x,
    y: targetMatrix(targets, encodedTargets),
    ...(weights && { weights: { rows: x.rows, columns: 1, values: weights } }),
  };
  const folds = recipe.outOfFold ? ensembleFolds(labelled, rows, recipe) : undefined;
  const problem = {
    features,
    targets,
    recipe,
    data,
    encodedTargets,
    split,
    ...folds,
    method: splitter.method,
  };
  return validationData ? yield* withValidationData(problem, validationData, options, note) : problem;
}

/** Fits the features to `rows`, unless a model has fixed them, and encodes the table. Dates stop at those of `training`. */
export function* encodeFeatures(
  { table, plans, missing, base }: LabelledTable,
  rows: Uint32Array,
  training: Uint32Array,
  { numbers, vectors, trend }: Preprocessing,
  { redact, resume }: TrainOptions,
  note?: (text: string) => void,
): Steps<{ features: FeatureSpec; x: Matrix }> {
  const fitted = base?.features ?? {
    ...(yield* fitFeaturesInSteps(table, rows, { plans, redact, numbers, vectors })),
    ...(missing?.length && { missing }),
  };
  const clamped = withTrend(fitted, trend, table, training);
  const { matrix: x, counts } = yield* encodeRows(clamped, table);
  if (!base) return { features: numbers === 'both' ? balanceBins(clamped, x, training) : clamped, x };
  if (resume) return { features: clamped, x };
  // The summary of freshly fitted columns already tells of empty cells and rare values.
  for (const count of counts()) note?.(describeCountOnly(count));
  return { features: withUsualWidened(clamped, table, rows), x };
}

/** The same problem, but for the logarithms of its targets. */
export function withLogTargets({ table }: LabelledTable, problem: Problem): Problem {
  const { encodedTargets, recipe, data } = problem;
  const targets = withLogarithms(table, problem.targets, encodedTargets);
  return {
    ...problem,
    targets,
    recipe: { ...recipe, targetTransform: 'log' },
    data: { ...data, y: targetMatrix(targets, encodedTargets) },
  };
}

function ensembleFolds(
  labelled: LabelledTable,
  rows: Uint32Array,
  { networks, seed }: Recipe,
): Pick<Problem, 'folds' | 'seenRows'> {
  const { splitter } = labelled;
  if (splitter.method.kind === 'time')
    throw new UsageError('`outOfFold` would validate on the past; remove it, or set `split` to "random".');
  const splits = splitter.folds(rows, networks, seed, true);
  const folds = splits.map(({ validation }) => validation);
  if (folds.filter(({ length }) => length > 0).length < 2)
    throw new UsageError('There are too few rows to leave folds out; remove `outOfFold`.');
  return { folds, seenRows: seenRowsOf(labelled, splits[networks - 1].training, rows.length) };
}

function targetsFor(
  { table, spec, encodedTargets, base }: LabelledTable,
  rows: Uint32Array,
  { targetTransform }: Preprocessing,
  { resume }: TrainOptions,
): TargetSpec {
  if (base) return resume ? base.targets : widenTargets(table, base.targets, encodedTargets);
  const targets = fitTargets(table, spec, encodedTargets, rows);
  return targetTransform === 'log' ? withLogarithms(table, targets, encodedTargets) : targets;
}

function dataStatistics(
  { table, spec, encodedTargets, plans, splitter }: LabelledTable,
  rows: Uint32Array,
  { validationData }: TrainOptions,
): DataStatistics {
  const independent = splitter.independentRows(rows);
  const counts =
    spec.task === 'classify'
      ? countLabels('classify', encodedTargets, spec.classes?.length ?? 0, independent)
      : [0];
  const inputs = table.columns.filter(({ name }) => isInput(plans.get(name)));
  const isText = ({ name }: Column): boolean => plans.get(name)?.kind === 'text';
  const isImageOrSparse = (column: Column): unknown =>
    column.kind === 'vectors' && (column.image || isSparse(column.values));
  return {
    rows: rows.length,
    informative: independent.length - Math.max(...counts),
    isMedia: inputs.some(isImageOrSparse) || inputs.every(isText),
    hasText: inputs.some(isText),
    lengths: inputs.map((column) => (column.kind === 'vectors' ? column.values.columns : 1)),
    // A class's only row is never held out.
    mayFold:
      !validationData &&
      splitter.method.kind !== 'time' &&
      independent.length - counts.filter((count) => count === 1).length >= 2 * FOLDS,
    // A getter, since `plain` does not ask.
    get vectorsAlike() {
      return inputs.every((column) => plans.get(column.name)?.kind !== 'vector' || itemsAlike(column, rows));
    },
  };
}
