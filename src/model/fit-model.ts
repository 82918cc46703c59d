// The stages of training: cross-validation, model selection, the run itself, and a refit on the latest rows.

import { host } from '#host';
import { sampleRows } from '../core/sample.js';
import { runAsync } from '../core/steps.js';
import { describeFeatures } from '../features/describe.js';
import { withTrend } from '../features/ranges.js';
import type { Evaluation } from '../metrics/evaluation.js';
import { Predictor, type RunOptions } from '../training/predictor.js';
import { candidatesFor } from './candidates.js';
import type { Checkpoint } from './checkpoint.js';
import { crossValidate } from './cross-validation.js';
import { Descent } from './descent.js';
import { encodeRows } from './encode.js';
import { type Exam, evaluateExam } from './evaluate.js';
import type { CrossValidation } from './history.js';
import type { Lesson } from './lesson.js';
import type { ModelParts } from './model-file.js';
import type { TrainingPlan, TrainOptions } from './options.js';
import { type Problem, prepare } from './prepare.js';
import { type Rehearsal, rehearse } from './rehearsal.js';
import type { Split } from './split.js';
import { outputCount } from './targets.js';
import type { OnModel } from './train-on-folds.js';

export interface Fitted {
  readonly parts: ModelParts;
  /** The rows as `parts` reads them. Absent if it comes from a fold. */
  readonly problem?: Problem;
  /** Its figures on held-out rows, where those can no longer be taken from `parts` itself. */
  readonly evaluation?: Evaluation;
}

interface Notes {
  readonly notes: readonly string[];
  note(text: string): void;
}

const SAMPLE_ROWS = 2000;
const UNWATCHED = {
  checkpoint: undefined,
  onStart: undefined,
  onTrial: undefined,
  onProgress: undefined,
  onEpoch: undefined,
};

/** An abort before the last run's first step gives the best model of the folds, if there is any. */
export async function fitModel(
  lesson: Lesson,
  posed: Problem,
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
        const { parts, evaluation } = await fitFold(lesson, fold, options, onModel);
        best.ofFold = parts;
        return evaluation;
      };
      crossValidation = await crossValidate(lesson, options.folds, scoreFold, options.onFold);
    }
    const settled = checkpoint
      ? { ...checkpoint.model.run, ...checkpoint.model.run.planned, problem: posed }
      : await settle(lesson, posed, options, onModel);
    return await runToEnd(lesson, settled, options, { notes, crossValidation }, checkpoint);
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
  exam: Exam,
  options: RunOptions,
): Promise<Evaluation> {
  await host.nextTurn();
  const predictor = new Predictor(output, { backend: options.backend, threads: options.threads });
  try {
    return await runAsync(evaluateExam(targets, predictor, exam));
  } finally {
    predictor.release();
  }
}

/** The problem to learn from: `posed`, or whichever of its candidates validates best. */
async function settle(
  lesson: Lesson,
  posed: Problem,
  options: TrainOptions,
  onModel?: OnModel,
): Promise<Rehearsal> {
  const kinds = await runAsync(candidatesFor(lesson, posed, options));
  return kinds.length > 0 ? rehearse(lesson, kinds, options, onModel) : { problem: posed };
}

async function runToEnd(
  lesson: Lesson,
  { problem, calibration, trials, validation, evaluation }: Rehearsal,
  options: TrainOptions,
  found: { notes: readonly string[]; crossValidation?: CrossValidation },
  checkpoint?: Checkpoint,
): Promise<Required<Pick<Fitted, 'problem'>> & Fitted> {
  const descent = await Descent.create(problem, options, { ...found, calibration, trials, validation });
  const parts = await descent.run(checkpoint, () => options.onStart?.(planOf(problem, descent)));
  if (parts.run.ending === 'aborted') return { parts, problem };
  if (problem.method.kind !== 'time' || problem.split.validation.length === 0)
    return { parts, problem, evaluation };
  const exam = {
    x: problem.data.x,
    truth: { ...problem.truth, rows: sampleRows(problem.split.validation, SAMPLE_ROWS) },
    notes: [],
  };
  return {
    evaluation: await evaluateOnce(parts, exam, options),
    ...(await refit(lesson, problem, parts, options)),
  };
}

/** The latest rows matter most, so once they have chosen the epoch and the calibration, a second run learns from them too. */
async function refit(
  { table }: Lesson,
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
  const descent = await Descent.create(
    problem,
    { ...options, ...UNWATCHED, onProgress },
    { notes: [], calibration },
  );
  const model = await descent.runFor(bestEpoch);
  return model ? { parts: { ...model, run: parts.run }, problem } : stopped;
}

/** Does all that `train` does on the fold's training rows, unseen, and evaluates the result on its other rows. */
async function fitFold(
  lesson: Lesson,
  { training, validation }: Split,
  watched: TrainOptions,
  onModel?: OnModel,
): Promise<{ parts: ModelParts; evaluation: Evaluation }> {
  const options = { ...watched, ...UNWATCHED };
  const posed = await runAsync(prepare(lesson, training, options));
  const { parts, problem } = await runToEnd(lesson, await settle(lesson, posed, options, onModel), options, {
    notes: [],
  });
  if (parts.run.ending === 'aborted' && !posed.recipe.rehearse) onModel?.(parts);
  options.signal?.throwIfAborted();
  const exam = { x: problem.data.x, truth: { ...lesson.truth, rows: validation }, notes: [] };
  return { parts, evaluation: await evaluateOnce(parts, exam, options) };
}

function planOf(
  { features, targets, recipe, split, method }: Problem,
  { trainer, history }: Descent,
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
    inputs: features.width,
    outputs: outputCount(targets),
    parameters: trainer.parameters.reduce((count, { node }) => count + node.values.length, 0),
    backend: trainer.backend.name,
    epochsDone: history.length,
  };
}
