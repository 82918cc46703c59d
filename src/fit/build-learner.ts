// From a recipe, and any code that the user gave, to the building blocks of a training step.

import { UsageError } from '../core/errors.js';
import { input } from '../graph/leaves.js';
import { isQuantizable, roundTo8Bits } from '../graph/quantize.js';
import type { Tensor } from '../graph/tensor.js';
import type { Task } from '../metrics/evaluation.js';
import { sigmoid, softplus } from '../nn/activations.js';
import { average, forEachMember, leavingFoldsOut } from '../nn/average.js';
import {
  type Loss,
  meanAbsoluteError,
  meanSquaredError,
  sigmoidCrossEntropy,
  softmaxCrossEntropy,
  withLabelSmoothing,
} from '../nn/losses.js';
import { adam, adamw, type Optimizer, sgd, withRates, withWeightAverage } from '../nn/optimizers.js';
import { constantRate, cosineDecay, exponentialDecay, linearDecay, type Schedule } from '../nn/schedules.js';
import type { Layer } from '../nn/scope.js';
import { softmax, squashedFrom } from '../nn/softmax.js';
import {
  denseNetwork,
  replayGraph,
  scaleInputs,
  withFadingAugmentation,
  withInputScaling,
  withOutputCheck,
} from '../recipe/build-network.js';
import { embedColumns, isInputWeight } from '../recipe/embed-columns.js';
import type { Recipe } from '../recipe/recipe.js';
import { outputCount } from '../targets/spec.js';
import { LinearSolver } from '../training/linear-solver.js';
import { Trainer } from '../training/trainer.js';
import type { TrainOptions } from './options.js';
import type { Problem } from './problem.js';

/** What runs a recipe's epochs. Only L-BFGS can tell that it has `converged`. */
export type Learner = Pick<
  Trainer,
  'backend' | 'data' | 'parameters' | 'output' | 'runEpoch' | 'state' | 'restore' | 'release'
> & { readonly converged?: boolean };

export async function buildLearner(problem: Problem, options: TrainOptions): Promise<Learner> {
  const { recipe, targets, features, data, split, folds } = problem;
  const plain = buildLoss(recipe, targets.task, options);
  const loss = recipe.labelSmoothing > 0 ? withLabelSmoothing(plain, recipe.labelSmoothing) : plain;
  const totalSteps = recipe.epochs * Math.ceil(split.training.length / recipe.batchSize);
  const shared = {
    network: withFadingAugmentation(buildNetwork(problem, options), features, recipe.augment, totalSteps),
    loss: folds ? leavingFoldsOut(loss, input('folds', 1)) : forEachMember(loss),
    classes: targets.task === 'classify' ? targets.classes.length : undefined,
    data: folds ? { ...data, folds: foldNumbers(folds, data.x.rows) } : data,
    seed: recipe.seed,
    backend: options.backend,
    threads: options.threads,
  };
  if (recipe.optimizer !== 'lbfgs')
    return Trainer.create({
      ...shared,
      optimizer: buildOptimizer(recipe, options),
      clipNorm: recipe.clipNorm || undefined,
      totalSteps,
    });
  // As in scikit-learn, two classes share one logit, their difference; and each label or target has its own loss.
  const outputs = outputCount(targets);
  const share = targets.task === 'classify' ? (outputs === 2 ? 2 : 1) : 1 / outputs;
  return new LinearSolver({
    ...shared,
    inputs: (x) => scaleInputs(x, features),
    penalty: share * recipe.weightDecay,
  });
}

/**
 * Makes the parameters' values those that a model would keep: any running means, rounded if the recipe says so.
 * They only mirror the backend's, so training is unchanged.
 */
export function finishWeights(learner: Learner, recipe: Recipe): void {
  const averages = recipe.weightAverage > 0 ? learner.state(':average').tensors : undefined;
  for (const parameter of learner.parameters) {
    const { name, values } = parameter.node;
    if (averages) values.set(averages.get(`${name}:average`) as Float32Array);
    if (recipe.quantize && isQuantizable(parameter)) roundTo8Bits(values, parameter.columns);
  }
}

/** The loss without smoothing. */
export function buildLoss({ loss }: Recipe, task: Task, options: TrainOptions): Loss {
  if (loss === 'custom') return ownCode('loss', typeof options.loss === 'function' && options.loss);
  if (loss === 'mae') return meanAbsoluteError;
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
  if (recipe.hidden === 'custom' && from && !network) return replayGraph(from.graph);
  const one =
    recipe.hidden === 'custom'
      ? withOutputCheck(ownCode('network', network), outputCount(targets))
      : withEmbeddings(denseNetwork(recipe.hidden, recipe, targets), embedColumns(features, recipe));
  if (recipe.networks === 1) return withInputScaling(one, features);
  const member: Layer = (x, scope) => {
    const output = one(x, scope);
    if (targets.task === 'regress' || !squashedFrom(output)) return output;
    throw new UsageError('`networks` averages logits; end the `network` without its softmax or sigmoid.');
  };
  return withInputScaling(average(...Array(recipe.networks).fill(member)), features);
}

/** Not by `sequential`, so that the dense layers keep their names. */
function withEmbeddings(network: Layer, embed: Layer): Layer {
  return (x, scope) => network(embed(x, scope), scope);
}

/** A row that no network leaves out gets -1. */
function foldNumbers(folds: readonly Uint32Array[], rows: number): Float32Array {
  const numbers = new Float32Array(rows).fill(-1);
  for (const [fold, held] of folds.entries()) for (const row of held) numbers[row] = fold;
  return numbers;
}

function buildOptimizer(recipe: Recipe, options: TrainOptions): Optimizer {
  const base = withInputDecay(baseOptimizer(recipe, options), recipe.inputDecay);
  const rated = recipe.rateByWidth
    ? withRates(base, (name, { rows }) => (name.endsWith('weight') ? Math.sqrt(256 / rows) : 1))
    : base;
  return recipe.weightAverage > 0 ? withWeightAverage(rated, recipe.weightAverage) : rated;
}

/** Decay on both a scale and the weights behind it draws a useless input to zero, as a group lasso would. */
function withInputDecay(optimizer: Optimizer, decay: number): Optimizer {
  if (decay === 0) return optimizer;
  return {
    ...optimizer,
    update: (inputs) => {
      const { name, weight, learningRate } = inputs;
      const decays = isInputWeight(name);
      return optimizer.update(
        decays ? { ...inputs, weight: weight.sub(weight.mul(learningRate.mul(decay))) } : inputs,
      );
    },
  };
}

function baseOptimizer(recipe: Recipe, options: TrainOptions): Optimizer {
  const { optimizer, momentum, beta2, weightDecay } = recipe;
  if (optimizer === 'custom')
    return ownCode('optimizer', typeof options.optimizer === 'object' && options.optimizer);
  const learningRate = buildSchedule(recipe, options);
  if (optimizer === 'sgd') return sgd({ learningRate, momentum, weightDecay });
  return (optimizer === 'adamw' ? adamw : adam)({ learningRate, beta2, weightDecay });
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
