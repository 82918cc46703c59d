import { DataError } from '../core/errors.js';
import type { DenseMatrix } from '../core/matrix.js';
import { quote } from '../data/cells.js';
import type { Table } from '../data/table.js';
import type { TargetScale } from '../metrics/regression.js';
import type { TargetSpec } from './targets.js';
import type { Truth, TruthSpec } from './truth.js';

/** Takes the targets' statistics from the training rows, and refuses targets that leave nothing to learn. */
export function fitTargets(table: Table, spec: TruthSpec, truth: Truth, rows: Uint32Array): TargetSpec {
  const { task, layout, columns, classes = [] } = spec;
  const refusal = (value: unknown): DataError =>
    new DataError(
      `every training row has the target ${quote(value)}; there must be at least two values to tell apart.`,
      { file: table.source, column: columns[0] },
    );
  if (task === 'regress') {
    const names =
      layout === 'vector' ? Array.from({ length: truth.width }, (_, at) => `${columns[0]}[${at}]`) : columns;
    const scales = names.map((name, at) => fitScale(name, truth, at, rows));
    if (scales.every(({ scale }) => scale === 0)) throw refusal(scales[0].mean);
    // A constant target beside others gets a scale too small to move its answer.
    const usable = scales.map((target) => ({
      ...target,
      scale: target.scale || 1e-9 * (Math.abs(target.mean) || 1),
    }));
    return { task, layout, columns, scales: usable };
  }
  const counts = countLabels(task, truth, classes.length, rows);
  if (task === 'classify' && counts.includes(rows.length))
    throw refusal(classes[counts.indexOf(rows.length)]);
  const priors = counts.map((count) => Math.min(Math.max(count, 0.5), rows.length - 0.5) / rows.length);
  return { task, layout, columns, classes, priors };
}

/** How many of `rows` have each label. */
export function countLabels(
  task: 'classify' | 'multilabel',
  { values, width }: Truth,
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
export function targetMatrix(targets: TargetSpec, { values, width }: Truth): DenseMatrix {
  const shape = { rows: values.length / width, columns: width };
  if (targets.task !== 'regress')
    return { ...shape, values: values instanceof Uint8Array ? values : new Float32Array(values) };
  const standard = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    const { mean, scale } = targets.scales[at % width];
    // A row without a target is never trained on, but must still be finite.
    standard[at] = (values[at] - mean) / scale || 0;
  }
  return { ...shape, values: standard };
}

function fitScale(name: string, { values, width }: Truth, column: number, rows: Uint32Array): TargetScale {
  let [mean, spread] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at] * width + column];
    const step = value - mean;
    mean += step / (at + 1);
    spread += step * (value - mean);
  }
  return { name, mean, scale: Math.sqrt(spread / rows.length) };
}
