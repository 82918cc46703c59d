import { DataError } from '../core/errors.js';
import { firstNonFinite, type Matrix } from '../core/matrix.js';
import type { Steps } from '../core/steps.js';
import { quote } from '../data/cells/cells.js';
import { withMissing } from '../data/cells/missing.js';
import type { Table } from '../data/table.js';
import { describeCount } from '../features/cell-messages.js';
import { loneVector } from '../features/spec.js';
import { evaluateClassification, type LogitBatches, type Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { evaluateMultilabel } from '../metrics/multilabel.js';
import { evaluateRegression } from '../metrics/regression.js';
import { type EncodedTargets, labelsAt, pickRows, readTargets, wrongWidth } from '../targets/read-targets.js';
import { outputCount, type TargetSpec } from '../targets/spec.js';
import type { OnResults } from '../training/forward-pass.js';
import type { Predictor } from '../training/predictor.js';
import { cautionAbout } from './cautions.js';
import { type Data, toTable } from './data.js';
import { encodeRows } from './encode.js';
import type { ModelParts } from './parts.js';

type Specs = Pick<ModelParts, 'features' | 'targets'>;

/** An evaluation holds about this many outputs at once, for at most this many rows, and keeps them if there are few. */
const BATCH = { outputs: 2 ** 18, rows: 4096 };
const MOST_KEPT_OUTPUTS = 2 ** 22;

/** Rows encoded and ready to be scored. */
export interface EvaluationSet {
  readonly x: Matrix;
  readonly encodedTargets: EncodedTargets;
  readonly notes: readonly string[];
}

/** The columns that `x` and `y` stand for, whatever the model's training table called them. */
export function matrixNames({ features, targets }: Specs): [string, string] {
  return [loneVector(features)?.name ?? 'x', targets.columns[0]];
}

export function readModelTargets(table: Table, targets: TargetSpec): EncodedTargets {
  const encodedTargets = readTargets(table, targets);
  if (targets.task !== 'regress' || encodedTargets.width === targets.scales.length) return encodedTargets;
  throw wrongWidth(table, targets, encodedTargets.width, targets.scales.length);
}

/** Labelled rows as a table, without the columns that the model left out. */
export function toModelTable(specs: Specs, data: Data): Table {
  const { leftOut, missing } = specs.features;
  return withMissing(
    toTable(
      data,
      matrixNames(specs),
      leftOut.map(({ name }) => name),
    ),
    missing,
  );
}

/** `describe` words the notes on cells. */
export function* readEvaluationSet(specs: Specs, data: Data, describe = describeCount): Steps<EvaluationSet> {
  const table = toModelTable(specs, data);
  if (table.rows === 0) throw new DataError('there are no rows to evaluate.', { file: table.source });
  const { matrix: x, counts } = yield* encodeRows(specs.features, table);
  const notes = counts().map((count) => describe(count));
  const encodedTargets = readModelTargets(table, specs.targets);
  const { rows, unseen } = encodedTargets;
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
  return { x, encodedTargets, notes };
}

/** The network's outputs, refusing a row that overflows it. */
export function logitsOf(
  predictor: Pick<Predictor, 'predict'>,
  columns: number,
  x: Matrix,
  rows?: Uint32Array,
  progress?: OnResults,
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

export function* evaluateSet(
  targets: TargetSpec,
  predictor: Predictor,
  { x, encodedTargets, notes }: EvaluationSet,
): Steps<Evaluation> {
  const [{ rows }, columns] = [encodedTargets, outputCount(targets)];
  const size = Math.min(BATCH.rows, Math.ceil(BATCH.outputs / columns));
  const kept: Logits[] = [];
  function* batches(): Generator<Logits> {
    for (let batch = 0; batch * size < rows.length; batch++) {
      const logits =
        kept[batch] ?? logitsOf(predictor, columns, x, rows.subarray(batch * size, (batch + 1) * size));
      if (rows.length * columns <= MOST_KEPT_OUTPUTS) kept[batch] = logits;
      yield logits;
    }
  }
  yield* predictor.prepare(x, rows.subarray(0, size));
  return yield* evaluateLogits(targets, batches, { encodedTargets, notes });
}

/** `batches` has a row for each of `encodedTargets.rows`. */
export function* evaluateLogits(
  targets: TargetSpec,
  batches: LogitBatches,
  { encodedTargets, notes }: Omit<EvaluationSet, 'x'>,
): Steps<Evaluation> {
  const metrics = yield* metricsOf(targets, batches, encodedTargets);
  const caution = cautionAbout({ ...metrics, notes });
  return { ...metrics, notes: caution ? [...notes, caution] : notes };
}

type Metrics<Each = Evaluation> = Each extends Evaluation ? Omit<Each, 'notes'> : never;

function* metricsOf(
  targets: TargetSpec,
  batches: LogitBatches,
  encodedTargets: EncodedTargets,
): Steps<Metrics> {
  const { rows, width } = encodedTargets;
  if (targets.task === 'regress') {
    const outputs = { rows: rows.length, columns: width, values: new Float32Array(rows.length * width) };
    let filled = 0;
    for (const { values } of batches()) {
      outputs.values.set(values, filled);
      filled += values.length;
      yield;
    }
    return evaluateRegression(outputs, pickRows(encodedTargets.values, width, rows), targets.scales);
  }
  const labels = [...targets.classes, ...encodedTargets.unseen];
  return targets.task === 'classify'
    ? yield* evaluateClassification(batches, pickRows(encodedTargets.values, 1, rows), labels, targets.priors)
    : yield* evaluateMultilabel(batches, labelsAt(encodedTargets, rows), labels, targets.priors);
}
