import { UsageError } from '../core/errors.js';
import type { Matrix } from '../core/matrix.js';
import { runSync } from '../core/steps.js';
import type { SourceTable } from '../data/dataset.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import type { Data } from '../model/data.js';
import { evaluateLogits, logitsOf, readEvaluationSet, toModelTable } from '../model/evaluate.js';
import type { Model } from '../model/model.js';
import type { ModelParts } from '../model/parts.js';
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
}

/** Scores the rows, and lets `use` study the predictions while the compiled model is held. */
export function withScoredPredictions<Result>(
  model: Model<unknown, unknown>,
  data: Data,
  { rows, backend, threads }: ScoringOptions,
  use: (scored: ScoredPredictions) => Result,
): Result {
  const parts = { features: model.features, targets: model.targetSpec, output: model.graph };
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
