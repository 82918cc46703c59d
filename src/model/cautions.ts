// When a score should not be taken at its word.

import { counted } from '../core/format.js';
import type { Evaluation } from '../metrics/evaluation.js';

/** A score on fewer rows than this is mostly chance. */
export const FEWEST_ROWS_TO_SCORE = 10;

export function cautionAbout(evaluation: Evaluation): string | undefined {
  const { rows } = evaluation;
  if (evaluation.task === 'classify' && evaluation.baseline.accuracy === 1 && rows >= FEWEST_ROWS_TO_SCORE)
    return `All ${counted(rows, 'row')} that were scored are of the commonest class, so always guessing it is right on every one.`;
  return guessingNote(evaluation);
}

/** A model beats guessing if its loss is clearly lower, or its main metric is higher by more than chance. */
function guessingNote(evaluation: Evaluation): string | undefined {
  if (evaluation.loss < 0.98 * evaluation.baseline.loss) return undefined;
  const [name, own, guess] =
    evaluation.task === 'regress'
      ? ['RMSE', evaluation.rmse, evaluation.baseline.rmse]
      : evaluation.task === 'classify'
        ? ['accuracy', evaluation.accuracy, evaluation.baseline.accuracy]
        : ['micro F1', evaluation.microF1, evaluation.baseline.microF1];
  if (evaluation.task !== 'regress' && own > guess + 2 * Math.sqrt((guess * (1 - guess)) / evaluation.rows))
    return undefined;
  const [ownShown, guessShown] = [own, guess].map((value) => Number(value.toPrecision(3)));
  return `The model is no better than guessing: ${name} ${ownShown}, beside a baseline of ${guessShown}. Check first that each column was read as the right kind, and that none that matters was left out; then check the target.`;
}
