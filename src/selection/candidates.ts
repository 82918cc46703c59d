// What the options leave open, as a list of problems to try: the simplest first.

import type { Steps } from '../core/steps.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import { prepare, withLogTargets } from '../fit/prepare.js';
import { heldOutRows, type Problem } from '../fit/problem.js';
import { leavesModelOpen } from '../recipe/given.js';
import type { GivenHyperparameters } from '../recipe/recipe.js';
import { LOSSES_BY_TASK } from '../recipe/rules.js';
import { isSkewed } from '../targets/fit-targets.js';

/** Each list holds one kind of model in its variants: for each way of treating a trend, and for the target's logarithm. */
export function* candidatesFor(
  labelled: LabelledTable,
  initial: Problem,
  options: TrainOptions,
): Steps<Problem[][]> {
  const { given, base } = labelled;
  const { recipe, features, split, method } = initial;
  // The user's own validation rows are added again by `prepare`.
  const rows =
    method.kind === 'given'
      ? split.training
      : Uint32Array.from([...split.training, ...split.validation]).sort();
  const mayTransform =
    !base &&
    given.rehearse !== false &&
    given.targetTransform === undefined &&
    recipe.calibrate &&
    recipe.loss === LOSSES_BY_TASK.regress[0] &&
    isSkewed(initial.targets, initial.encodedTargets);
  const withLogs = (problems: Problem[]): Problem[] =>
    mayTransform ? problems.flatMap((problem) => [problem, withLogTargets(labelled, problem)]) : problems;
  const candidate = (parts: GivenHyperparameters): Steps<Problem> =>
    prepare({ ...labelled, given: { ...given, ...parts } }, rows, options);
  if (!recipe.rehearse) {
    const hasText = features.features.some(({ kind }) => kind === 'text');
    const triesLinear = hasText && given.rehearse !== false && leavesModelOpen(given);
    if (!(triesLinear || mayTransform) || heldOutRows(initial).length === 0) return [];
    return [...(triesLinear ? [withLogs([yield* candidate({ hidden: [] })])] : []), withLogs([initial])];
  }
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
  return [...(leavesModelOpen(given) ? [yield* variants({ hidden: [] })] : []), yield* variants()];
}
