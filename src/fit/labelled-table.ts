// From raw rows and options to a table whose targets, kinds of column and way of splitting are settled.

import { DataError, UsageError } from '../core/errors.js';
import { counted } from '../core/format.js';
import type { Steps } from '../core/steps.js';
import { cleanLabel, quote } from '../data/cells/cells.js';
import { withMissing } from '../data/cells/missing.js';
import { locate, type Table } from '../data/table.js';
import { type ColumnPlan, type ColumnPlans, chooseKinds, isInput } from '../features/choose-kinds.js';
import { findSentinels } from '../features/sentinels.js';
import { type FeatureSpec, formatOf } from '../features/spec.js';
import { type Data, toTable } from '../model/data.js';
import { matrixNames, readModelTargets } from '../model/evaluate.js';
import type { ModelParts } from '../model/parts.js';
import { givenHyperparameters, inheritedHyperparameters, resumedRecipe } from '../recipe/given.js';
import type { GivenHyperparameters } from '../recipe/recipe.js';
import { chooseSplitter, splitColumnName, splitOptionOf } from '../selection/choose-split.js';
import { type Copies, findCopies } from '../selection/copies.js';
import type { Splitter } from '../selection/splitter.js';
import { chooseTask } from '../targets/choose-task.js';
import { targetValues } from '../targets/fit-targets.js';
import { type EncodedTargets, readTargets, type TargetReading } from '../targets/read-targets.js';
import type { TargetSpec } from '../targets/spec.js';
import { rowNumbers } from '../training/batches.js';
import type { TrainOptions } from './options.js';

/** Labelled rows, and what the options and any earlier model settle about them. */
export interface LabelledTable {
  readonly table: Table;
  readonly spec: TargetReading;
  readonly encodedTargets: EncodedTargets;
  readonly plans: ColumnPlans;
  readonly copies: Copies;
  readonly splitter: Splitter;
  readonly given: GivenHyperparameters;
  /** The user's own spellings of a missing cell, which `table` no longer holds. */
  readonly missing?: readonly string[];
  /** The model of `from` or of a checkpoint, which fixes the features and the targets. */
  readonly base?: Pick<ModelParts, 'features' | 'targets' | 'recipe'>;
}

type Note = (text: string) => void;

/** `resumed` is a checkpoint's model. */
export function* readLabelledTable(
  data: Data,
  options: TrainOptions,
  note: Note,
  resumed?: ModelParts,
): Steps<LabelledTable> {
  const { from } = options;
  const base =
    resumed ?? (from && { features: from.features, targets: from.targetSpec, recipe: from.recipe });
  const split = options.split ?? (resumed && splitOptionOf(resumed.run.split));
  const missing = base ? base.features.missing : options.missing?.map(cleanLabel);
  const needed = [options.target, options.rowWeights, splitColumnName(split)].flat();
  const ignored = Object.keys(options.columns ?? {}).filter((name) => options.columns?.[name] === 'ignore');
  const skipped = [...(options.ignore ?? []), ...ignored].filter((name) => !needed.includes(name));
  const table = withMissing(toTable(data, base && matrixNames(base), skipped), missing);
  if (table.rows === 0) throw new DataError('there are no rows to learn from.', { file: table.source });
  yield;
  const { spec, encodedTargets } = base
    ? { spec: checkedTargets(base.targets, options), encodedTargets: readModelTargets(table, base.targets) }
    : settleTargets(table, options, note);
  checkTargets(table, spec, encodedTargets, note);
  yield;

  const { rowWeights } = options;
  const strata = spec.task === 'classify' ? encodedTargets.values : undefined;
  const plans = base
    ? plansOf(base.features)
    : yield* chooseKinds(table, encodedTargets.rows, {
        ...options,
        targets: typeof rowWeights === 'string' ? [...spec.columns, rowWeights] : spec.columns,
        group: typeof split === 'object' && 'group' in split ? split.group : undefined,
        targetValues: {
          ...encodedTargets,
          classes: spec.task === 'classify' ? spec.classes?.length : undefined,
        },
      });
  const inputs = table.columns.filter(({ name }) => isInput(plans.get(name)));
  // Checkpoints of format version 1 were split with no regard to copies.
  const ignoresCopies = resumed && !(resumed.run.split?.kind === 'random' && resumed.run.split.copies > 0);
  const found = findCopies(inputs, plans, encodedTargets);
  const copies = ignoresCopies ? { count: 0, repeatsByChance: found.repeatsByChance } : found;
  yield;
  const splitter = yield* chooseSplitter(split, { table, rows: encodedTargets.rows, strata, plans, copies });

  const asked = givenHyperparameters(options);
  const given = resumed
    ? resumedRecipe(asked, resumed.recipe)
    : { ...(base && inheritedHyperparameters(base.recipe, options)), ...asked };
  return { table, spec, encodedTargets, plans, copies, splitter, given, missing, base };
}

/** A regression's targets are read a second time if the first shows a value that stands for "missing". */
function settleTargets(
  table: Table,
  options: TrainOptions,
  note: Note,
): Pick<LabelledTable, 'spec' | 'encodedTargets'> {
  const spec = chooseTask(table, targetNames(table, options), options, note);
  const encodedTargets = readTargets(table, spec);
  if (spec.task !== 'regress' || spec.layout === 'vector') return { spec, encodedTargets };
  const scales = spec.columns.map((name, column) => {
    const values = targetValues(encodedTargets, column, encodedTargets.rows);
    const sentinels = options.columns?.[name] ? [] : findSentinels(values, rowNumbers(values.length));
    if (sentinels.length === 0) return {};
    const rows = counted(values.filter((value) => sentinels.includes(value)).length, 'row');
    note(
      `The target ${quote(name)} is ${sentinels.join(' or ')} in ${rows}, far from its other values, which is taken to mean missing. To keep it, set the column's kind to "number".`,
    );
    return { sentinels };
  });
  if (!scales.some(({ sentinels }) => sentinels)) return { spec, encodedTargets };
  return { spec: { ...spec, scales }, encodedTargets: readTargets(table, { ...spec, scales }) };
}

function plansOf({ features }: FeatureSpec): ColumnPlans {
  const planOf = (feature: (typeof features)[number]): ColumnPlan =>
    feature.kind === 'number' || feature.kind === 'date'
      ? {
          kind: feature.kind,
          format: formatOf(feature).name,
          order: feature.kind === 'date' ? feature.order : undefined,
        }
      : { kind: feature.kind };
  return new Map(features.map((feature) => [feature.name, planOf(feature)]));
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

function checkTargets(
  table: Table,
  { columns, task, classes = [] }: TargetReading,
  encodedTargets: EncodedTargets,
  note: (text: string) => void,
): void {
  const { rows, values, width, unseen } = encodedTargets;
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
