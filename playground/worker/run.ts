import {
  type Dataset,
  type EpochRecord,
  type Evaluation,
  type Model,
  type Score,
  type TrainingPlan,
  train,
} from 'steepest';
import type { Choices, Epoch, RunEvent } from '../messages.js';
import { viewOf } from './model-view.js';

/** The least time between two pictures of the model. A costly one waits longer, so that most time goes to training. */
const FRAME_MILLISECONDS = 80;
/** How long a slowed run lasts, and the most that it gives one epoch. */
const SLOW_MILLISECONDS = { run: 3000, epoch: 300 };

export interface RunOptions {
  readonly signal: AbortSignal;
  readonly isSlowed: () => boolean;
  /** Is given each model just before the page hears of it. */
  readonly keep: (model: Model | undefined) => void;
  readonly emit: (event: RunEvent) => unknown;
}

/** What `train` would do with these choices. It is stopped before its first step. */
export function planRun(data: Dataset, choices: Choices): Promise<TrainingPlan> {
  const stop = new AbortController();
  return new Promise((resolve, reject) => {
    const onStart = (plan: TrainingPlan): void => {
      resolve(plan);
      stop.abort();
    };
    train(data.train, { ...choices, test: data.test, signal: stop.signal, onStart }).catch(reject);
  });
}

/** Trains a model, and tells the page of each stage. */
export async function run(
  data: Dataset,
  choices: Choices,
  { signal, isSlowed, keep, emit }: RunOptions,
): Promise<void> {
  let [nextFrameAt, progressAt, epochAt, epochs] = [0, 0, 0, 0];
  const model = await train(data.train, {
    ...choices,
    test: data.test,
    signal,
    onStart: (plan) => {
      [epochAt, epochs] = [performance.now(), plan.recipe.epochs];
      keep(undefined);
      emit({ type: 'start', plan });
    },
    onProgress: ({ epoch, rows, rowsPerEpoch }) => {
      if (performance.now() - progressAt < FRAME_MILLISECONDS) return;
      progressAt = performance.now();
      emit({ type: 'progress', share: (epoch - 1 + rows / rowsPerEpoch) / epochs });
    },
    onEpoch: async (record, snapshot) => {
      const reachedAt = performance.now();
      const isFramed = reachedAt > nextFrameAt || [1, epochs].includes(record.epoch);
      const current = isFramed ? snapshot() : undefined;
      if (current) keep(current);
      const test = current && data.test && testScore(current, current.evaluate(data.test));
      await emit({ type: 'epoch', epoch: { ...epochOf(record), test }, model: current && viewOf(current) });
      if (current)
        nextFrameAt = reachedAt + Math.max(FRAME_MILLISECONDS, 4 * (performance.now() - reachedAt));
      const rest =
        Math.min(SLOW_MILLISECONDS.run / epochs, SLOW_MILLISECONDS.epoch) - (performance.now() - epochAt);
      if (isSlowed() && rest > 0) await new Promise((resolve) => setTimeout(resolve, rest));
      epochAt = performance.now();
    },
  });
  keep(model);
  const { ending, bestEpoch, notes, history, test } = model;
  const best = history[bestEpoch - 1];
  const scores = { ...(best && epochOf(best)), test: test && testScore(model, test) };
  await emit({ type: 'end', model: viewOf(model), ending, epochs: history.length, bestEpoch, scores, notes });
}

function epochOf({ epoch, lr, seconds, loss, accuracy, validation }: EpochRecord): Epoch {
  return { epoch, lr, seconds, training: { loss, accuracy }, validation };
}

/** An evaluation's loss shares an axis with training's only where both are the cross-entropy. */
function testScore({ recipe }: Model, evaluation: Evaluation): Partial<Score> {
  if (evaluation.task === 'regress') return { rmse: evaluation.rmse };
  if (evaluation.task === 'multilabel') return { microF1: evaluation.microF1 };

  return {
    accuracy: evaluation.accuracy,
    loss: recipe.loss === 'cross-entropy' ? evaluation.loss : undefined,
  };
}
