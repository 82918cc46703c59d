import { DataError, UsageError } from '../core/errors.js';
import type { DenseMatrix } from '../core/matrix.js';
import { quote } from '../data/cells/cells.js';
import { locate, type Table } from '../data/table.js';
import { encodeTarget, type TargetScale } from '../metrics/regression.js';
import type { EncodedTargets, TargetReading } from './read-targets.js';
import type { NumberTargets, TargetSpec } from './spec.js';

/** A target more skewed than this may be easier to learn as its logarithm. */
const SKEWED = 1.5;
/** The exponential of an output grows quickly, so its predictions stop at this many times the largest target. */
const LOG_HEADROOM = 3;

/** Takes the targets' statistics from the training rows, and refuses targets that leave nothing to learn. */
export function fitTargets(
  table: Table,
  spec: TargetReading,
  encodedTargets: EncodedTargets,
  rows: Uint32Array,
): TargetSpec {
  const { task, layout, columns, classes = [], separator, formats } = spec;
  const refusal = (value: unknown): DataError =>
    new DataError(
      `every training row has the target ${quote(value)}; there must be at least two values to tell apart.`,
      { file: table.source, column: columns[0] },
    );
  if (task === 'regress') {
    const names =
      layout === 'vector'
        ? Array.from({ length: encodedTargets.width }, (_, at) => `${columns[0]}[${at}]`)
        : columns;
    const scales = names.map((name, at) => ({
      name,
      ...meanAndDeviation(targetValues(encodedTargets, at, rows)),
      ...boundsOf(targetValues(encodedTargets, at, encodedTargets.rows)),
      ...spec.scales?.[at],
    }));
    if (scales.every(({ scale }) => scale === 0)) throw refusal(scales[0].mean);
    // A constant target beside others gets a scale too small to move its prediction.
    const usable = scales.map((target) => ({
      ...target,
      scale: target.scale || 1e-9 * (Math.abs(target.mean) || 1),
    }));
    return { task, layout, columns, scales: usable, ...(formats && { formats }) };
  }
  const counts = countLabels(task, encodedTargets, classes.length, rows);
  if (task === 'classify' && counts.includes(rows.length))
    throw refusal(classes[counts.indexOf(rows.length)]);
  const priors = counts.map((count) => Math.min(Math.max(count, 0.5), rows.length - 0.5) / rows.length);
  return { task, layout, columns, classes, priors, ...(separator && { separator }) };
}

/** Whether there is one target, never negative, with a long tail of large values. */
export function isSkewed(targets: TargetSpec, encodedTargets: EncodedTargets): boolean {
  if (targets.task !== 'regress' || targets.scales.length > 1 || targets.scales[0].least !== 0) return false;
  // Over a narrow range a logarithm is all but a straight line.
  if (targets.scales[0].scale < targets.scales[0].mean / 4) return false;
  const cubes = targetValues(encodedTargets, 0, encodedTargets.rows).map(
    (value) => encodeTarget(value, targets.scales[0]) ** 3,
  );
  return cubes.reduce((sum, cube) => sum + cube) / cubes.length > SKEWED;
}

/** The same targets, learned as their logarithms. */
export function withLogarithms(
  table: Table,
  targets: TargetSpec,
  encodedTargets: EncodedTargets,
): NumberTargets {
  if (targets.task !== 'regress')
    throw new UsageError(
      `\`targetTransform\` is for regression, and the task is ${targets.task}; remove it.`,
    );
  const scales = targets.scales.map((target, column): TargetScale => {
    const values = targetValues(encodedTargets, column, encodedTargets.rows);
    checkNotNegative(table, targets, encodedTargets, column);
    const positive = values.filter((value) => value > 0).sort();
    if (positive.length === 0) return target;
    // Zeros need a shift, and one on the scale of the other values keeps them from lying far below those.
    const shift =
      positive.length < values.length ? Number((positive[positive.length >> 1] / 4).toPrecision(2)) : 0;
    const { mean, scale } = meanAndDeviation(values.map((value) => Math.log(value + shift)));
    return { ...target, log: { shift, mean, scale: scale || 1e-9 }, most: logBound(values) };
  });
  return { ...targets, scales };
}

