import { UsageError } from '../core/errors.js';
import { type FeatureSpec, graphScaling, loneVector } from '../features/spec.js';
import { clock, isVariable, tensor } from '../graph/leaves.js';
import { BATCH, describeShape, topologicalSort } from '../graph/primitives.js';
import { scalar, Tensor, toTensor, type Variable } from '../graph/tensor.js';
import { isWeight } from '../graph/weights.js';
import { constantInit, normalInit } from '../nn/initializers.js';
import { dense, dropout, sequential } from '../nn/layers.js';
import type { Layer } from '../nn/scope.js';
import { randomWarp } from '../nn/warp.js';
import { baselineLogits } from '../targets/baseline.js';
import { outputCount, type TargetSpec } from '../targets/spec.js';
import { ACTIVATION_LAYERS } from './activations.js';
import type { Recipe } from './recipe.js';

/** Dense layers at the even positions, so that weights are named as in a `torch.nn.Sequential`. */
export function denseNetwork(hidden: readonly number[], recipe: Recipe, targets: TargetSpec): Layer {
  const { activation, init } = recipe;
  const outputs = outputCount(targets);
  const { layer, initializer: weight } = ACTIVATION_LAYERS[activation];
  const between = sequential(layer, dropout(recipe.dropout));
  if (init === 'glorot') {
    if (hidden.length === 0) return sequential(dense(outputs, { weight: normalInit(0.01) }));
    return sequential(...hidden.flatMap((width) => [dense(width), between]), dense(outputs));
  }
  const baseline = baselineLogits(targets.task, targets.task === 'regress' ? [] : targets.priors);
  const last = dense(outputs, { weight: constantInit(0), bias: (_random, _shape, at) => baseline[at] ?? 0 });
  return sequential(...hidden.flatMap((width) => [dense(width, { weight }), between]), last);
}

/** Warps the images that `network` learns from, less and less in the second half, so that it ends on the images as they are. */
export function withFadingAugmentation(
  network: Layer,
  features: FeatureSpec,
  first: number,
  totalSteps: number,
): Layer {
  const image = loneVector(features)?.image;
  if (!image || first === 0) return network;
  const warp = randomWarp({
    ...image,
    strength: scalar(2)
      .sub(clock('step').mul(2 / totalSteps))
      .min(1)
      .mul(first),
  });
  return (x, scope) => network(warp(x, scope), scope);
}

export function withInputScaling(network: Layer, features: FeatureSpec): Layer {
  return (x, scope) => network(scaleInputs(x, features), scope);
}

export function scaleInputs(x: Tensor, features: FeatureSpec): Tensor {
  const { center, scale } = graphScaling(features);
  const constant = (values: number | readonly number[]): Tensor =>
    typeof values === 'number' ? toTensor(values) : tensor(values);
  const centred = center === 0 ? x : x.sub(constant(center));
  return scale === 1 ? centred : centred.mul(constant(scale));
}

export function withOutputCheck(network: Layer, outputs: number): Layer {
  return (x, scope) => {
    const output = network(x, scope);
    if (output instanceof Tensor && output.rows === BATCH && output.columns === outputs) return output;
    const found = output instanceof Tensor ? describeShape(output) : 'no tensor';
    throw new UsageError(
      `The \`network\` gives ${found}, but these targets need ${outputs} outputs a row. End it with dense(${outputs}).`,
    );
  };
}

/** A stored graph as a layer, which lets a custom network go on learning without its code. */
export function replayGraph(output: Tensor): Layer {
  return (x, scope) =>
    copyGraph(output, x, (weight) => scope.parameter(weight.node.name, weight, constantInit(0)));
}

/** A prediction graph on another input `x`, with each of its learned tensors replaced. */
export function copyGraph(output: Tensor, x: Tensor, replace: (weight: Variable) => Tensor): Tensor {
  const copies = new Map<Tensor, Tensor>();
  const copyOf = (value: Tensor): Tensor => {
    if (value.node.op === 'input') return x;
    if (!isVariable(value))
      return new Tensor(
        value.node,
        value.operands.map((operand) => copies.get(operand) as Tensor),
        value,
      );
    const { name, values } = value.node;
    return isWeight(name) ? replace(value) : tensor({ rows: value.rows, columns: value.columns, values });
  };
  for (const value of topologicalSort([output])) copies.set(value, copyOf(value));
  return copies.get(output) as Tensor;
}
