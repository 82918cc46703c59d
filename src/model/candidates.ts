// What the options leave open, as a list of problems to try: the simplest first.

import type { Steps } from '../core/steps.js';
import { loneVector } from '../features/spec.js';
import { isSkewed } from './fit-targets.js';
import type { Lesson } from './lesson.js';
import type { TrainOptions } from './options.js';
import { type Problem, prepare, withLogTargets } from './prepare.js';
import { TRENDS } from './recipe.js';
import { type Given, LOSSES_BY_TASK, leavesModelOpen } from './resolve-recipe.js';

const FEWEST_ROWS_FOR_BINS = 1000;

/** Each list holds one kind of model in its variants: for each way of treating a trend, and for the target's logarithm. */
export function* candidatesFor(lesson: Lesson, posed: Problem, options: TrainOptions): Steps<Problem[][]> {
  const { given, base } = lesson;
  const { recipe, features, split, method } = posed;
  const mayTransform =
    !base &&
    given.rehearse !== false &&
    given.targetTransform === undefined &&
    recipe.calibrate &&
    recipe.loss === LOSSES_BY_TASK.regress[0] &&
    isSkewed(posed.targets, posed.truth);
  const withLogs = (problems: Problem[]): Problem[] =>
    mayTransform ? problems.flatMap((problem) => [problem, withLogTargets(lesson, problem)]) : problems;
  if (!recipe.rehearse) return mayTransform && split.validation.length > 0 ? [withLogs([posed])] : [];

  const rival = (parts: Given): Steps<Problem> =>
    prepare({ ...lesson, given: { ...given, ...parts } }, split.training, options);
  // Only later rows can tell whether a trend goes on.
  const testsTrend =
    ['time', 'given'].includes(method.kind) &&
    given.trend === undefined &&
    features.features.some((feature) => feature.kind === 'date' && feature.format?.name !== 'clock');
  function* variants(parts?: Given): Steps<Problem[]> {
    if (!testsTrend) return withLogs([parts ? yield* rival(parts) : posed]);
    const problems: Problem[] = [];
    // Past its rows a network's trend may bend anywhere, however well it did on the next few.
    const isLinear = (parts?.hidden ?? recipe.hidden).length === 0;
    for (const trend of TRENDS.filter((name) => isLinear || name !== 'extrapolate'))
      problems.push(yield* rival({ ...parts, trend }));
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
