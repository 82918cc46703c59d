// Corrects a model's confidence with one or two numbers, fitted on rows that it did not learn from.

import { tensor } from '../graph/leaves.js';
import type { Tensor } from '../graph/tensor.js';
import type { Logits } from '../metrics/classification.js';
import type { Task } from '../metrics/evaluation.js';
import type { TargetScale } from '../metrics/regression.js';
import type { Calibration } from '../model/history.js';
import { baselineLogits } from '../targets/baseline.js';

/** Outputs on held-out rows, beside what they should be: class numbers, 0s and 1s, or standardised values. */
export interface HeldOut {
  readonly logits: Logits;
  readonly y: ArrayLike<number>;
  readonly weights?: ArrayLike<number>;
}

/** Near enough to 0 to give the baseline's predictions, and still in the network's order. */
const LEAST_SCALE = 0.02;
/** The precisions of the normal priors on `scale` (around 1) and `tilt` (around 0), which steady a fit on few rows. */
const FIRMNESS = { scale: 0.25, tilt: 2 };
/** Two numbers need no more outputs than this to be fitted on. */
const MOST_OUTPUTS = 40_000;

/**
 * With z the logits and q the baseline's, finds the likeliest `q + scale (z - q) + tilt q`. A scale above 1 undoes
 * label smoothing, one below 1 undoes overfitting, and one near 0 gives the baseline. The tilt undoes the lift that
 * smoothing gives rare classes. `shares` are the classes' in training.
 */
export function fitCalibration(
  task: Exclude<Task, 'regress'>,
  heldOut: HeldOut,
  shares: readonly number[],
): Calibration {
  const baseline = baselineLogits(task, shares);
  const measure = (point: Point): Slopes => slopesAt(point, task, heldOut, baseline);

  // The loss is convex, so Newton's method needs only to halve a step that overshoots.
  let point: Point = { scale: 1, tilt: 0 };
  let here = measure(point);
  for (let tries = 0, reach = 1; tries < 40; tries++) {
    const determinant = here.ss * here.tt - here.st ** 2;
    const scale = Math.max(
      LEAST_SCALE,
      point.scale - (reach * (here.tt * here.s - here.st * here.t)) / determinant,
    );
    const tilt = point.tilt - (reach * here.t + here.st * (scale - point.scale)) / here.tt;
    if (!(Math.abs(scale - point.scale) + Math.abs(tilt - point.tilt) > 2e-3 * scale)) break;
    const there = measure({ scale, tilt });
    if (there.loss < here.loss) [point, here, reach] = [{ scale, tilt }, there, 1];
    else reach /= 2;
  }
  return { scale: point.scale, offsets: baseline.map((logit) => (1 - point.scale + point.tilt) * logit) };
}

/**
 * The exponential of a mean logarithm is a median, which lies below the mean. For a target that is learned as its
 * logarithm, the offset makes the predictions sum to the targets' own sum (a smearing estimate, after Duan 1983).
 *
 * Where the held-out rows `areLater`, their errors are mostly a drift that the final model will have learned. The
 * outputs then keep their scale, and the offset makes up only for the errors' spread.
 */
export function fitRegression(
  heldOut: HeldOut,
  targets: readonly TargetScale[],
  areLater: boolean,
): Calibration {
  const { logits, y, weights } = heldOut;
  const scale = areLater ? 1 : fitSlope(heldOut);
  const offsets = targets.map(({ log }, column) => {
    if (!log) return 0;
    let [actual, predicted, drift] = [0, 0, 0];
    for (let row = 0, at = column; row < logits.rows; row++, at += logits.columns) {
      const weight = weights?.[row] ?? 1;
      const output = areLater ? 0 : scale * logits.values[at];
      const error = y[at] - scale * logits.values[at];
      actual += weight * Math.exp(log.scale * (output + error));
      predicted += weight * Math.exp(log.scale * output);
      if (areLater) drift += error / logits.rows;
    }
    const offset = Math.log(actual / predicted) / log.scale - drift;
    return Number.isFinite(offset) ? offset : 0;
  });
  return { scale, offsets };
}

export function calibratedLogits(logits: Logits, { scale, offsets }: Calibration): Logits {
  return {
    ...logits,
    values: logits.values.map((logit, at) => scale * logit + offsets[at % logits.columns]),
  };
}

