import { DataError } from '../core/errors.js';
import { counted } from '../core/format.js';
import { stackRows } from '../core/stack-rows.js';
import type { Steps } from '../core/steps.js';
import { describeCountOnly } from '../features/cell-messages.js';
import { type Data, toTable } from '../model/data.js';
import { matrixNames, readEvaluationSet } from '../model/evaluate.js';
import { countRepeats } from '../selection/copies.js';
import { targetMatrix } from '../targets/fit-targets.js';
import type { EncodedTargets } from '../targets/read-targets.js';
import { weighRows } from '../targets/row-weights.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';

/** Puts the user's own validation rows after the training table's, and makes them the held-out ones. */
export function* withValidationData(
  problem: Problem,
  rows: Data,
  options: TrainOptions,
  note?: (text: string) => void,
): Steps<Problem> {
  const { targets, data, encodedTargets, split, recipe } = problem;
  const evaluationSet = yield* readEvaluationSet(problem, rows, describeCountOnly);
  const own = withKnownLabels(
    evaluationSet.encodedTargets,
    encodedTargets.width,
    targets.task === 'classify' ? targets.classes.length : Infinity,
  );
  if (own.rows.length === 0)
    throw new DataError(
      'no row of `validationData` has a class that the training rows have; check its target.',
    );
  const repeats = countRepeats({ x: data.x, encodedTargets }, { x: evaluationSet.x, encodedTargets: own });
  for (const text of evaluationSet.notes) note?.(`Validation rows: ${text}`);
  if (repeats > 0)
    note?.(`Validation rows: ${repeats} of ${counted(own.rows.length, 'row')} repeat training rows.`);

  const values = new (encodedTargets.values.constructor as Float64ArrayConstructor)(
    encodedTargets.values.length + own.values.length,
  );
  values.set(encodedTargets.values);
  values.set(own.values, encodedTargets.values.length);
  const validation = own.rows.map((row) => data.x.rows + row);
  const joined = {
    ...encodedTargets,
    values,
    rows: Uint32Array.from([...encodedTargets.rows, ...validation]),
  };
  const weights =
    data.weights &&
    stackRows(data.weights, {
      rows: evaluationSet.x.rows,
      columns: 1,
      values: validationWeights(problem, rows, own, options),
    });
  return {
    ...problem,
    recipe: { ...recipe, validation: 0 },
    data: {
      x: stackRows(data.x, evaluationSet.x),
      y: targetMatrix(targets, joined),
      ...(weights && { weights }),
    },
    encodedTargets: joined,
    split: { training: split.training, validation },
    method: { kind: 'given' },
  };
}

/** The network has no output for a class or a label that training lacked. */
function withKnownLabels(encodedTargets: EncodedTargets, width: number, classes: number): EncodedTargets {
  const values = encodedTargets.values.filter((_, at) => at % encodedTargets.width < width);
  const rows = encodedTargets.rows.filter((row) => values[row * width] < classes);
  return { rows, values: values.map((value) => (value >= classes ? 0 : value)), width, unseen: [] };
}

/** Class weights apply as they do in training, and row weights if these rows have their column too. */
function validationWeights(
  problem: Problem,
  rows: Data,
  encodedTargets: EncodedTargets,
  { classWeights = {}, rowWeights }: TrainOptions,
): Float32Array {
  const table = toTable(rows, matrixNames(problem));
  const column = table.columns.find(({ name }) => name === rowWeights)?.name;
  const options = {
    classWeights: problem.targets.task === 'regress' ? undefined : classWeights,
    rowWeights: column,
  };
  return (
    weighRows(table, problem.targets, encodedTargets, encodedTargets.rows, options) ??
    new Float32Array(table.rows).fill(1)
  );
}
