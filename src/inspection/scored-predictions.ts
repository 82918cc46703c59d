import { checkArgument } from '../core/checks.js';
import { UsageError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import { runSync } from '../core/steps.js';
import type { SourceTable } from '../data/dataset.js';
import { input, isVariable } from '../graph/leaves.js';
import { topologicalSort } from '../graph/primitives.js';
import type { Tensor } from '../graph/tensor.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import type { Data } from '../model/data.js';
import { evaluateLogits, logitsOf, readEvaluationSet, toModelTable } from '../model/evaluate.js';
import type { Model } from '../model/model.js';
import type { ModelParts } from '../model/parts.js';
import { copyGraph } from '../recipe/build-network.js';
import type { EncodedTargets } from '../targets/read-targets.js';
import { Predictor, type RunOptions } from '../training/predictor.js';

/** A model's predictions on labelled rows, from which every finding is drawn. */
export interface ScoredPredictions {
  readonly parts: Pick<ModelParts, 'features' | 'targets' | 'output'>;
  readonly table: SourceTable;
  /** Every row of `table`, encoded. `encodedTargets.rows` says which were scored, and `logits` has a row for each of those. */
  readonly x: Matrix;
  readonly encodedTargets: EncodedTargets;
  readonly logits: Logits;
  readonly evaluation: Evaluation;
  /** The model's outputs for other encoded rows. */
  run(x: Matrix): Logits;
}

export interface ScoringOptions extends RunOptions {
  /** The numbers of the rows to score, from 0. By default all that have a target. */
  readonly rows?: ArrayLike<number>;
  /** In an out-of-fold ensemble: scores only the network that left this fold out, counted from 0. */
  readonly fold?: number;
}

/** Scores the rows, and lets `use` study the predictions while the compiled model is held. */
export function withScoredPredictions<Result>(
  model: Model<unknown, unknown>,
  data: Data,
  { rows, fold, backend, threads }: ScoringOptions,
  use: (scored: ScoredPredictions) => Result,
): Result {
  const output = fold === undefined ? model.graph : networkOfFold(model, fold);
  const parts = { features: model.features, targets: model.targetSpec, output };
  const table = toModelTable(parts, data);
  const whole = runSync(readEvaluationSet(parts, table));
  const chosen = rows && new Set(Array.from(rows));
  const encodedTargets = chosen
    ? { ...whole.encodedTargets, rows: whole.encodedTargets.rows.filter((row) => chosen.has(row)) }
    : whole.encodedTargets;
  if (encodedTargets.rows.length === 0)
    throw new UsageError('`rows` names no row that has a target; count them from 0.');
  const predictor = new Predictor(parts.output, { backend, threads });
  try {
    const { x, notes } = whole;
    const logits = logitsOf(predictor, model.outputs, x, encodedTargets.rows);
    return use({
      parts,
      table,
      x,
      encodedTargets,
      logits,
      // Those notes count over the whole table.
      evaluation: runSync(
        evaluateLogits(parts.targets, () => [logits], { encodedTargets, notes: chosen ? [] : notes }),
      ),
      run: (other) => logitsOf(predictor, model.outputs, other),
    });
  } finally {
    predictor.release();
  }
}

/** The model with one network's weights in the place of every other's, so that any blend and calibration still apply. */
function networkOfFold({ graph, inputs, recipe }: Model<unknown, unknown>, fold: number): Tensor {
  const isFold = recipe.outOfFold && Number.isInteger(fold) && fold >= 0 && fold < recipe.networks;
  checkArgument('`fold`', fold, isFold, 'the number of a network in an out-of-fold ensemble');
  const byName = new Map(
    topologicalSort([graph])
      .filter(isVariable)
      .map((weight) => [weight.node.name, weight]),
  );
  return copyGraph(
    graph,
    input('x', inputs),
    ({ node }) => byName.get(node.name.replace(/member\d+/, `member${fold}`)) as Tensor,
  );
}