export function calibratedGraph(output: Tensor, { scale, offsets }: Calibration): Tensor {
  const scaled = output.mul(scale);
  return offsets.some((offset) => offset !== 0) ? scaled.add(tensor(offsets.map(Math.fround))) : scaled;
}

interface Point {
  readonly scale: number;
  readonly tilt: number;
}

/** The loss, and its first and second derivatives by the scale (s) and the tilt (t). */
type Slopes = Record<'loss' | 's' | 't' | 'ss' | 'st' | 'tt', number>;

const NO_SUMS = { mass: 0, pd: 0, pq: 0, pdd: 0, pdq: 0, pqq: 0, yd: 0, yq: 0 };

function slopesAt({ scale, tilt }: Point, task: Task, heldOut: HeldOut, baseline: readonly number[]): Slopes {
  const { logits, y, weights } = heldOut;
  const { rows, columns, values } = logits;
  const total: Slopes = {
    loss: (FIRMNESS.scale * (scale - 1) ** 2 + FIRMNESS.tilt * tilt ** 2) / 2,
    s: FIRMNESS.scale * (scale - 1),
    t: FIRMNESS.tilt * tilt,
    ss: FIRMNESS.scale,
    st: 0,
    tt: FIRMNESS.tilt,
  };
  // Rows without one mistake must not lead to certainty, so each label is doubted a little (Platt 1999).
  const smoothing = 0.5 / (rows + 2);

  /** Adds one choice among options whose logits are `q + scale d + tilt q`. */
  const addChoice = (d: Float64Array, q: ArrayLike<number>, right: number, weight: number): void => {
    let top = -Infinity;
    for (let at = 0; at < d.length; at++) top = Math.max(top, scale * d[at] + (1 + tilt) * q[at]);
    // Named, since taking a list apart costs more than the loop until the engine has optimised it.
    let { mass, pd, pq, pdd, pdq, pqq, yd, yq } = NO_SUMS;
    for (let at = 0; at < d.length; at++) {
      const power = Math.exp(scale * d[at] + (1 + tilt) * q[at] - top);
      const label = (at === right ? 1 - smoothing : 0) + smoothing / d.length;
      mass += power;
      pd += power * d[at];
      pq += power * q[at];
      pdd += power * d[at] * d[at];
      pdq += power * d[at] * q[at];
      pqq += power * q[at] * q[at];
      yd += label * d[at];
      yq += label * q[at];
    }
    total.loss += weight * (top + Math.log(mass) - scale * yd - (1 + tilt) * yq);
    total.s += weight * (pd / mass - yd);
    total.t += weight * (pq / mass - yq);
    total.ss += weight * (pdd / mass - (pd / mass) ** 2);
    total.st += weight * (pdq / mass - (pd * pq) / mass ** 2);
    total.tt += weight * (pqq / mass - (pq / mass) ** 2);
  };

  const d = new Float64Array(task === 'classify' ? columns : 2);
  const yesOrNo = baseline.map((logit) => [0, logit]);
  const stride = Math.ceil(rows / Math.max(1000, MOST_OUTPUTS / columns));
  for (let row = 0; row < rows; row += stride) {
    const weight = weights?.[row] ?? 1;
    for (let column = 0, at = row * columns; column < columns; column++, at++) {
      d[task === 'classify' ? column : 1] = values[at] - baseline[column];
      if (task !== 'classify') addChoice(d, yesOrNo[column], y[at], weight);
    }
    if (task === 'classify') addChoice(d, baseline, y[row], weight);
  }
  return total;
}

/** Least squares, drawn towards 1 where the outputs are small beside their errors. */
function fitSlope({ logits: { columns, values }, y, weights }: HeldOut): number {
  let [products, squares, errors] = [0, 0, 0];
  for (let at = 0; at < values.length; at++) {
    const weight = weights?.[Math.floor(at / columns)] ?? 1;
    products += weight * values[at] * y[at];
    squares += weight * values[at] ** 2;
    errors += weight * (values[at] - y[at]) ** 2;
  }
  const prior = errors / values.length;
  const slope = (products + prior) / (squares + prior);
  return Number.isFinite(slope) ? Math.max(LEAST_SCALE, slope) : 1;
}
