// From a network's outputs to what `predict` returns.

import type { Logits } from '../metrics/classification.js';
import type { Label } from '../metrics/evaluation.js';
import { argmaxRow, logistic, softmaxRow } from '../metrics/probabilities.js';
import { decodeTarget } from '../metrics/regression.js';
import type { TargetSpec } from './spec.js';

interface Noted {
  /** Present when the record had empty cells, or values that are new or far from those of training. */
  readonly notes?: readonly string[];
}

export interface Classification<Class extends Label = Label> extends Noted {
  readonly prediction: Class;
  readonly probabilities: Record<`${Class}`, number>;
}

/** `prediction` lists the labels whose probability is above a half. */
export interface Labelling<Class extends Label = Label> extends Noted {
  readonly prediction: Class[];
  readonly probabilities: Record<`${Class}`, number>;
}

/** A number; an object with one for each target column; or an array, where the targets were arrays. */
export interface Regression<Value = number | number[] | Record<string, number>> extends Noted {
  readonly prediction: Value;
  readonly probabilities?: undefined;
}

export type Prediction = Classification | Labelling | Regression;

/** Writes one row's probabilities, or its values in the targets' own units. */
export function decodeRow(
  targets: TargetSpec,
  { columns, values }: Logits,
  row: number,
  into: Float64Array,
  to: number,
): void {
  const at = row * columns;
  if (targets.task === 'classify') {
    softmaxRow(values, at, columns, into, to);
    return;
  }
  const scales = targets.task === 'regress' ? targets.scales : undefined;
  for (let column = 0; column < columns; column++) {
    const value = values[at + column];
    into[to + column] = scales ? decodeTarget(value, scales[column]) : logistic(value);
  }
}

/** Gives the function that makes one row's prediction. */
export function predictionDecoder(targets: TargetSpec): (logits: Logits, row: number) => Prediction {
  const keys =
    targets.task === 'regress' ? targets.scales.map(({ name }) => name) : targets.classes.map(propertyKey);
  const values = new Float64Array(keys.length);
  // Copying an object is quicker than growing one, and keeps a class named __proto__ an ordinary key.
  const template: Record<string, number> = Object.fromEntries(keys.map((key) => [key, 0.5]));
  const byKey = (): Record<string, number> => {
    const result = { ...template };
    for (let at = 0; at < keys.length; at++) result[keys[at]] = values[at];
    return result;
  };
  return (logits, row) => {
    decodeRow(targets, logits, row, values, 0);
    if (targets.task === 'regress') {
      return {
        prediction:
          targets.layout === 'cell' ? values[0] : targets.layout === 'vector' ? [...values] : byKey(),
      };
    }
    const { task, classes } = targets;
    if (task === 'multilabel')
      return { prediction: classes.filter((_, at) => values[at] > 0.5), probabilities: byKey() };
    return { prediction: classes[argmaxRow(values, 0, values.length)], probabilities: byKey() };
  };
}

/** The prediction for a single row, or else a list of them. */
export function decodePredictions(
  {
    single,
    rowNotes,
  }: { readonly single?: boolean; readonly rowNotes?: readonly (readonly string[] | undefined)[] },
  logits: Logits,
  decode: (logits: Logits, row: number) => Prediction,
): Prediction | Prediction[] {
  const answerAt = (row: number): Prediction => {
    const result = decode(logits, row);
    return rowNotes?.[row] ? { ...result, notes: rowNotes[row] } : result;
  };
  return single ? answerAt(0) : Array.from({ length: logits.rows }, (_, row) => answerAt(row));
}

/** A number stays one, since turning a numeral back into an index is slow. */
function propertyKey(label: Label): string | number {
  return typeof label === 'number' ? label : String(label);
}
