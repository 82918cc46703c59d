import { openBackend } from '../backends/choose.js';
import type { Table } from '../data/table.js';
import { describeFeatures } from '../features/describe.js';
import type { Evaluation, Task } from '../metrics/evaluation.js';
import { Predictor, type RunOptions } from '../training/predictor.js';
import { checkOptions } from './check-options.js';
import { readCheckpoint } from './checkpoint.js';
import type { Data, LabelledMatrix, Labels } from './data.js';
import { Descent } from './descent.js';
import { type Exam, evaluateExam, readExam } from './evaluate.js';
import type { AnswerFor, AnswerForLabels, ColumnName, InputRow } from './inference.js';
import { Model } from './model.js';
import type { ModelParts } from './model-file.js';
import type { TrainingPlan, TrainOptions } from './options.js';
import { type Problem, prepare } from './prepare.js';
import { outputCount } from './targets.js';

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
/** Trains a model on a table, as the readers give. */
export function train(data: Table | LabelledMatrix, options?: TrainOptions): Promise<Model>;
export function train(
  data: Data,
  options: TrainOptions & { readonly target?: undefined; readonly resume: Uint8Array },
): Promise<Model>;
export async function train(data: Data, options: TrainOptions = {}): Promise<Model<unknown, unknown>> {
  const started = performance.now();
  checkOptions(options);
  const backend = await openBackend(options.backend);
  const notes: string[] = [];
  const note = (text: string): void => {
    if (notes.includes(text)) return;
    notes.push(text);
    options.onNote?.(text);
  };
  const checkpoint = options.resume && readCheckpoint(options.resume);
  for (const text of checkpoint?.model.run.notes ?? []) note(text);
  const problem = prepare(data, options, note, checkpoint?.model);
  // Read now, so that a mistake in the test rows does not cost the training.
  const exam = options.test && readExam(problem, options.test);

  const descent = new Descent(problem, { ...options, backend }, notes);
  if (backend.limitation) note(backend.limitation);
  const parts = await descent.run(checkpoint, () => options.onStart?.(planOf(problem, descent)));

  // A page's ban on workers shows only once one has been asked for.
  if (backend.limitation) note(backend.limitation);
  const runOptions = { backend, threads: options.threads };
  const evaluation = evaluateOnce(parts, exam ?? sampleExam(problem), runOptions);
  for (const text of evaluation.notes) note(exam ? `Test rows: ${text}` : text);
  const run = { ...parts.run, seconds: (performance.now() - started) / 1000 };
  return new Model({ ...parts, run }, runOptions, exam && evaluation);
}

function planOf({ features, targets, recipe, split }: Problem, { trainer, history }: Descent): TrainingPlan {
  return {
    task: targets.task,
    targets: targets.columns,
    ...(targets.task !== 'regress' && { classes: targets.classes }),
    columns: describeFeatures(features),
    recipe,
    trainingRows: split.training.length,
    validationRows: split.validation.length,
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
