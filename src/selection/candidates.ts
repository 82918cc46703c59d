// What the options leave open, as a list of problems to try: the simplest first.

import type { Steps } from '../core/steps.js';
import { loneVector } from '../features/spec.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import { prepare, withLogTargets } from '../fit/prepare.js';
import type { Problem } from '../fit/problem.js';
import { leavesModelOpen } from '../recipe/given.js';
import type { GivenHyperparameters } from '../recipe/recipe.js';
import { LOSSES_BY_TASK } from '../recipe/rules.js';
import { isSkewed } from '../targets/fit-targets.js';

const FEWEST_ROWS_FOR_BINS = 1000;

/** Each list holds one kind of model in its variants: for each way of treating a trend, and for the target's logarithm. */
export function* candidatesFor(
  labelled: LabelledTable,
  initial: Problem,
  options: TrainOptions,
): Steps<Problem[][]> {
  const { given, base } = labelled;
  const { recipe, features, split, method } = initial;
  const mayTransform =
    !base &&
    given.rehearse !== false &&
    given.targetTransform === undefined &&
    recipe.calibrate &&
    recipe.loss === LOSSES_BY_TASK.regress[0] &&
    isSkewed(initial.targets, initial.encodedTargets);
  const withLogs = (problems: Problem[]): Problem[] =>
    mayTransform ? problems.flatMap((problem) => [problem, withLogTargets(labelled, problem)]) : problems;
  if (!recipe.rehearse) return mayTransform && split.validation.length > 0 ? [withLogs([initial])] : [];

  const candidate = (parts: GivenHyperparameters): Steps<Problem> =>
    prepare({ ...labelled, given: { ...given, ...parts } }, split.training, options);
  // Only later rows can tell whether a trend goes on.
  const testsTrend =
    ['time', 'given'].includes(method.kind) &&
    given.trend === undefined &&
    features.features.some((feature) => feature.kind === 'date' && feature.format?.name !== 'clock');
  function* variants(parts?: GivenHyperparameters): Steps<Problem[]> {
    if (!testsTrend) return withLogs([parts ? yield* candidate(parts) : initial]);
    const problems: Problem[] = [];
    // Past its rows a network's trend may bend anywhere, however well it did on the next few.
    const isLinear = (parts?.hidden ?? recipe.hidden).length === 0;
    for (const trend of ['clamp', 'none', ...(isLinear ? (['extrapolate'] as const) : [])] as const)
      problems.push(yield* candidate({ ...parts, trend }));
    return withLogs(problems);
  }
  if (!leavesModelOpen(given)) return [yield* variants()];
  const mayBin =
    given.numbers === undefined &&
    recipe.numbers !== 'both' &&
    split.training.length >= FEWEST_ROWS_FOR_BINS &&
    !loneVector(features);
  const binned = mayBin
    ? (yield* variants({ numbers: 'both' })).filter(({ features }) => features.scaling)
    : [];
  return [yield* variants({ hidden: [] }), yield* variants(), binned].filter(
    (variants) => variants.length > 0,
  );
}
