// What a user should know of the training rows before trusting a model of them.

import { counted } from '../core/format.js';
import type { Steps } from '../core/steps.js';
import { quote } from '../data/cells/cells.js';
import { caseWarning, featureWarning, misreadWarning } from '../features/column-warnings.js';
import type { FeatureSpec } from '../features/spec.js';
import { FEWEST_ROWS_TO_SCORE } from '../model/cautions.js';
import { countLabels } from '../targets/fit-targets.js';
import type { LabelledTable } from './labelled-table.js';
import { givesTargetAway } from './leaks.js';
import type { TrainOptions } from './options.js';

const FEWEST_ROWS_A_CLASS = 5;

/** Columns that may have been misread come first, since they explain most poor scores. */
export function* dataWarnings(
  labelled: LabelledTable,
  { features }: FeatureSpec,
  { columns: given = {} }: TrainOptions,
): Steps<string[]> {
  const { table, spec, encodedTargets, plans, splitter } = labelled;
  const byName = new Map(features.map((feature) => [feature.name, feature]));
  const independent =
    splitter.method.kind === 'random' ? splitter.independentRows(encodedTargets.rows) : encodedTargets.rows;
  const [misread, warnings, leaks]: (string | undefined)[][] = [[], [], []];
  for (const column of table.columns) {
    const { name } = column;
    const [plan, feature] = [plans.get(name), byName.get(name)];
    // A kind that the user has set leaves no warning.
    if (plan && !Object.hasOwn(given, name)) {
      misread.push(misreadWarning(column, plan.kind));
      warnings.push(feature && featureWarning(feature, column));
    }
    if (
      !feature ||
      column.kind === 'vectors' ||
      features.length === 1 ||
      feature.kind === 'text' ||
      feature.kind === 'vector'
    )
      continue;
    const isOrdered =
      column.kind === 'numbers' ? feature.kind !== 'category' : feature.kind === 'number' && !feature.format;
    if (givesTargetAway(column, isOrdered, spec.task, encodedTargets, independent)) leaks.push(name);
    yield;
  }
  const personal = [...plans].filter(([, { kind }]) => kind === 'personal').map(([name]) => name);
  const spelling =
    spec.task === 'classify' &&
    !Object.hasOwn(given, spec.columns[0]) &&
    caseWarning(spec.classes?.map(String) ?? []);
  return [
    ...misread,
    ...warnings,
    spelling && `Column ${quote(spec.columns[0])}: ${spelling}`,
    personal.length > 0 &&
      `${listed(personal)} ${personal.length > 1 ? 'identify people, and were' : 'identifies people, and was'} left out. To learn from such a column and store it, set its kind.`,
    leaks.length > 0 &&
      `${leaks.length > 1 ? 'Each of the columns' : 'Column'} ${listed(leaks)} gives the target away by itself. If it is known only afterwards, the scores are false; leave it out with \`ignore\`.`,
    scarcityNote(labelled),
  ].filter((note) => typeof note === 'string');
}

function scarcityNote({ spec: { task, classes = [] }, encodedTargets }: LabelledTable): string | undefined {
  const { length } = encodedTargets.rows;
  if (length < FEWEST_ROWS_TO_SCORE)
    return `${counted(length, 'row')} are too few to hold any out. The model learns them by heart, and its scores and probabilities say nothing of new rows.`;
  if (task !== 'classify') return undefined;
  const counts = countLabels(task, encodedTargets, classes.length, encodedTargets.rows);
  const rare = classes.filter((_, at) => counts[at] > 0 && counts[at] < FEWEST_ROWS_A_CLASS);
  if (rare.length === 0) return undefined;
  const subject =
    rare.length > 1
      ? `The classes ${listed(rare)} each have under ${FEWEST_ROWS_A_CLASS} rows`
      : `The class ${listed(rare)} has only ${counted(counts[classes.indexOf(rare[0])], 'row')}`;
  return `${subject}, too few to learn or to score. A high accuracy does not mean that the model finds such rows.`;
}

function listed(names: readonly unknown[]): string {
  return names.slice(0, 5).map(quote).join(', ') + (names.length > 5 ? ` and ${names.length - 5} more` : '');
}
