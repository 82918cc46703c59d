// From raw rows and options to the numbers that training needs.

import { DataError, UsageError } from '../core/errors.js';
import { type DenseMatrix, isSparse, type Matrix } from '../core/matrix.js';
import { quote } from '../data/cells.js';
import { locate, type Table } from '../data/table.js';
import { balanceBins } from '../features/balance.js';
import { doubtAbout } from '../features/doubts.js';
import { fitFeatures } from '../features/fit.js';
import { itemsAlike } from '../features/fit-vectors.js';
import { inferKind } from '../features/infer.js';
import type { FeatureSpec } from '../features/spec.js';
import { chooseTask } from './choose-task.js';
import { type Data, toTable } from './data.js';
import { encodeRows } from './encode.js';
import { matrixNames, readModelTruth } from './evaluate.js';
import { countLabels, fitTargets, targetMatrix } from './fit-targets.js';
import { partsOf } from './model.js';
import type { ModelParts } from './model-file.js';
import type { TrainOptions } from './options.js';
import type { Survey } from './presets.js';
import type { Recipe } from './recipe.js';
import {
  type Given,
  givenParts,
  inheritedParts,
  resolvePreparation,
  resolveRecipe,
  resumedRecipe,
} from './resolve-recipe.js';
import { weighRows } from './row-weights.js';
import { type Split, splitRows } from './split.js';
import { outputCount, type TargetSpec } from './targets.js';
import { readTruth, type Truth, type TruthSpec } from './truth.js';

export interface Problem {
  readonly features: FeatureSpec;
  readonly targets: TargetSpec;
  readonly recipe: Recipe;
  /** Every row of the table, encoded. `split` says which rows serve what. */
  readonly data: { readonly x: Matrix; readonly y: DenseMatrix; readonly weights?: DenseMatrix };
  readonly truth: Truth;
  readonly split: Split;
}

/** Labelled rows, and what the options and any earlier model settle about them. */
export interface Lesson {
  readonly table: Table;
  readonly spec: TruthSpec;
  readonly truth: Truth;
  readonly given: Given;
  /** The model of `from` or of a checkpoint, which fixes the features and the targets. */
  readonly base?: ModelParts;
}

/** `resumed` is a checkpoint's model. */
export function readLesson(
  data: Data,
  options: TrainOptions,
  note: (text: string) => void,
  resumed?: ModelParts,
): Lesson {
  const base = resumed ?? (options.from && partsOf(options.from));
  const needed = [options.target, options.rowWeights].flat();
  const table = toTable(
    data,
    base && matrixNames(base),
    options.ignore?.filter((name) => !needed.includes(name)),
  );
  if (table.rows === 0) throw new DataError('there are no rows to learn from.', { file: table.source });
  const spec = base
    ? checkedTargets(base.targets, options)
    : chooseTask(table, targetNames(table, options), options, note);
  const truth = base ? readModelTruth(table, base.targets) : readTruth(table, spec);
  checkTruth(table, spec, truth, note);

  const asked = givenParts(options);
  const given = resumed
    ? resumedRecipe(asked, resumed.recipe)
    : { ...(base && inheritedParts(base.recipe, options)), ...asked };
  return { table, spec, truth, given, base };
}

/** Settles the recipe for learning from `rows`, splits them, fits the features and encodes the table. */
export function prepare(
  lesson: Lesson,
  rows: Uint32Array,
  options: TrainOptions,
  note: (text: string) => void,
): Problem {
  const { table, spec, truth, given, base } = lesson;
  const preparation = resolvePreparation(given, surveyOf(lesson, rows, options));
  const { numbers, vectors, validation, seed } = preparation;
  const split = splitRows(rows, validation, seed, spec.task === 'classify' ? truth.values : undefined);
  if (validation > 0 && split.validation.length === 0)
    note('There are too few rows to hold any out, so all were trained on.');
  const targets = base?.targets ?? fitTargets(table, spec, truth, split.training);
  const weights = weighRows(table, targets, truth, split.training, options);

  const { ignore, columns, rowWeights } = options;
  const notInputs = typeof rowWeights === 'string' ? [...spec.columns, rowWeights] : spec.columns;
  const fitted =
    base?.features ??
    fitFeatures(table, split.training, { targets: notInputs, ignore, columns, numbers, vectors });
  const { matrix: x, notes } = encodeRows(fitted, table);
  const features = base || numbers !== 'both' ? fitted : balanceBins(fitted, x, split.training);
  // The summary of freshly fitted columns already tells of empty cells and rare values.
  if (base && !options.resume) for (const text of notes) note(text);
  if (!base) noteDoubts(table, spec, fitted, options, note);
  const profile = {
    task: targets.task,
    features,
    rows: split.training.length,
    outputs: outputCount(targets),
  };
  return {
    features,
    targets,
    recipe: resolveRecipe(given, preparation, profile, base !== undefined),
    data: {
      x,
      y: targetMatrix(targets, truth),
      ...(weights && { weights: { rows: x.rows, columns: 1, values: weights } }),
    },
    truth,
    split,
  };
}

