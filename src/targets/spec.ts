// What a model stores about its outputs. It is plain JSON, and every later release must read it.

import type { CellFormat } from '../features/formats.js';
import type { Label } from '../metrics/evaluation.js';
import type { TargetScale } from '../metrics/regression.js';

/**
 * How a table holds the targets. `cell`: one column with a label, a number or a list of labels.
 * `columns`: a column for each output. `vector`: one column of vectors, with an item for each output.
 */
export type TargetLayout = 'cell' | 'columns' | 'vector';

export interface TargetColumns {
  readonly columns: readonly string[];
  readonly layout: TargetLayout;
  /** Set if a cell's labels are parted by spaces. */
  readonly separator?: ' ';
}

export interface LabelTargets extends TargetColumns {
  readonly task: 'classify' | 'multilabel';
  readonly classes: readonly Label[];
  /** The share of training rows with each class, kept off 0 and 1. */
  readonly priors: readonly number[];
}

export interface NumberTargets extends TargetColumns {
  readonly task: 'regress';
  readonly scales: readonly TargetScale[];
  /** For each target column, how its cells are written, if any is not of plain numbers. */
  readonly formats?: readonly (CellFormat | null)[];
}

export type TargetSpec = LabelTargets | NumberTargets;

export function outputCount(targets: TargetSpec): number {
  return targets.task === 'regress' ? targets.scales.length : targets.classes.length;
}
