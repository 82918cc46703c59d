// Permutation importance: how much worse the model does when one column's cells are dealt to other rows.

import { copyRow, isSparse, type Matrix, type SparseMatrix } from '../core/matrix.js';
import { Random } from '../core/random.js';
import { spread } from '../core/sample.js';
import { inputNames } from '../features/describe.js';
import { Entries } from '../features/entries.js';
import { type FeatureSpec, featureWidth, loneVector } from '../features/spec.js';
import { weightsOf } from '../graph/weights.js';
import { type Logits, scoreClassification } from '../metrics/classification.js';
import type { Score } from '../metrics/evaluation.js';
import { scoreMultilabel } from '../metrics/multilabel.js';
import { scoreRegression } from '../metrics/regression.js';
import { pickRows } from '../targets/read-targets.js';
import type { TargetSpec } from '../targets/spec.js';
import type { ScoredPredictions } from './scored-predictions.js';

const MOST_ROWS = 2000;
const FEWEST_ROWS = 100;
const WIDEST_MATRIX = 100;
/** Multiplications for all columns together: a fraction of a second. */
const BUDGET = 2e10;

export interface Importance {
  /** The rows of the sample. A small one is dealt several times over. */
  readonly rows: number;
  readonly before: Score;
  /** The scores with each column shuffled, highest loss first. */
  readonly columns: readonly (Score & { readonly name: string })[];
}

/** Nothing for a lone image, text or embedding, or where there are too many columns to try. */
export function findImportance({ parts, x, encodedTargets, run }: ScoredPredictions): Importance | undefined {
  const features = columnsOf(parts.features);
  const affordable = Math.min(MOST_ROWS, Math.floor(BUDGET / features.length / costOfRow(parts, x)));
  if (features.length < 2 || encodedTargets.rows.length < 2 || affordable < FEWEST_ROWS) return undefined;
  const sample = spread(encodedTargets.rows.length, affordable).map((at) => encodedTargets.rows[at]);
  const rounds = Math.floor(affordable / sample.length);
  const rows = Uint32Array.from({ length: rounds * sample.length }, (_, at) => sample[at % sample.length]);
  const donors = new Random(0, 'importance').shuffle(rows.slice());
  const actual = pickRows(encodedTargets.values, encodedTargets.width, rows);
  const mix = isSparse(x) ? sparseMixer(x, rows, donors) : denseMixer(x, rows, donors);
  const score = (from: number, to: number): Score => scoreOf(parts.targets, run(mix(from, to)), actual);
  let offset = 0;
  const columns = features.map((feature) => {
    const from = offset;
    offset += feature.width;
    return { name: feature.name, ...score(from, offset) };
  });
  return { rows: sample.length, before: score(0, 0), columns: columns.sort((a, b) => b.loss - a.loss) };
}

/** A narrow matrix is a table without names, so each of its items counts as a column. */
function columnsOf(spec: FeatureSpec): { name: string; width: number }[] {
  const lone = loneVector(spec);
  if (lone && !lone.image && lone.length <= WIDEST_MATRIX)
    return inputNames(spec).map((name) => ({ name, width: 1 }));
  return spec.features.map((feature) => ({ name: feature.name, width: featureWidth(feature) }));
}

function costOfRow(parts: ScoredPredictions['parts'], x: Matrix): number {
  const filled = isSparse(x) ? x.values.length / x.rows : x.columns;
  const products = [...weightsOf(parts.output).values()].map(
    ({ rows, columns }) => (rows === x.columns ? filled : rows) * columns,
  );
  // Moving an input, and scoring an output, cost about as much as this many multiplications.
  return products.reduce((sum, count) => sum + count, 50 * filled + 500 * parts.output.columns);
}

function scoreOf(targets: TargetSpec, logits: Logits, actual: Float64Array): Score {
  if (targets.task === 'regress') return scoreRegression(logits, actual, targets.scales);
  if (targets.task === 'classify') return scoreClassification(logits, actual);
  const width = actual.length / logits.rows;
  return scoreMultilabel(logits, (row) => actual.subarray(row * width, (row + 1) * width));
}

/** Gives `rows`, with the inputs from `from` up to `to` taken from `donors`. */
type Mixer = (from: number, to: number) => Matrix;

function denseMixer(x: Matrix, rows: Uint32Array, donors: Uint32Array): Mixer {
  const { columns } = x;
  const own = new Float32Array(rows.length * columns);
  for (let at = 0; at < rows.length; at++) copyRow(x, rows[at], own, at * columns);
  return (from, to) => {
    const values = own.slice();
    for (let at = 0; at < rows.length; at++) {
      for (let input = from; input < to; input++)
        values[at * columns + input] = x.values[donors[at] * columns + input];
    }
    return { rows: rows.length, columns, values };
  };
}

function sparseMixer(x: SparseMatrix, rows: Uint32Array, donors: Uint32Array): Mixer {
  return (from, to) => {
    const entries = new Entries();
    const offsets = new Uint32Array(rows.length + 1);
    const take = (row: number, start: number, end: number): void => {
      for (let entry = x.offsets[row]; entry < x.offsets[row + 1]; entry++) {
        if (x.indices[entry] >= start && x.indices[entry] < end)
          entries.push(x.indices[entry], x.values[entry]);
      }
    };
    for (let at = 0; at < rows.length; at++) {
      take(rows[at], 0, from);
      take(donors[at], from, to);
      take(rows[at], to, x.columns);
      offsets[at + 1] = entries.length;
    }
    const { indices, values, length } = entries;
    return {
      rows: rows.length,
      columns: x.columns,
      offsets,
      indices: indices.subarray(0, length),
      values: values.subarray(0, length),
    };
  };
}
