import { host } from '#host';
import { stackRows } from '../core/stack-rows.js';
import { runAsync } from '../core/steps.js';
import { buildLearner, finishWeights, type Learner, toLogits } from '../fit/build-learner.js';
import { trainEpochs } from '../fit/epochs.js';
import type { LabelledTable } from '../fit/labelled-table.js';
import type { TrainOptions } from '../fit/options.js';
import { encodeFeatures } from '../fit/prepare.js';
import type { Problem } from '../fit/problem.js';
import { parseGraph, serializeGraph } from '../graph/serialize.js';
import type { Tensor } from '../graph/tensor.js';
import type { Logits } from '../metrics/classification.js';
import type { ModelParts } from '../model/parts.js';
import type { Recipe } from '../recipe/recipe.js';
import { Predictor } from '../training/predictor.js';
import type { TrainerState } from '../training/trainer.js';
import type { Split } from './split.js';

/** Is given the best model so far, for when training is aborted. */
export type OnModel = (model: ModelParts) => void;

export interface FoldResults {
  /** Each fold's outputs, from a model that learned from the other rows. */
  readonly logits: Logits;
  /** The last of those models, and its outputs on the `seenRows` that it learned from. */
  model(): ModelParts;
  readonly seenLogits: Logits;
}

interface Compiled {
  readonly problem: Problem;
  readonly learner: Learner;
  readonly output: Tensor;
  readonly predictor: Predictor;
  readonly start?: TrainerState;
}

/** By time, a fold fits its own features, so that its later rows are as new to it as the future will be. */
export async function foldProblems(
  labelled: LabelledTable,
  problem: Problem,
  folds: readonly Split[],
  options: TrainOptions,
): Promise<Problem[]> {
  const refits = problem.method.kind === 'time' && problem.split.validation.length === 0;
  const problems: Problem[] = [];
  for (const split of folds) {
    const own =
      refits &&
      (await runAsync(encodeFeatures(labelled, split.training, split.training, problem.recipe, options)));
    problems.push({
      ...problem,
      split,
      folds: undefined,
      ...(own && { features: own.features, data: { ...problem.data, x: own.x } }),
    });
  }
  return problems;
}

export async function trainOnFolds(
  problems: readonly Problem[],
  recipe: Recipe,
  seenRows: Uint32Array,
  options: TrainOptions,
  onModel?: OnModel,
): Promise<FoldResults> {
  const { signal } = options;
  const outputs: Logits[] = [];
  let compiled: Compiled | undefined;
  const predict = ({ problem, predictor, output: { columns } }: Compiled, rows: Uint32Array): Logits => ({
    rows: rows.length,
    columns,
    values: predictor.predict(problem.data.x, rows),
  });
  try {
    for (const problem of problems) {
      signal?.throwIfAborted();
      const { validation } = problem.split;
      if (compiled?.start && isAlike(compiled.problem, problem)) compiled.learner.restore(compiled.start);
      else {
        release(compiled);
        compiled = await compile({ ...problem, recipe }, options, problems.length > 1);
      }
      const { learner, predictor } = compiled;
      for await (const _ of trainEpochs(learner, { recipe, split: problem.split }, { signal }));
      finishWeights(learner, recipe);
      // An unfinished fold's model is better than none, but not than a finished one's.
      if (!signal?.aborted || outputs.length === 0) onModel?.(modelOf(compiled));
      signal?.throwIfAborted();
      await runAsync(predictor.prepare(problem.data.x, validation));
      predictor.refresh();
      await host.nextTurn();
      outputs.push(predict(compiled, validation));
    }
    const last = compiled as Compiled;
    const logits = outputs.reduce((top, bottom) => stackRows(top, bottom) as Logits);
    return { logits, model: () => modelOf(last), seenLogits: predict(last, seenRows) };
  } finally {
    release(compiled);
  }
}

/** Folds share one compiled step, unless their inputs or the lengths of their schedules differ. */
function isAlike(first: Problem, other: Problem): boolean {
  const { length } = first.split.training;
  return first.data === other.data && Math.abs(length - other.split.training.length) <= 1 + 0.05 * length;
}

async function compile(problem: Problem, options: TrainOptions, isReused: boolean): Promise<Compiled> {
  const learner = await buildLearner(problem, options);
  const output = toLogits(learner.output, problem.recipe, problem.targets.task);
  const predictor = new Predictor(output, { backend: learner.backend, threads: 1 });
  return { problem, learner, output, predictor, start: isReused ? learner.state() : undefined };
}

function release(compiled: Compiled | undefined): void {
  compiled?.learner.release();
  compiled?.predictor.release();
}

/** With a copy of the weights as they are now. */
function modelOf({ problem: { features, targets, recipe, method }, learner, output }: Compiled): ModelParts {
  const { nodes, variables } = serializeGraph(output);
  const values = new Map(variables.map(({ node }) => [node.name, node.values]));
  return {
    features,
    targets,
    recipe,
    run: {
      history: [],
      bestEpoch: 0,
      ending: 'aborted',
      split: method,
      notes: [],
      backend: learner.backend.name,
      seconds: 0,
    },
    output: parseGraph(nodes, (name) => values.get(name)?.slice()),
  };
}