/** A stored model's targets, with bounds that suit new rows too. */
export function widenTargets(table: Table, targets: TargetSpec, encodedTargets: EncodedTargets): TargetSpec {
  if (targets.task !== 'regress') return targets;
  const scales = targets.scales.map(({ least, most, ...target }, column): TargetScale => {
    const values = targetValues(encodedTargets, column, encodedTargets.rows);
    if (target.log) {
      checkNotNegative(table, targets, encodedTargets, column);
      return { ...target, least, most: Math.max(most as number, logBound(values)) };
    }
    const bounds = boundsOf(values);
    return {
      ...target,
      ...(least === 0 && bounds.least === 0 && { least }),
      ...(most === 0 && bounds.most === 0 && { most }),
    };
  });
  return { ...targets, scales };
}

/** How many of `rows` have each label. */
export function countLabels(
  task: 'classify' | 'multilabel',
  { values, width }: EncodedTargets,
  labels: number,
  rows: Uint32Array,
): number[] {
  const counts = new Array<number>(labels).fill(0);
  for (let at = 0; at < rows.length; at++) {
    if (task === 'classify') counts[values[rows[at]]]++;
    else for (let label = 0; label < labels; label++) counts[label] += values[rows[at] * width + label];
  }
  return counts;
}

/** What the network learns: class numbers, 0s and 1s, or standardised values. */
export function targetMatrix(targets: TargetSpec, { values, width }: EncodedTargets): DenseMatrix {
  const shape = { rows: values.length / width, columns: width };
  if (targets.task !== 'regress')
    return { ...shape, values: values instanceof Uint8Array ? values : new Float32Array(values) };
  const standard = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    // A row without a target is never trained on, but must still be finite.
    standard[at] = encodeTarget(values[at], targets.scales[at % width]) || 0;
  }
  return { ...shape, values: standard };
}

export function targetValues(
  { values, width }: EncodedTargets,
  column: number,
  rows: Uint32Array,
): Float64Array {
  return Float64Array.from(rows, (row) => values[row * width + column]);
}

/** A target that keeps to one side of 0 in every row is taken never to cross it. */
function boundsOf(values: Float64Array): Pick<TargetScale, 'least' | 'most'> {
  return values.every((value) => value >= 0)
    ? { least: 0 }
    : values.every((value) => value <= 0)
      ? { most: 0 }
      : {};
}

function logBound(values: Float64Array): number {
  const bound = LOG_HEADROOM * values.reduce((most, value) => Math.max(most, value));
  return Math.min(Number.MAX_VALUE, Number(bound.toPrecision(2)));
}

function checkNotNegative(
  table: Table,
  { columns }: TargetSpec,
  { rows, values, width }: EncodedTargets,
  column: number,
): void {
  const row = rows.find((candidate) => values[candidate * width + column] < 0);
  if (row === undefined) return;
  const problem = `${values[row * width + column]} has no logarithm; train a new model with \`targetTransform\` set to none.`;
  throw new DataError(problem, locate(table, columns[column] ?? columns[0], row));
}

function meanAndDeviation(values: Float64Array): { mean: number; scale: number } {
  // In units of a power of two near the largest value, squares neither overflow nor vanish, and nothing is rounded.
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const unit = largest > 0 ? 2 ** Math.min(1023, Math.floor(Math.log2(largest))) : 1;
  let [mean, spread] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    const value = values[at] / unit;
    const step = value - mean;
    mean += step / (at + 1);
    spread += step * (value - mean);
  }
  return { mean: unit * mean, scale: unit * Math.sqrt(spread / values.length) };
}