/** A kind that the user has set leaves no doubt. */
function noteDoubts(
  table: Table,
  spec: TruthSpec,
  { features }: FeatureSpec,
  { columns = {}, ignore = [] }: TrainOptions,
  note: (text: string) => void,
): void {
  const kinds = new Map(features.map(({ name, kind }) => [name, kind]));
  if (spec.task === 'classify') kinds.set(spec.columns[0], 'category');
  for (const column of table.columns) {
    const { name } = column;
    const doubt =
      !Object.hasOwn(columns, name) && !ignore.includes(name) && doubtAbout(column, kinds.get(name) ?? 'key');
    if (doubt) note(doubt);
  }
}

function surveyOf({ table, spec, truth }: Lesson, rows: Uint32Array, { ignore = [] }: TrainOptions): Survey {
  const counts =
    spec.task === 'classify' ? countLabels('classify', truth, spec.classes?.length ?? 0, rows) : [0];
  const inputs = table.columns.filter(({ name }) => !spec.columns.includes(name) && !ignore.includes(name));
  return {
    rows: rows.length,
    informative: rows.length - Math.max(...counts),
    // Getters, since `plain` asks for neither.
    get isMedia() {
      return inputs.some((column) =>
        column.kind === 'vectors'
          ? column.image || isSparse(column.values)
          : column.kind === 'strings' && inferKind(column, rows) === 'text',
      );
    },
    get vectorsAlike() {
      return inputs.every((column) => column.kind !== 'vectors' || itemsAlike(column, rows));
    },
  };
}

function targetNames({ columns }: Table, { target }: TrainOptions): readonly string[] {
  if (target !== undefined) return [target].flat();
  const names = columns.map(({ name }) => name);
  if (columns.length === 2 && columns[0].kind === 'vectors' && names[1] === 'y') return ['y'];
  const shown =
    names.length > 20
      ? [...names.slice(0, 17).map(quote), '…', ...names.slice(-2).map(quote)]
      : names.map(quote);
  throw new UsageError(`Name the column to predict with \`target\`. The columns are ${shown.join(', ')}.`);
}

function checkedTargets(
  targets: TargetSpec,
  { target = targets.columns, task = targets.task }: TrainOptions,
): TargetSpec {
  if (task === targets.task && JSON.stringify([target].flat()) === JSON.stringify(targets.columns))
    return targets;
  throw new UsageError(
    `The model's task is ${targets.task}, for ${targets.columns.map(quote).join(', ')}. Leave out \`target\` and \`task\`, or train a new model.`,
  );
}

function checkTruth(
  table: Table,
  { columns, task, classes = [] }: TruthSpec,
  truth: Truth,
  note: (text: string) => void,
): void {
  const { rows, values, width, unseen } = truth;
  if (rows.length === 0)
    throw new DataError('no row has a target; check `target`.', { file: table.source, column: columns[0] });
  if (unseen.length > 0) {
    const isStray = (row: number): boolean =>
      values[row * width + (task === 'classify' ? 0 : classes.length)] ===
      (task === 'classify' ? classes.length : 1);
    const problem = `${quote(unseen[0])} is not one of the ${classes.length} classes; correct the label, or train a new model with it among the classes.`;
    throw new DataError(problem, locate(table, columns[0], rows.find(isStray) ?? 0));
  }
  if (rows.length < table.rows)
    note(`${table.rows - rows.length} of ${table.rows} rows have no target, and were left out.`);
}
