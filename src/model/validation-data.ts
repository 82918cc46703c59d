import { DataError } from '../core/errors.js';
import { counted } from '../core/format.js';
import { stackRows } from '../core/stack-rows.js';
import type { Steps } from '../core/steps.js';
import { describeCountOnly } from '../features/cell-messages.js';
import { countRepeats } from './copies.js';
import { type Data, toTable } from './data.js';
import { matrixNames, readExam } from './evaluate.js';
import { targetMatrix } from './fit-targets.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import { weighRows } from './row-weights.js';
import type { Truth } from './truth.js';

/** Puts the user's own validation rows after the training table's, and makes them the held-out ones. */
export function* withValidationData(
  problem: Problem,
  rows: Data,
  options: TrainOptions,
  note?: (text: string) => void,
): Steps<Problem> {
  const { targets, data, truth, split, recipe } = problem;
  const exam = yield* readExam(problem, rows, describeCountOnly);
  const own = withKnownLabels(
    exam.truth,
    truth.width,
    targets.task === 'classify' ? targets.classes.length : Infinity,
  );
  if (own.rows.length === 0)
    throw new DataError(
      'no row of `validationData` has a class that the training rows have; check its target.',
    );
  const repeats = countRepeats({ x: data.x, truth }, { x: exam.x, truth: own });
  for (const text of exam.notes) note?.(`Validation rows: ${text}`);
  if (repeats > 0)
    note?.(`Validation rows: ${repeats} of ${counted(own.rows.length, 'row')} repeat training rows.`);

  const values = new (truth.values.constructor as Float64ArrayConstructor)(
    truth.values.length + own.values.length,
  );
  values.set(truth.values);
  values.set(own.values, truth.values.length);
  const validation = own.rows.map((row) => data.x.rows + row);
  const joined = { ...truth, values, rows: Uint32Array.from([...truth.rows, ...validation]) };
  const weights =
    data.weights &&
    stackRows(data.weights, {
      rows: exam.x.rows,
      columns: 1,
      values: validationWeights(problem, rows, own, options),
    });
  return {
    ...problem,
    recipe: { ...recipe, validation: 0 },
    data: { x: stackRows(data.x, exam.x), y: targetMatrix(targets, joined), ...(weights && { weights }) },
    truth: joined,
    split: { training: split.training, validation },
    method: { kind: 'given' },
  };
}

/** The network has no output for a class or a label that training lacked. */
function withKnownLabels(truth: Truth, width: number, classes: number): Truth {
  const values = truth.values.filter((_, at) => at % truth.width < width);
  const rows = truth.rows.filter((row) => values[row * width] < classes);
  return { rows, values: values.map((value) => (value >= classes ? 0 : value)), width, unseen: [] };
}

/** Class weights apply as they do in training, and row weights if these rows have their column too. */
function validationWeights(
  problem: Problem,
  rows: Data,
  truth: Truth,
  { classWeights = {}, rowWeights }: TrainOptions,
): Float32Array {
  const table = toTable(rows, matrixNames(problem));
  const column = table.columns.find(({ name }) => name === rowWeights)?.name;
  const options = {
    classWeights: problem.targets.task === 'regress' ? undefined : classWeights,
    rowWeights: column,
  };
  return (
    weighRows(table, problem.targets, truth, truth.rows, options) ?? new Float32Array(table.rows).fill(1)
  );
}
