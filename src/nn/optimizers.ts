import { checkChoice, checkFraction, checkNotNegative, checkOptionNames } from '../core/checks.js';
import type { Shape } from '../graph/primitives.js';
import { scalar, type Tensor } from '../graph/tensor.js';
import { constantRate, type Schedule } from './schedules.js';

/** What an optimizer knows about one parameter in one step. */
export interface UpdateInputs {
  /** Such as `0.weight` or `2.bias`. */
  readonly name: string;
  /** Of the whole parameter, also in a sparse update. */
  readonly shape?: Shape;
  readonly weight: Tensor;
  readonly gradient: Tensor;
  /** A tensor in the weight's shape for each name in the optimizer's `state`. They start as zeros. */
  readonly state: Readonly<Record<string, Tensor>>;
  readonly learningRate: Tensor;
  /** Counts from 0. */
  readonly step: Tensor;
}

export interface Update {
  readonly weight: Tensor;
  readonly state?: Readonly<Record<string, Tensor>>;
}

/** `update` is traced once for each parameter, and compiled into the kernel that finds its gradient. */
export interface Optimizer {
  readonly schedule: Schedule;
  readonly state?: readonly string[];
  /**
   * Whether a table that one `gather` reads is updated in the batch's rows alone. `update` is then given just those
   * rows, and the others keep their weights and their state.
   */
  readonly sparse?: boolean;
  update(inputs: UpdateInputs): Update;
}

export interface SgdOptions {
  /** Default: 0.01. */
  readonly learningRate?: number | Schedule;
  readonly momentum?: number;
  /** Adds weightDecay · w to the gradient. */
  readonly weightDecay?: number;
}

/** Gradient descent: v = momentum · v + g; w -= lr · v. */
export function sgd(options: SgdOptions = {}): Optimizer {
  checkOptionNames('sgd', options, ['learningRate', 'momentum', 'weightDecay']);
  const { momentum = 0, weightDecay = 0 } = options;
  checkFraction('momentum', momentum);
  return {
    schedule: toSchedule(options.learningRate, 0.01),
    state: momentum > 0 ? ['velocity'] : [],
    sparse: true,
    update: ({ weight, gradient, state, learningRate }) => {
      const direction = withL2Penalty(gradient, weight, weightDecay);
      const velocity = momentum > 0 ? state.velocity.mul(momentum).add(direction) : direction;
      return { weight: weight.sub(velocity.mul(learningRate)), state: { velocity } };
    },
  };
}

export interface AdamOptions {
  /** Default: 0.001. */
  readonly learningRate?: number | Schedule;
  /** Default: 0.9. */
  readonly beta1?: number;
  /** Default: 0.999. */
  readonly beta2?: number;
  /** Default: 1e-8. */
  readonly epsilon?: number;
  /** Whether epsilon is added after the bias correction ('paper', the default, as in PyTorch) or before. */
  readonly epsilonConvention?: 'paper' | 'tensorflow';
  /** `adam` adds weightDecay · w to the gradient (default 0); `adamw` shrinks w directly (default 0.01). */
  readonly weightDecay?: number;
}

/** m = β1 m + (1 - β1) g; v = β2 v + (1 - β2) g²; w -= lr · m̂ / (√v̂ + ε) (Kingma and Ba 2015). */
export function adam(options: AdamOptions = {}): Optimizer {
  checkOptionNames('adam', options, [
    'learningRate',
    'beta1',
    'beta2',
    'epsilon',
    'epsilonConvention',
    'weightDecay',
  ]);
  const { beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8 } = options;
  const { epsilonConvention = 'paper', weightDecay = 0 } = options;
  checkFraction('beta1', beta1);
  checkFraction('beta2', beta2);
  checkNotNegative('epsilon', epsilon);
  checkChoice('epsilonConvention', epsilonConvention, ['paper', 'tensorflow']);
  return {
    schedule: toSchedule(options.learningRate, 0.001),
    state: ['m', 'v'],
    sparse: true,
    update: ({ weight, gradient, state, learningRate, step }) => {
      const g = withL2Penalty(gradient, weight, weightDecay);
      const m = state.m.mul(beta1).add(g.mul(1 - beta1));
      const v = state.v.mul(beta2).add(g.square().mul(1 - beta2));
      // Both corrections go into scalars, which leaves one root and one division for each weight.
      const rootCorrection = biasCorrection(beta2, step).sqrt();
      const stepSize = learningRate.mul(rootCorrection).div(biasCorrection(beta1, step));
      const floor = epsilonConvention === 'paper' ? rootCorrection.mul(epsilon) : epsilon;
      return { weight: weight.sub(m.div(v.sqrt().add(floor)).mul(stepSize)), state: { m, v } };
    },
  };
}

/** Multiplies w by 1 - lr · weightDecay, then takes Adam's step (Loshchilov and Hutter 2019). */
export function adamw(options: AdamOptions = {}): Optimizer {
  const { weightDecay = 0.01, ...adamOptions } = options;
  checkNotNegative('weightDecay', weightDecay);
  const inner = adam(adamOptions);
  return {
    ...inner,
    update: (inputs) => {
      const kept = scalar(1).sub(inputs.learningRate.mul(weightDecay));
      return inner.update({ ...inputs, weight: inputs.weight.mul(kept) });
    },
  };
}

/** Learning rates per parameter group: multiplies that of each parameter by `factorOf` it. 0 freezes it. */
export function withRates(optimizer: Optimizer, factorOf: (name: string, shape: Shape) => number): Optimizer {
  return {
    ...optimizer,
    update: (inputs) => {
      const factor = factorOf(inputs.name, inputs.shape ?? inputs.weight);
      checkNotNegative(`The learning rate factor of ${inputs.name}`, factor);
      return optimizer.update({ ...inputs, learningRate: inputs.learningRate.mul(factor) });
    },
  };
}

/**
 * Keeps a running mean of each weight, as the state `average`. Its mean age is `share` of the steps so far, so it
 * suits a run of any length (polynomial-decay averaging, Shamir and Zhang 2013).
 */
export function withWeightAverage(optimizer: Optimizer, share: number): Optimizer {
  checkFraction('The share of steps to average over', share);
  return {
    ...optimizer,
    state: [...(optimizer.state ?? []), 'average'],
    // The mean of a row moves on at every step, whether or not the row does.
    sparse: false,
    update: (inputs) => {
      const { weight, state } = optimizer.update(inputs);
      const { average } = inputs.state;
      const newest = scalar(1).div(inputs.step.mul(share / (1 - share)).add(1));
      return { weight, state: { ...state, average: average.add(weight.sub(average).mul(newest)) } };
    },
  };
}

function toSchedule(learningRate: number | Schedule | undefined, byDefault: number): Schedule {
  if (learningRate === undefined) return constantRate(byDefault);
  return typeof learningRate === 'function' ? learningRate : constantRate(learningRate);
}

function withL2Penalty(gradient: Tensor, weight: Tensor, weightDecay: number): Tensor {
  checkNotNegative('weightDecay', weightDecay);
  return weightDecay > 0 ? gradient.add(weight.mul(weightDecay)) : gradient;
}

/** 1 - β^t, with t from 1. */
function biasCorrection(beta: number, step: Tensor): Tensor {
  return scalar(1).sub(step.add(1).mul(Math.log(beta)).exp());
}
