// Where repeating is a habit of the rows' source, new rows will repeat training rows too, and remembering those pays.

import { sampleRows } from '../core/sample.js';
import { stackRows } from '../core/stack-rows.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { Problem } from '../fit/problem.js';
import { Scorer, type ValidationResult } from '../fit/scorer.js';
import type { Logits } from '../metrics/classification.js';
import { calibratedLogits } from './calibration.js';

/** The share of rows with copies that counts as a habit. More means oversampling. */
const HABIT = { least: 0.1, most: 0.5 };
/** Remembering is worth at most this factor in the error on fresh rows. */
const MOST_COST = 1.06;

/** Rows of `training` that have copies: as many beside so many `held` rows as will repeat among new ones. */
export function seenRowsOf(
  { copies, encodedTargets, splitter }: LabelledTable,
  training: Uint32Array,
  held: number,
): Uint32Array {
  const share =
    splitter.method.kind === 'random' ? (copies.rows?.length ?? 0) / encodedTargets.rows.length : 0;
  const copied = new Set(share >= HABIT.least && share < HABIT.most ? copies.rows : []);
  return sampleRows(
    training.filter((row) => copied.has(row)),
    Math.round((held * share) / (1 - share)),
  );
}

/** Calibrates and ranks a model on held-out and seen rows together. The score that it reports is of the held-out rows alone. */
export class RepeatScorer {
  readonly fresh: Scorer;
  readonly #mixed: Scorer | undefined;
  readonly #problem: Problem;

  constructor(problem: Problem, heldRows: Uint32Array, seenRows: ArrayLike<number> & Iterable<number> = []) {
    this.#problem = problem;
    this.fresh = new Scorer(problem, heldRows);
    if (seenRows.length > 0) this.#mixed = new Scorer(problem, Uint32Array.from([...heldRows, ...seenRows]));
  }

  /** `leastLoss` is the lowest on fresh rows so far. */
  assess(
    held: Logits,
    seen: Logits,
    leastLoss: number,
  ): Required<Pick<ValidationResult, 'expectedLoss'>> & ValidationResult {
    const { recipe, targets } = this.#problem;
    const fresh = this.fresh.assess(held, recipe.calibrate);
    const mostLoss = leastLoss * MOST_COST ** (targets.task === 'regress' ? 2 : 1);
    if (!this.#mixed || fresh.score.loss > mostLoss) return { ...fresh, expectedLoss: fresh.score.loss };
    const { score, calibration } = this.#mixed.assess(stackRows(held, seen) as Logits, recipe.calibrate);
    const reported = this.fresh.assess(calibration ? calibratedLogits(held, calibration) : held, false);
    return { score: reported.score, calibration, expectedLoss: score.loss };
  }
}
