import { UsageError } from '../../core/errors.js';
import type { Matrix } from '../../core/matrix.js';
import { runSync } from '../../core/steps.js';
import type { SourceTable } from '../../data/dataset.js';
import type { Logits } from '../../metrics/classification.js';
import type { Evaluation } from '../../metrics/evaluation.js';
import type { Data } from '../../model/data.js';
import { evaluateLogits, logitsOf, readExam, toModelTable } from '../../model/evaluate.js';
import { type Model, partsOf } from '../../model/model.js';
import type { ModelParts } from '../../model/model-file.js';
import type { Truth } from '../../model/truth.js';
import { Predictor, type RunOptions } from '../../training/predictor.js';

/** A model's answers on labelled rows, from which every finding is drawn. */
export interface Sitting {
  readonly parts: ModelParts;
  readonly table: SourceTable;
  /** Every row of `table`, encoded. `truth.rows` says which were scored, and `logits` has a row for each of those. */
  readonly x: Matrix;
  readonly truth: Truth;
  readonly logits: Logits;
  readonly evaluation: Evaluation;
  /** The model's outputs for other encoded rows. */
  run(x: Matrix): Logits;
}

export interface SittingOptions extends RunOptions {
  /** The numbers of the rows to score, from 0. By default all that have a target. */
  readonly rows?: ArrayLike<number>;
}

/** Scores the rows, and lets `use` study the answers while the compiled model is held. */
export function withSitting<Result>(
  model: Model<unknown, unknown>,
  data: Data,
  { rows, backend, threads }: SittingOptions,
  use: (sitting: Sitting) => Result,
): Result {
  const parts = partsOf(model);
  const table = toModelTable(parts, data);
  const whole = runSync(readExam(parts, table));
  const chosen = rows && new Set(Array.from(rows));
  const truth = chosen
    ? { ...whole.truth, rows: whole.truth.rows.filter((row) => chosen.has(row)) }
    : whole.truth;
  if (truth.rows.length === 0)
    throw new UsageError('`rows` names no row that has a target; count them from 0.');
  const predictor = new Predictor(parts.output, { backend, threads });
  try {
    const { x, notes } = whole;
    const logits = logitsOf(predictor, model.outputs, x, truth.rows);
    return use({
      parts,
      table,
      x,
      truth,
      logits,
      // Those notes count over the whole table.
      evaluation: runSync(
        evaluateLogits(parts.targets, () => [logits], { truth, notes: chosen ? [] : notes }),
      ),
      run: (other) => logitsOf(predictor, model.outputs, other),
    });
  } finally {
    predictor.release();
  }
}
