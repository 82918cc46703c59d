import type { DenseMatrix } from '../core/matrix.js';
import { isVariable } from '../graph/leaves.js';
import { BATCH, topologicalSort } from '../graph/primitives.js';
import { isWeight } from '../graph/weights.js';
import type { Model } from '../model/model.js';
import { embedsColumns } from '../recipe/recipe.js';

export interface FirstLayer {
  /** A row for each input, and a column for each unit. */
  readonly weights: DenseMatrix;
  /** Where the layer is the only one, its units are the classes or the targets. */
  readonly names?: readonly string[];
  /** The units to show first: all in order if they have names, and otherwise the strongest. */
  readonly order: readonly number[];
}

/** The first learned matrix that the inputs are multiplied by, whatever its name. In an ensemble, it is the first member's. */
export function findFirstLayer(model: Model<unknown, unknown>): FirstLayer | undefined {
  const { graph: output, targetSpec: targets } = model;
  const matmuls = topologicalSort([output]).filter(
    ({ node, rows }) => node.op === 'matmul' && rows === BATCH,
  );
  const learned = matmuls
    .map(({ operands }) => operands[1])
    .filter(isVariable)
    .filter(({ node }) => isWeight(node.name));
  const [first] = learned;
  // Behind embeddings or learned scales, one matrix tells only part of what an input does.
  if (first?.rows !== model.inputs || embedsColumns(model.recipe)) return undefined;
  const weights = { rows: first.rows, columns: first.columns, values: first.node.values };
  const units = Array.from({ length: first.columns }, (_, unit) => unit);
  const isStacked = matmuls.some(({ operands }) =>
    topologicalSort([operands[0]]).some((value) => matmuls.includes(value)),
  );
  if (!isStacked && first.columns === model.outputs) {
    const names =
      targets.task === 'regress' ? targets.scales.map(({ name }) => name) : targets.classes.map(String);
    return { weights, names, order: units };
  }
  const strengths = squaresBy(weights, 'columns');
  return { weights, order: units.sort((a, b) => strengths[b] - strengths[a]) };
}

/** The sum of the squares in each row, or in each column. */
export function squaresBy(matrix: DenseMatrix, axis: 'rows' | 'columns'): Float64Array {
  const { rows, columns, values } = matrix;
  const sums = new Float64Array(matrix[axis]);
  const isByRow = axis === 'rows';
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, at++)
      sums[isByRow ? row : column] += values[at] * values[at];
  }
  return sums;
}
