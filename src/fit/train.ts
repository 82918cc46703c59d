import { openBackend } from '../backends/choose.js';
import { UsageError } from '../core/errors.js';
import { counted } from '../core/format.js';
import { runAsync } from '../core/steps.js';
import type { Dataset } from '../data/dataset.js';
import type { Table } from '../data/table.js';
import { describeCountOnly } from '../features/cell-messages.js';
import type { Task } from '../metrics/evaluation.js';
import { FEWEST_ROWS_TO_SCORE } from '../model/cautions.js';
import type { Data, LabelledMatrix, LabelValues } from '../model/data.js';
import { type EvaluationSet, readEvaluationSet } from '../model/evaluate.js';
import { Model } from '../model/model.js';
import type { ModelParts } from '../model/parts.js';
import type {
  ColumnName,
  InputRow,
  PredictionFor,
  PredictionForLabels,
  UnusedColumns,
  UnusedField,
} from '../model/row-types.js';
import { countRepeats } from '../selection/copies.js';
import { checkOptions } from './check-options.js';
import { readCheckpoint } from './checkpoint.js';
import { evaluateOnce, fitModel, sampleEvaluationSet } from './fit-model.js';
import { readLabelledTable } from './labelled-table.js';
import type { TrainOptions } from './options.js';
import { prepare } from './prepare.js';
import { withSuggestions } from './suggestions.js';

/** Trains a model on records, whose column `target` it learns to predict from the others. */
export function train<
  Row extends object,
  const Target extends ColumnName<Row> | readonly ColumnName<Row>[],
  Named extends Task = Task,
  Ignored extends ColumnName<Row> = never,
  Weights extends ColumnName<Row> = never,
  Group extends ColumnName<Row> = never,
  const Kinds extends { [Name in keyof Kinds]: Name extends ColumnName<Row> ? unknown : never } = object,
>(
  rows: readonly Row[],
  options: TrainOptions<NoInfer<ColumnName<Row>>> &
    UnusedColumns<Ignored, Weights, Group, Kinds> & { readonly target: Target; readonly task?: Named },
): Promise<
  Model<
    InputRow<Row, UnusedField<Target, Ignored | Weights | Group, Kinds>>,
    PredictionFor<Row, Target, Named>
  >
>;
/** Fine-tunes a model on new rows. */
export function train<Row, Output>(
  data: Data,
  options: Omit<TrainOptions, 'from'> & { readonly from: Model<Row, Output> },
): Promise<Model<Row, Output>>;
/** Trains a model on a matrix `x`, with a label, a number or a list of either in `y` for each row. */
export function train<Y extends LabelValues, Named extends Task = Task>(
  data: LabelledMatrix<Y>,
  options?: TrainOptions & { readonly task?: Named },
): Promise<Model<object, PredictionForLabels<Y, Named>>>;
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
  const labelled = await runAsync(readLabelledTable(data, options, note, checkpoint?.model));
  const runOptions = { backend, threads: options.threads };
  const opened = { ...options, backend };
  const initial = await runAsync(prepare(labelled, labelled.encodedTargets.rows, opened, note));
  // Notes are stored with the model, so they quote no cell.
  const readTest = async (
    specs: Pick<ModelParts, 'features' | 'targets'>,
  ): Promise<EvaluationSet | undefined> =>
    options.test && (await runAsync(readEvaluationSet(specs, options.test, describeCountOnly)));
  // Read now, so that a mistake in the test rows does not cost the training.
  const initialTestSet = await readTest(initial);
  if (initialTestSet && !labelled.copies.repeatsByChance) {
    const { encodedTargets } = initialTestSet;
    const repeats = countRepeats(
      { x: initial.data.x, encodedTargets: labelled.encodedTargets },
      initialTestSet,
    );
    if (repeats > 0)
      note(
        `Test rows: ${repeats} of ${counted(encodedTargets.rows.length, 'row')} repeat training rows, which flatters the score unless new rows will too.`,
      );
  }
  if (backend.limitation) note(backend.limitation);

  const {
    parts,
    problem,
    evaluation: onFolds,
  } = await fitModel(labelled, initial, opened, { notes, note }, checkpoint);
  // A page's ban on workers shows only once one has been asked for.
  if (backend.limitation) note(backend.limitation);
  if (options.optimizer === 'lbfgs' && parts.run.ending === 'finished')
    note(`L-BFGS had not converged after ${parts.recipe.epochs} steps; raise \`epochs\` or \`weightDecay\`.`);

  const evaluationSet = parts.features === initial.features ? initialTestSet : await readTest(parts);
  const evaluation = evaluationSet
    ? await evaluateOnce(parts, evaluationSet, runOptions)
    : (onFolds ?? (problem && (await evaluateOnce(parts, sampleEvaluationSet(problem), runOptions))));
  for (const text of evaluation?.notes ?? []) note(evaluationSet ? `Test rows: ${text}` : text);
  const { validation } = parts.run;
  if (validation && validation.rows < FEWEST_ROWS_TO_SCORE)
    note(`A validation score on ${counted(validation.rows, 'row')} is mostly chance.`);
  const run = { ...parts.run, notes, seconds: (performance.now() - started) / 1000 };
  return new Model({ ...parts, run }, runOptions, evaluationSet && evaluation);
}
