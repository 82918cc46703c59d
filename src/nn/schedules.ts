import { checkArgument, checkFraction, checkNotNegative, checkOptionNames } from '../core/checks.js';

/** The learning rate at `step`, which counts from 0, in a run of `totalSteps`. */
export type Schedule = (step: number, totalSteps: number) => number;

export function constantRate(learningRate: number): Schedule {
  checkNotNegative('learningRate', learningRate);
  return () => learningRate;
}

export interface ExponentialDecayOptions {
  readonly learningRate: number;
  readonly decayRate: number;
  readonly decaySteps: number;
  /** Floors the quotient, so that the learning rate falls in steps. */
  readonly staircase?: boolean;
}

/** learningRate · decayRate^(step / decaySteps) */
export function exponentialDecay(options: ExponentialDecayOptions): (step: number) => number {
  checkOptionNames('exponentialDecay', options, ['learningRate', 'decayRate', 'decaySteps', 'staircase']);
  const { learningRate, decayRate, decaySteps, staircase = false } = options;
  checkNotNegative('learningRate', learningRate);
  checkNotNegative('decayRate', decayRate);
  checkArgument('decaySteps', decaySteps, decaySteps > 0, 'above 0');
  return (step) =>
    learningRate * decayRate ** (staircase ? Math.floor(step / decaySteps) : step / decaySteps);
}

export interface WarmDecayOptions {
  /** The peak. */
  readonly learningRate: number;
  /** The share of the run in which the learning rate climbs to its peak. Default: 0. */
  readonly warmup?: number;
}

/** Climbs, then falls along a straight line to 0 at the end of the run. */
export function linearDecay(options: WarmDecayOptions): Schedule {
  return warmThenDecay('linearDecay', options, (progress) => 1 - progress);
}

/** Climbs, then falls along half a cosine to 0 at the end of the run. */
export function cosineDecay(options: WarmDecayOptions): Schedule {
  return warmThenDecay('cosineDecay', options, (progress) => (1 + Math.cos(Math.PI * progress)) / 2);
}

function warmThenDecay(
  name: string,
  options: WarmDecayOptions,
  decay: (progress: number) => number,
): Schedule {
  checkOptionNames(name, options, ['learningRate', 'warmup']);
  const { learningRate, warmup = 0 } = options;
  checkNotNegative('learningRate', learningRate);
  checkFraction('warmup', warmup);
  return (step, totalSteps) => {
    if (!Number.isFinite(totalSteps)) checkArgument('totalSteps', totalSteps, false, `given for ${name}`);
    const warmSteps = Math.floor(warmup * totalSteps);
    if (step < warmSteps) return (learningRate * (step + 1)) / warmSteps;
    return learningRate * decay(Math.min((step - warmSteps) / (totalSteps - warmSteps), 1));
  };
}
