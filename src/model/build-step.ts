// From a recipe, and any code that the user gave, to the building blocks of a training step.

import { UsageError } from '../core/errors.js';
import type { Tensor } from '../graph/tensor.js';
import type { Task } from '../metrics/evaluation.js';
import { sigmoid, softplus } from '../nn/activations.js';
import {
  type Loss,
  meanSquaredError,
  sigmoidCrossEntropy,
  softmaxCrossEntropy,
  withLabelSmoothing,
} from '../nn/losses.js';
import { adam, adamw, type Optimizer, sgd } from '../nn/optimizers.js';
import { constantRate, cosineDecay, exponentialDecay, linearDecay, type Schedule } from '../nn/schedules.js';
import type { Layer } from '../nn/scope.js';
import { softmax, squashedFrom } from '../nn/softmax.js';
import type { StepDefinition } from '../training/step.js';
import { denseNetwork, replayGraph, withInputScaling, withOutputCheck } from './build-network.js';
import { partsOf } from './model.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './prepare.js';
import type { Recipe } from './recipe.js';
import { outputCount } from './targets.js';

export function buildStep(problem: Problem, options: TrainOptions): StepDefinition {
  const { recipe, targets } = problem;
  const loss = buildLoss(recipe, targets.task, options);
  return {
    network: buildNetwork(problem, options),
    loss: recipe.labelSmoothing > 0 ? withLabelSmoothing(loss, recipe.labelSmoothing) : loss,
    optimizer: buildOptimizer(recipe, options),
    classes: targets.task === 'classify' ? targets.classes.length : undefined,
    clipNorm: recipe.clipNorm || undefined,
  };
}

/** The loss without smoothing. */
export function buildLoss({ loss }: Recipe, task: Task, options: TrainOptions): Loss {
  if (loss === 'custom') return ownCode('loss', typeof options.loss === 'function' && options.loss);
  if (loss === 'cross-entropy') return softmaxCrossEntropy;
  if (loss === 'binary-cross-entropy') return sigmoidCrossEntropy;
  const squash = task === 'classify' ? softmax : sigmoid;
  return (output, target, reduction) =>
    meanSquaredError(task === 'regress' || squashedFrom(output) ? output : squash(output), target, reduction);
}

/**
 * What the model stores in place of the network's output: numbers whose softmax (classify) or sigmoid
 * (multilabel) is the probability, or standardised values (regress).
 */
export function toLogits(output: Tensor, { loss }: Recipe, task: Task): Tensor {
  if (task === 'regress') return output;
  const { by = loss === 'binary-cross-entropy' ? 'sigmoid' : undefined, logits = output } =
    squashedFrom(output) ?? {};
  // The softmax of log-sigmoids is the sigmoids divided by their sum.
  return task === 'classify' && by === 'sigmoid' ? softplus(logits.neg()).neg() : logits;
}

function buildNetwork({ recipe, features, targets }: Problem, { network, from }: TrainOptions): Layer {
  const outputs = outputCount(targets);
  if (recipe.hidden !== 'custom')
    return withInputScaling(denseNetwork(recipe.hidden, recipe, outputs), features);
  if (from && !network) return replayGraph(partsOf(from).output);
  return withInputScaling(withOutputCheck(ownCode('network', network), outputs), features);
}

function buildOptimizer(recipe: Recipe, options: TrainOptions): Optimizer {
  const { optimizer, momentum, weightDecay } = recipe;
  if (optimizer === 'custom')
    return ownCode('optimizer', typeof options.optimizer === 'object' && options.optimizer);
  const learningRate = buildSchedule(recipe, options);
  return optimizer === 'sgd'
    ? sgd({ learningRate, momentum, weightDecay })
    : { adam, adamw }[optimizer]({ learningRate, weightDecay });
}

function buildSchedule(recipe: Recipe, options: TrainOptions): Schedule {
  const { schedule, lr: learningRate, warmup, decayRate, decaySteps, staircase } = recipe;
  if (schedule === 'custom')
    return ownCode('schedule', typeof options.schedule === 'function' && options.schedule);
  if (schedule === 'linear') return linearDecay({ learningRate, warmup });
  if (schedule === 'cosine') return cosineDecay({ learningRate, warmup });
  const rate: Schedule =
    schedule === 'constant'
      ? constantRate(learningRate)
      : exponentialDecay({ learningRate, decayRate, decaySteps, staircase });
  return (step, totalSteps) =>
    rate(step, totalSteps) * Math.min(1, (step + 1) / Math.floor(warmup * totalSteps));
}

/** Files hold no code, so going on from one needs it again. */
function ownCode<Code>(name: string, code: Code | false | undefined): Code {
  if (code) return code;
  throw new UsageError(`This model was trained with a \`${name}\` of your own; give it again to go on.`);
}
