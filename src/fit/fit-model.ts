// The stages of training: cross-validation, model selection, the run itself, and a blend or a refit on the latest rows.

import { host } from '#host';
import { sampleRows } from '../core/sample.js';
import { runAsync } from '../core/steps.js';
import { describeFeatures } from '../features/describe.js';
import { withTrend } from '../features/ranges.js';
import type { Logits } from '../metrics/classification.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { encodeRows } from '../model/encode.js';
import { type EvaluationSet, evaluateSet } from '../model/evaluate.js';
import type { CrossValidation, Validation } from '../model/history.js';
import type { ModelParts } from '../model/parts.js';
import { variationsOf } from '../recipe/variations.js';
import { blend, type Member } from '../selection/blend.js';
import { candidatesFor } from '../selection/candidates.js';
import { trialOf } from '../selection/comparison.js';
import { crossValidate } from '../selection/cross-validation.js';
import { evaluateHeldOut, type Selection, selectModel } from '../selection/select-model.js';
import type { Split } from '../selection/split.js';
import type { OnModel } from '../selection/train-on-folds.js';
import { outputCount } from '../targets/spec.js';
import { Predictor, type RunOptions } from '../training/predictor.js';
import type { Checkpoint } from './checkpoint.js';
import type { LabelledTable } from './labelled-table.js';
import type { TrainingPlan, TrainOptions } from './options.js';
import { prepare } from './prepare.js';
import { heldOutRows, type Problem } from './problem.js';
import { TrainingLoop } from './training-loop.js';

export interface Fitted {
  readonly parts: ModelParts;
  /** The rows as `parts` reads them. Absent if it comes from a fold. */
  readonly problem?: Problem;
  /** Its metrics on held-out rows, where those can no longer be taken from `parts` itself. */
  readonly evaluation?: Evaluation;
}

interface Notes {
  readonly notes: readonly string[];
  note(text: string): void;
}

/** Enough rows to tell a model from guessing. */
const SAMPLE_ROWS = 2000;
const NO_CALLBACKS = {
  checkpoint: undefined,
  onStart: undefined,
  onTrial: undefined,
  onProgress: undefined,
  onEpoch: undefined,
};

/** An abort before the last run's first step gives the best model of the folds, if there is any. */
export async function fitModel(
  labelled: LabelledTable,
  initial: Problem,
  options: TrainOptions,
  { notes, note }: Notes,
  checkpoint?: Checkpoint,
): Promise<Fitted> {
  // A model that has been through all the stages on one fold is better than any from within a stage.
  const best: { ofFold?: ModelParts; ofTrial?: ModelParts } = {};
  const onModel: OnModel | undefined = options.signal && ((model) => Object.assign(best, { ofTrial: model }));
  let crossValidation = checkpoint?.model.run.crossValidation;
  try {
    if (options.folds && !checkpoint) {
      const scoreFold = async (fold: Split): Promise<Evaluation> => {
        const { parts, evaluation } = await fitFold(labelled, fold, options, onModel);
        best.ofFold = parts;
        return evaluation;
      };
      crossValidation = await crossValidate(labelled, options.folds, scoreFold, options.onFold);
    }
    const selection = checkpoint
      ? { ...checkpoint.model.run, ...checkpoint.model.run.planned, problem: initial }
      : await chooseProblem(labelled, initial, options, onModel);
    return await runToEnd(labelled, selection, options, { notes, crossValidation }, onModel, checkpoint);
  } catch (error) {
    const parts = best.ofFold ?? best.ofTrial;
    if (!parts || !options.signal?.aborted || error !== options.signal.reason) throw error;
    note(
      'Training was interrupted before its last run. This is the best model so far, which learned from part of the rows.',
    );
    return { parts: { ...parts, run: { ...parts.run, ending: 'aborted', crossValidation } } };
  }
}

export async function evaluateOnce(
  { output, targets }: ModelParts,
  evaluationSet: EvaluationSet,
  options: RunOptions,
): Promise<Evaluation> {
  await host.nextTurn();
  const predictor = new Predictor(output, { backend: options.backend, threads: options.threads });
  try {
    return await runAsync(evaluateSet(targets, predictor, evaluationSet));
  } finally {
    predictor.release();
  }
}

/** Held-out rows, or else training rows, spread evenly. They show whether the model learned at all. */
export function sampleEvaluationSet({
  data,
  encodedTargets,
  split: { training, validation },
}: Problem): EvaluationSet {
  const rows = sampleRows(validation.length > 0 ? validation : training, SAMPLE_ROWS);
  return { x: data.x, encodedTargets: { ...encodedTargets, rows }, notes: [] };
}

/** The problem to learn from: `initial`, or whichever of its candidates validates best. */
async function chooseProblem(
  labelled: LabelledTable,
  initial: Problem,
  options: TrainOptions,
  onModel?: OnModel,
): Promise<Selection> {
  const candidates = await runAsync(candidatesFor(labelled, initial, options));
  return candidates.length > 0 ? selectModel(labelled, candidates, options, onModel) : { problem: initial };
}

