import { DataError } from '../core/errors.js';
import { firstNonFinite, type Matrix } from '../core/matrix.js';
import { quote } from '../data/cells.js';
import type { Table } from '../data/table.js';
import { loneVector } from '../features/spec.js';
import { evaluateClassification, type Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { evaluateMultilabel } from '../metrics/multilabel.js';
import { evaluateRegression } from '../metrics/regression.js';
import type { Predictor, Progress } from '../training/predictor.js';
import { type Data, toTable } from './data.js';
import { encodeRows } from './encode.js';
import type { ModelParts } from './model-file.js';
import { outputCount, type TargetSpec } from './targets.js';
import { pickRows, readTruth, type Truth, wrongWidth } from './truth.js';

type Specs = Pick<ModelParts, 'features' | 'targets'>;

/** Rows encoded and ready to be scored. */
export interface Exam {
  readonly x: Matrix;
  readonly truth: Truth;
  readonly notes: readonly string[];
}

/** The columns that `x` and `y` stand for, whatever the model's training table called them. */
export function matrixNames({ features, targets }: Specs): [string, string] {
  return [loneVector(features)?.name ?? 'x', targets.columns[0]];
}

export function readModelTruth(table: Table, targets: TargetSpec): Truth {
  const truth = readTruth(table, targets);
  if (targets.task !== 'regress' || truth.width === targets.scales.length) return truth;
  throw wrongWidth(table, targets, truth.width, targets.scales.length);
}

export function readExam(specs: Specs, data: Data): Exam {
  const table = toTable(
    data,
    matrixNames(specs),
    specs.features.leftOut.map(({ name }) => name),
  );
  if (table.rows === 0) throw new DataError('there are no rows to evaluate.', { file: table.source });
  const { matrix: x, notes } = encodeRows(specs.features, table);
  const truth = readModelTruth(table, specs.targets);
  const { rows, unseen } = truth;
  if (rows.length === 0)
    throw new DataError('no row has a target to compare with.', {
      file: table.source,
      column: specs.targets.columns[0],
    });
  if (rows.length < table.rows)
    notes.push(`${table.rows - rows.length} of ${table.rows} rows have no target, and were not scored.`);
  if (unseen.length > 0) {
    const listed =
      unseen.slice(0, 5).map(quote).join(', ') + (unseen.length > 5 ? ` and ${unseen.length - 5} more` : '');
    notes.push(
      `The model has never seen ${listed}. New labels count as wrong, and are left out of the loss only.`,
    );
  }
  return { x, truth, notes };
}

/** The network's outputs, refusing a row that overflows it. */
export function logitsOf(
  predictor: Pick<Predictor, 'predict'>,
  columns: number,
  x: Matrix,
  rows?: Uint32Array,
  progress?: Progress,
): Logits {
  const values = predictor.predict(x, rows, progress);
  const overflow = firstNonFinite(values);
  if (overflow < 0) return { rows: values.length / columns, columns, values };
  const at = Math.floor(overflow / columns);
  throw new DataError(
    'the model overflows on this row; check that its values are on the scale of the training rows.',
    { row: (rows?.[at] ?? at) + 1 },
  );
}

export function evaluateExam(
  targets: TargetSpec,
  predictor: Predictor,
  { x, truth, notes }: Exam,
): Evaluation {
  const logits = logitsOf(
    predictor,
    outputCount(targets),
    x,
    truth.rows.length < x.rows ? truth.rows : undefined,
  );
  return evaluateLogits(targets, logits, { truth, notes });
}

/** `logits` has a row for each of `truth.rows`. */
export function evaluateLogits(
  targets: TargetSpec,
  logits: Logits,
  { truth, notes }: Omit<Exam, 'x'>,
): Evaluation {
  const actual = pickRows(truth.values, truth.width, truth.rows);
  const figures =
    targets.task === 'regress'
      ? evaluateRegression(logits, actual, targets.scales)
      : (targets.task === 'classify' ? evaluateClassification : evaluateMultilabel)(
          logits,
          actual,
          [...targets.classes, ...truth.unseen],
          targets.priors,
        );
  const evaluation = { ...figures, notes };
  const guessing = guessingNote(evaluation);
  return guessing ? { ...evaluation, notes: [...notes, guessing] } : evaluation;
}

/** A model beats guessing if its loss is clearly lower, or its main figure is higher by more than chance. */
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
  const [ownShown, guessShown] = [own, guess].map((figure) => Number(figure.toPrecision(3)));
  return `The model is no better than guessing: ${name} ${ownShown}, beside a baseline of ${guessShown}. Check the target and the columns, or try another \`lr\` or more \`epochs\`.`;
}
