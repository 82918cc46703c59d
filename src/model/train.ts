import { openBackend } from '../backends/choose.js';
import { UsageError } from '../core/errors.js';
import type { Dataset } from '../data/dataset.js';
import type { Table } from '../data/table.js';
import { describeFeatures } from '../features/describe.js';
import { loneVector } from '../features/spec.js';
import type { Evaluation, Task } from '../metrics/evaluation.js';
import { Predictor, type RunOptions } from '../training/predictor.js';
import { checkOptions } from './check-options.js';
import { readCheckpoint } from './checkpoint.js';
import { crossValidate } from './cross-validation.js';
import type { Data, LabelledMatrix, Labels } from './data.js';
import { Descent } from './descent.js';
import { type Exam, evaluateExam, readExam } from './evaluate.js';
import type { AnswerFor, AnswerForLabels, ColumnName, InputRow } from './inference.js';
import { Model } from './model.js';
import type { ModelParts } from './model-file.js';
import type { TrainingPlan, TrainOptions } from './options.js';
import { type Lesson, type Problem, prepare, readLesson } from './prepare.js';
import { type Rehearsal, rehearse } from './rehearsal.js';
import { type Given, leavesModelOpen } from './resolve-recipe.js';
import type { Split } from './split.js';
import { withSuggestions } from './suggestions.js';
import { outputCount } from './targets.js';

/** Enough rows to tell a model from guessing. */
const SAMPLE_ROWS = 2000;
const FEWEST_ROWS_FOR_BINS = 1000;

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
  const lesson = readLesson(data, options, note, checkpoint?.model);
  const runOptions = { backend, threads: options.threads };
  const opened = { ...options, backend };
  const posed = prepare(lesson, lesson.truth.rows, opened, note);
  // Read now, so that a mistake in the test rows does not cost the training.
  const posedExam = options.test && readExam(posed, options.test);
  if (backend.limitation) note(backend.limitation);

  const crossValidation =
    checkpoint?.model.run.crossValidation ??
    (options.folds
      ? await crossValidate(lesson, options.folds, (fold) => scoreFold(lesson, fold, opened), options.onFold)
      : undefined);
  const settled = checkpoint
    ? { ...checkpoint.model.run, problem: posed }
    : await settle(lesson, posed, opened);
  const { problem, calibration, trials } = settled;
  const descent = new Descent(problem, opened, { notes, calibration, trials, crossValidation });
  const parts = await descent.run(checkpoint, () => options.onStart?.(planOf(problem, descent)));
  // A page's ban on workers shows only once one has been asked for.
  if (backend.limitation) note(backend.limitation);
  if (options.optimizer === 'lbfgs' && parts.run.ending === 'finished')
    note(`L-BFGS had not converged after ${parts.recipe.epochs} steps; raise \`epochs\` or \`weightDecay\`.`);

  const exam =
    problem.features === posed.features ? posedExam : options.test && readExam(problem, options.test);
  const rehearsed = !exam && 'evaluation' in settled && settled.evaluation;
  const evaluation = rehearsed || evaluateOnce(parts, exam ?? sampleExam(problem), runOptions);
  for (const text of evaluation.notes) note(exam ? `Test rows: ${text}` : text);
  const run = { ...parts.run, seconds: (performance.now() - started) / 1000 };
  return new Model({ ...parts, run }, runOptions, exam && evaluation);
}

/** The problem to learn from: `posed`, or whichever wins a rehearsal of it, the linear model and a binned network. */
async function settle(
  lesson: Lesson,
  posed: Problem,
  options: TrainOptions,
): Promise<Pick<Rehearsal, 'problem'> & Partial<Rehearsal>> {
  if (!posed.recipe.rehearse) return { problem: posed };
  const { given } = lesson;
  if (!leavesModelOpen(given)) return rehearse([posed], given, options);
  const { training } = posed.split;
  const rival = (parts: Given): Problem =>
    prepare({ ...lesson, given: { ...given, ...parts } }, training, options, ignore);
  const mayBin =
    given.numbers === undefined &&
    posed.recipe.numbers !== 'both' &&
    training.length >= FEWEST_ROWS_FOR_BINS &&
    !loneVector(posed.features);
  const binned = mayBin ? [rival({ numbers: 'both' })].filter(({ features }) => features.scaling) : [];
  return rehearse([rival({ hidden: [] }), posed, ...binned], given, options);
}

/** Does all that `train` does on the fold's training rows, unseen, and evaluates the result on its other rows. */
async function scoreFold(
  lesson: Lesson,
  { training, validation }: Split,
  options: TrainOptions,
): Promise<Evaluation> {
  const unseen = {
    ...options,
    checkpoint: undefined,
    onTrial: undefined,
    onProgress: undefined,
    onEpoch: undefined,
  };
  const { problem, calibration } = await settle(lesson, prepare(lesson, training, unseen, ignore), unseen);
  const parts = await new Descent(problem, unseen, { notes: [], calibration }).run();
  options.signal?.throwIfAborted();
  const exam = { x: problem.data.x, truth: { ...lesson.truth, rows: validation }, notes: [] };
  return evaluateOnce(parts, exam, { backend: options.backend, threads: options.threads });
}

function ignore(): void {}

function planOf({ features, targets, recipe, split }: Problem, { trainer, history }: Descent): TrainingPlan {
  return {
    task: targets.task,
    targets: targets.columns,
    ...(targets.task !== 'regress' && { classes: targets.classes }),
    columns: describeFeatures(features),
    recipe,
    trainingRows: split.training.length,
    validationRows: split.validation.length,
    heldOut: split.validation.slice(),
    inputs: features.width,
    outputs: outputCount(targets),
    parameters: trainer.parameters.reduce((count, { node }) => count + node.values.length, 0),
    backend: trainer.backend.name,
    epochsDone: history.length,
  };
}

/** Held-out rows, or else training rows, spread evenly. They show whether the model learned at all. */
function sampleExam({ data, truth, split: { training, validation } }: Problem): Exam {
  const pool = validation.length > 0 ? validation : training;
  const count = Math.min(pool.length, SAMPLE_ROWS);
  const rows = Uint32Array.from({ length: count }, (_, at) => pool[Math.floor((at * pool.length) / count)]);
  return { x: data.x, truth: { ...truth, rows }, notes: [] };
}

function evaluateOnce({ output, targets }: ModelParts, exam: Exam, options: RunOptions): Evaluation {
  const predictor = new Predictor(output, options);
  try {
    return evaluateExam(targets, predictor, exam);
  } finally {
    predictor.release();
  }
}
