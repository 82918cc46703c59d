import { DataError, UsageError } from '../core/errors.js';
import { cleanLabel, labelFinder, quote } from '../data/cells/cells.js';
import { noSuchColumn, numbersOf } from '../data/columns.js';
import { locate, type Table } from '../data/table.js';
import { countLabels } from './fit-targets.js';
import { type EncodedTargets, scalarColumn } from './read-targets.js';
import type { LabelTargets, TargetSpec } from './spec.js';

export interface WeightOptions<Key extends string = string> {
  /** A weight for each class by name (1 by default), or `'balanced'` to weigh all classes alike. */
  readonly classWeights?: 'balanced' | Readonly<Record<string, number>>;
  /** A weight for each row, or the column that holds them. */
  readonly rowWeights?: Key | ArrayLike<number>;
}

/**
 * Each row's own weight times its class's, scaled to a mean of 1 over the training rows. A batch's loss is
 * divided by its row count and not by its weight, so the weights act at any batch size.
 */
export function weighRows(
  table: Table,
  targets: TargetSpec,
  encodedTargets: EncodedTargets,
  training: Uint32Array,
  { classWeights, rowWeights }: WeightOptions,
): Float32Array | undefined {
  if (classWeights === undefined && rowWeights === undefined) return undefined;
  const weights =
    rowWeights === undefined ? new Float64Array(table.rows).fill(1) : ownWeights(table, rowWeights);
  if (classWeights !== undefined) {
    if (targets.task === 'regress')
      throw new UsageError('Regression has no classes; use `rowWeights` in place of `classWeights`.');
    const byClass = weighClasses(targets, encodedTargets, training, classWeights);
    for (const row of encodedTargets.rows) {
      weights[row] *=
        targets.task === 'classify'
          ? byClass[encodedTargets.values[row]]
          : meanOverLabels(byClass, encodedTargets, row);
    }
  }
  const total = training.reduce((sum, row) => sum + weights[row], 0);
  if (total === 0)
    throw new DataError('every training row has a weight of 0; give some a positive weight.', {
      file: table.source,
    });
  return new Float32Array(weights.map((weight) => (weight / total) * training.length));
}

function ownWeights(table: Table, source: string | ArrayLike<number>): Float64Array {
  const weights = typeof source === 'string' ? weightColumn(table, source) : source;
  if (weights.length !== table.rows) {
    throw new DataError(
      `\`rowWeights\` has ${weights.length} weights for ${table.rows} rows; give one for each row.`,
    );
  }
  return Float64Array.from(weights, (weight, row) => {
    if (Number.isFinite(weight) && weight >= 0) return weight;
    const column = typeof source === 'string' ? source : 'rowWeights';
    throw new DataError(
      `${quote(weight)} is no weight; give a number of 0 or more.`,
      locate(table, column, row),
    );
  });
}

function weightColumn(table: Table, name: string): Float64Array {
  const column = table.columns.find((candidate) => candidate.name === name);
  if (!column) throw noSuchColumn(table, name, 'check the spelling of `rowWeights`');
  return numbersOf(table, scalarColumn(table, column), 'give a number of 0 or more');
}

function weighClasses(
  { task, classes }: LabelTargets,
  encodedTargets: EncodedTargets,
  training: Uint32Array,
  given: NonNullable<WeightOptions['classWeights']>,
): number[] {
  if (given === 'balanced') {
    return countLabels(task, encodedTargets, classes.length, training).map(
      (count) => training.length / classes.length / Math.max(count, 1),
    );
  }
  const weights = classes.map(() => 1);
  const find = labelFinder(classes.map(cleanLabel));
  for (const [name, weight] of Object.entries(given)) {
    if (find(name) < 0) {
      throw new UsageError(
        `\`classWeights\` names ${quote(name)}, which is no class. The classes are ${classes.slice(0, 20).map(quote).join(', ')}.`,
      );
    }
    weights[find(name)] = weight;
  }
  return weights;
}

function meanOverLabels(byClass: readonly number[], { values, width }: EncodedTargets, row: number): number {
  const own = byClass.filter((_, label) => values[row * width + label] === 1);
  return own.length > 0 ? own.reduce((sum, weight) => sum + weight) / own.length : 1;
}