async function runToEnd(
  labelled: LabelledTable,
  { problem, calibration, trials, validation, evaluation }: Selection,
  options: TrainOptions,
  found: { notes: readonly string[]; crossValidation?: CrossValidation },
  onModel?: OnModel,
  checkpoint?: Checkpoint,
): Promise<Required<Pick<Fitted, 'problem'>> & Fitted> {
  const others = await trainVariations(problem, options, onModel);
  const loop = await TrainingLoop.create(problem, options, { ...found, calibration, trials, validation });
  const parts = await loop.run(checkpoint, () => options.onStart?.(planOf(problem, loop)));
  // An interrupted run is blended too, since the other members have finished.
  if (loop.outOfFold) {
    const main = { parts, logits: loop.outOfFold };
    const { logits, ...model } = others.length > 0 ? await runAsync(blend(problem, [main, ...others])) : main;
    return { ...model, problem, evaluation: await evaluateHeldOut(problem, heldOutRows(problem), logits) };
  }
  if (parts.run.ending === 'aborted') return { parts, problem };
  if (problem.method.kind !== 'time' || problem.split.validation.length === 0)
    return { parts, problem, evaluation };
  return {
    evaluation: await evaluateOnce(parts, sampleEvaluationSet(problem), options),
    ...(await refit(labelled, problem, parts, options)),
  };
}

/** The other members of a blend. They follow from the seed, so a resumed run trains them again. */
async function trainVariations(
  problem: Problem,
  options: TrainOptions,
  onModel?: OnModel,
): Promise<Member[]> {
  const members: Member[] = [];
  let leastLoss = Infinity;
  for (const recipe of variationsOf(problem.recipe)) {
    const loop = await TrainingLoop.create(
      { ...problem, recipe },
      { ...options, ...NO_CALLBACKS },
      { notes: [] },
    );
    const parts = await loop.run();
    const validation = parts.run.validation as Validation;
    if (validation.score.loss < leastLoss) onModel?.(parts);
    leastLoss = Math.min(leastLoss, validation.score.loss);
    options.signal?.throwIfAborted();
    members.push({ parts, logits: loop.outOfFold as Logits });
    options.onTrial?.(trialOf(recipe, validation));
  }
  return members;
}

/** The latest rows matter most, so once they have chosen the epoch and the calibration, a second run learns from them too. */
async function refit(
  { table }: LabelledTable,
  validated: Problem,
  parts: ModelParts,
  options: TrainOptions,
): Promise<{ parts: ModelParts; problem: Problem }> {
  const { recipe, data, split } = validated;
  const training = Uint32Array.from([...split.training, ...split.validation]).sort();
  const features = withTrend(validated.features, recipe.trend, table, training);
  const x = features === validated.features ? data.x : (await runAsync(encodeRows(features, table))).matrix;
  const problem = {
    ...validated,
    features,
    data: { ...data, x },
    split: { training, validation: new Uint32Array(0) },
  };
  const { calibration, bestEpoch } = parts.run;
  const onProgress: TrainOptions['onProgress'] = (progress) =>
    options.onProgress?.({ ...progress, epochs: bestEpoch, refit: true });
  const stopped = {
    parts: { ...parts, run: { ...parts.run, ending: 'aborted' } },
    problem: validated,
  } as const;
  if (bestEpoch === 0) return { parts, problem: validated };
  if (options.signal?.aborted) return stopped;
  const loop = await TrainingLoop.create(
    problem,
    { ...options, ...NO_CALLBACKS, onProgress },
    { notes: [], calibration },
  );
  const model = await loop.runFor(bestEpoch);
  return model ? { parts: { ...model, run: parts.run }, problem } : stopped;
}

/** Does all that `train` does on the fold's training rows, without callbacks, and evaluates the result on its other rows. */
async function fitFold(
  labelled: LabelledTable,
  { training, validation }: Split,
  given: TrainOptions,
  onModel?: OnModel,
): Promise<{ parts: ModelParts; evaluation: Evaluation }> {
  const options = { ...given, ...NO_CALLBACKS };
  const initial = await runAsync(prepare(labelled, training, options));
  const { parts, problem } = await runToEnd(
    labelled,
    await chooseProblem(labelled, initial, options, onModel),
    options,
    { notes: [] },
    onModel,
  );
  if (parts.run.ending === 'aborted' && !initial.recipe.rehearse) onModel?.(parts);
  options.signal?.throwIfAborted();
  const evaluationSet = {
    x: problem.data.x,
    encodedTargets: { ...labelled.encodedTargets, rows: validation },
    notes: [],
  };
  return { parts, evaluation: await evaluateOnce(parts, evaluationSet, options) };
}

function planOf(
  { features, targets, recipe, split, folds, method }: Problem,
  { trainer, history }: TrainingLoop,
): TrainingPlan {
  return {
    task: targets.task,
    targets: targets.columns,
    ...(targets.task !== 'regress' && { classes: targets.classes }),
    columns: describeFeatures(features),
    recipe,
    trainingRows: split.training.length,
    validationRows: split.validation.length,
    split: method,
    heldOut: split.validation.slice(0, method.kind === 'time' || method.kind === 'given' ? 0 : undefined),
    ...(folds && { folds: folds.map((rows) => rows.slice()) }),
    inputs: features.width,
    outputs: outputCount(targets),
    parameters: trainer.parameters.reduce((count, { node }) => count + node.values.length, 0),
    backend: trainer.backend.name,
    epochsDone: history.length,
  };
}
