import type { TrainingRun } from './runners/job.js';

const LOSS_TOLERANCE = { relative: 0.1, absolute: 0.01 };

/** The first epoch is left out: it holds each contender's compiling. */
export function bestWarmEpoch({ history }: TrainingRun): number {
  return Math.min(...history.slice(1).map(({ seconds }) => seconds));
}

/**
 * Compares two runs at the last epoch that both have, and says how they differ, if they do. They shuffle and drop
 * out differently, so they may differ by a share of the loss. Where little has been learned yet it is a share of
 * the fall from guessing, or a run that learns nothing would pass.
 */
export function lossMismatch(run: TrainingRun, reference: TrainingRun, classes: number): string | undefined {
  const epoch = Math.min(run.history.length, reference.history.length);
  const [loss, expected] = [run, reference].map(({ history }) => history[epoch - 1].loss);
  const scale = Math.min(expected, Math.abs(Math.log(classes) - expected));
  if (Math.abs(loss - expected) <= LOSS_TOLERANCE.relative * scale + LOSS_TOLERANCE.absolute)
    return undefined;
  return `loss ${loss.toFixed(3)} against ${expected.toFixed(3)} in epoch ${epoch}`;
}
