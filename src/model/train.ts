import { openBackend } from '../backends/choose.js';
import { UsageError } from '../core/errors.js';
import { counted } from '../core/format.js';
import { sampleRows } from '../core/sample.js';
import { runAsync } from '../core/steps.js';
import type { Dataset } from '../data/dataset.js';
import type { Table } from '../data/table.js';
import { describeCountOnly } from '../features/cell-messages.js';
import type { Task } from '../metrics/evaluation.js';
import { FEWEST_ROWS_TO_SCORE } from './cautions.js';
import { checkOptions } from './check-options.js';
import { readCheckpoint } from './checkpoint.js';
import { countRepeats } from './copies.js';
import type { Data, LabelledMatrix, Labels } from './data.js';
import { type Exam, readExam } from './evaluate.js';
import { evaluateOnce, fitModel } from './fit-model.js';
import type { AnswerFor, AnswerForLabels, ColumnName, InputRow } from './inference.js';
import { readLesson } from './lesson.js';
import { Model } from './model.js';
import type { ModelParts } from './model-file.js';
import type { TrainOptions } from './options.js';
import { type Problem, prepare } from './prepare.js';
import { withSuggestions } from './suggestions.js';

/** Enough rows to tell a model from guessing. */
const SAMPLE_ROWS = 2000;

/** Trains a model on records, whose column `target` it learns to predict from the others. */
export function train<
  Row extends object,
  const Target extends ColumnName<Row> | readonly ColumnName<Row>[],
  Named extends Task = Task,
>(
  rows: readonly Row[],
  options: TrainOptions<NoInfer<ColumnName<Row>>> & { readonly target: Target; readonly task?: Named },
): Promise<Model<InputRow<Row>, AnswerFor<Row, Target, Named>>>;
/** Goes on teaching a model, on new rows. */
export function train<Row, Answer>(
  data: Data,
  options: Omit<TrainOptions, 'from'> & { readonly from: Model<Row, Answer> },
): Promise<Model<Row, Answer>>;
/** Trains a model on a matrix `x`, with a label, a number or a list of either in `y` for each row. */
export function train<Y extends Labels, Named extends Task = Task>(
  data: LabelledMatrix<Y>,
  options?: TrainOptions & { readonly task?: Named },
): Promise<Model<object, AnswerForLabels<Y, Named>>>;
/** Trains a model on a table or a data set, as the readers give, with any target and test part that they found. */
export function train(data: Table | Dataset | LabelledMatrix, options?: TrainOptions): Promise<Model>;
export function train(
  data: Data,
  options: TrainOptions & { readonly target?: undefined; readonly resume: Uint8Array },
): Promise<Model>;
export async function train(
  source: Data | Dataset,
  given: TrainOptions = {},
): Promise<Model<unknown, unknown>> {
  const started = performance.now();
  checkOptions(given);
  const [data, options] = withSuggestions(source, given);
  const backend = await openBackend(options.backend);
  const notes: string[] = [];
  const note = (text: string): void => {
    if (notes.includes(text)) return;
    notes.push(text);
    options.onNote?.(text);
  };
  const checkpoint = options.resume && readCheckpoint(options.resume);
  for (const text of checkpoint?.model.run.notes ?? []) note(text);
  if (checkpoint && options.folds && options.folds !== checkpoint.model.run.crossValidation?.folds.length)
    throw new UsageError(
      'The checkpoint was not made with these `folds`. Leave the option out, or train without `resume`.',
    );
  const lesson = await runAsync(readLesson(data, options, note, checkpoint?.model));
  const runOptions = { backend, threads: options.threads };
  const opened = { ...options, backend };
  const posed = await runAsync(prepare(lesson, lesson.truth.rows, opened, note));
  // Notes are stored with the model, so they quote no cell.
  const readTest = async (specs: Pick<ModelParts, 'features' | 'targets'>): Promise<Exam | undefined> =>
    options.test && (await runAsync(readExam(specs, options.test, describeCountOnly)));
  // Read now, so that a mistake in the test rows does not cost the training.
  const posedExam = await readTest(posed);
  if (posedExam && !lesson.copies.repeatsByChance) {
    const { truth } = posedExam;
    const repeats = countRepeats({ x: posed.data.x, truth: lesson.truth }, posedExam);
    if (repeats > 0)
      note(
        `Test rows: ${repeats} of ${counted(truth.rows.length, 'row')} repeat training rows, which flatters the score unless new rows will too.`,
      );
  }
  if (backend.limitation) note(backend.limitation);

  const {
    parts,
    problem,
    evaluation: onFolds,
  } = await fitModel(lesson, posed, opened, { notes, note }, checkpoint);
  // A page's ban on workers shows only once one has been asked for.
  if (backend.limitation) note(backend.limitation);
  if (options.optimizer === 'lbfgs' && parts.run.ending === 'finished')
    note(`L-BFGS had not converged after ${parts.recipe.epochs} steps; raise \`epochs\` or \`weightDecay\`.`);

  const exam = parts.features === posed.features ? posedExam : await readTest(parts);
  const evaluation = exam
    ? await evaluateOnce(parts, exam, runOptions)
    : (onFolds ?? (problem && (await evaluateOnce(parts, sampleExam(problem), runOptions))));
  for (const text of evaluation?.notes ?? []) note(exam ? `Test rows: ${text}` : text);
  const { validation } = parts.run;
  if (validation && validation.rows < FEWEST_ROWS_TO_SCORE)
    note(`A validation score on ${counted(validation.rows, 'row')} is mostly chance.`);
  const run = { ...parts.run, notes, seconds: (performance.now() - started) / 1000 };
  return new Model({ ...parts, run }, runOptions, exam && evaluation);
}

/** Held-out rows, or else training rows, spread evenly. They show whether the model learned at all. */
function sampleExam({ data, truth, split: { training, validation } }: Problem): Exam {
  const rows = sampleRows(validation.length > 0 ? validation : training, SAMPLE_ROWS);
  return { x: data.x, truth: { ...truth, rows }, notes: [] };
}
