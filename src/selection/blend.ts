// Ensemble selection (Caruana et al. 2004): a weighted mean of models, chosen on their out-of-fold predictions.

import { stackRows } from '../core/stack-rows.js';
import type { Steps } from '../core/steps.js';
import { heldOutRows, type Problem } from '../fit/problem.js';
import { Scorer } from '../fit/scorer.js';
import { input, variable } from '../graph/leaves.js';
import type { Tensor } from '../graph/tensor.js';
import type { Logits } from '../metrics/classification.js';
import type { Validation } from '../model/history.js';
import type { ModelParts } from '../model/parts.js';
import { copyGraph } from '../recipe/build-network.js';
import { pickRows } from '../targets/read-targets.js';
import { rowNumbers } from '../training/batches.js';
import { calibratedGraph, calibratedLogits } from './calibration.js';
import { trialOf } from './comparison.js';

/** A model, and its calibrated outputs for the `heldOutRows`. */
export interface Member {
  readonly parts: ModelParts;
  readonly logits: Logits;
}

/** Weights are multiples of one over this, which leaves few ways to fit the noise. */
const PICKS = 12;
/** Weights are chosen on at most about this many outputs. */
const MOST_OUTPUTS = 20_000;

/**
 * Blends `members` of one `problem`. The first always takes part, and gives its recipe and history. For the score,
 * each fold is predicted with weights that were chosen on the other folds alone.
 */
export function* blend(problem: Problem, members: readonly Member[]): Steps<Member> {
  const [{ parts, logits: first }] = members;
  const rows = heldOutRows(problem);
  const positions = rowNumbers(rows.length);
  const stride = Math.ceil(first.values.length / MOST_OUTPUTS);
  const choose = (among: Uint32Array): Steps<number[]> => {
    const sample = among.filter((_, at) => at % stride === 0);
    const scorer = new Scorer(
      problem,
      sample.map((at) => rows[at]),
    );
    return greedyShares(
      members.map(({ logits }) => rowsAt(logits, sample)),
      scorer,
    );
  };

  let [start, honest] = [0, rowsAt(first, new Uint32Array(0))];
  for (const { length } of problem.folds ?? []) {
    const shares = yield* choose(positions.filter((at) => at < start || at >= start + length));
    const own = members.map(({ logits }) => rowsAt(logits, positions.subarray(start, start + length)));
    honest = stackRows(honest, weightedSum(own, shares)) as Logits;
    start += length;
  }
  const shares = yield* choose(positions);
  const { score, calibration } = new Scorer(problem, rows).assess(honest, problem.recipe.calibrate);
  const output = blendedGraph(members, shares, problem.features.width);
  const validation = parts.run.validation && { ...parts.run.validation, score };
  const trials = members.map((member, at) => ({
    ...trialOf(member.parts.recipe, member.parts.run.validation as Validation),
    share: shares[at],
  }));
  return {
    logits: calibration ? calibratedLogits(honest, calibration) : honest,
    parts: {
      ...parts,
      run: { ...parts.run, calibration, validation, trials: [...(parts.run.trials ?? []), ...trials] },
      output: calibration ? calibratedGraph(output, calibration) : output,
    },
  };
}

/** Starts from the first candidate, and again and again adds whichever lowers the loss most. */
function* greedyShares(candidates: readonly Logits[], scorer: Scorer): Steps<number[]> {
  const counts = candidates.map((_, at) => Number(at === 0));
  let [mean] = candidates;
  for (let picks = 2; picks <= PICKS; picks++) {
    const means = candidates.map((each) => weightedSum([mean, each], [1 - 1 / picks, 1 / picks]));
    const losses = means.map((logits) => scorer.assess(logits, false).score.loss);
    const best = Math.max(0, losses.indexOf(Math.min(...losses)));
    counts[best]++;
    mean = means[best];
    yield;
  }
  return counts.map((count) => count / PICKS);
}

function rowsAt({ columns, values }: Logits, positions: Uint32Array): Logits {
  return { rows: positions.length, columns, values: new Float32Array(pickRows(values, columns, positions)) };
}

function weightedSum(terms: readonly Logits[], weights: readonly number[]): Logits {
  const sum = new Float32Array(terms[0].values.length);
  terms.forEach(({ values }, term) => {
    for (let at = 0; at < sum.length; at++) sum[at] += weights[term] * values[at];
  });
  return { ...terms[0], values: sum };
}

/** The first member's weights keep their names, and those of the others start with `blend1.`, `blend2.`, … */
function blendedGraph(members: readonly Member[], shares: readonly number[], inputs: number): Tensor {
  const x = input('x', inputs);
  const terms = members.flatMap(({ parts }, at) => {
    const prefix = at === 0 ? '' : `blend${at}.`;
    const copy = (): Tensor =>
      copyGraph(parts.output, x, (weight) => variable(prefix + weight.node.name, weight, weight.node.values));
    return shares[at] > 0 ? copy().mul(shares[at]) : [];
  });
  return terms.reduce((sum, term) => sum.add(term));
}
