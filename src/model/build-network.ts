import { UsageError } from '../core/errors.js';
import type { FeatureSpec } from '../features/spec.js';
import { isVariable, tensor } from '../graph/leaves.js';
import { BATCH, describeShape, inOrder } from '../graph/primitives.js';
import { Tensor, toTensor } from '../graph/tensor.js';
import { noisyRelu, relu, sigmoid, tanh } from '../nn/activations.js';
import { constantInit, normalInit } from '../nn/initializers.js';
import { dense, dropout, sequential } from '../nn/layers.js';
import type { Layer } from '../nn/scope.js';
import { graphScaling } from './encode.js';
import { isWeight } from './model-file.js';
import type { ActivationName, Recipe } from './recipe.js';

const ACTIVATION_LAYERS: Record<ActivationName, Layer> = { relu, tanh, sigmoid, 'noisy-relu': noisyRelu };

/** Dense layers at the even positions, so that weights are named as in a `torch.nn.Sequential`. */
export function denseNetwork(hidden: readonly number[], recipe: Recipe, outputs: number): Layer {
  if (hidden.length === 0) return sequential(dense(outputs, { weight: normalInit(0.01) }));
  const between = sequential(ACTIVATION_LAYERS[recipe.activation], dropout(recipe.dropout));
  return sequential(...hidden.flatMap((width) => [dense(width), between]), dense(outputs));
}

export function withInputScaling(network: Layer, features: FeatureSpec): Layer {
  const { center, scale } = graphScaling(features);
  const constant = (values: number | readonly number[]): Tensor =>
    typeof values === 'number' ? toTensor(values) : tensor(values);
  return (x, scope) => {
    const centred = center === 0 ? x : x.sub(constant(center));
    return network(scale === 1 ? centred : centred.mul(constant(scale)), scope);
  };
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
  return (x, scope) => {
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
      return isWeight(name)
        ? scope.parameter(name, value, constantInit(0))
        : tensor({ rows: value.rows, columns: value.columns, values });
    };
    for (const value of inOrder([output])) copies.set(value, copyOf(value));
    return copies.get(output) as Tensor;
  };
}
