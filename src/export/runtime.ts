// What an exported module runs. The build bundles this file, with the code that it calls, into `runtime-text.js`.

import { DataError } from '../core/errors.js';
import { copyRow, type Matrix } from '../core/matrix.js';
import type { FeatureSpec } from '../features/spec.js';
import { Interpreter } from '../graph/interpreter.js';
import { topologicalSort, ZERO_CLOCK } from '../graph/primitives.js';
import { parseGraph, type StoredNode } from '../graph/serialize.js';
import type { Tensor } from '../graph/tensor.js';
import { logitsOf } from '../model/evaluate.js';
import { MODEL_DTYPES } from '../model/file/safetensors.js';
import { floatsOf } from '../model/file/tensors.js';
import { InputReader } from '../model/inputs.js';
import { decodePredictions, type Prediction, predictionDecoder } from '../targets/predictions.js';
import type { TargetSpec } from '../targets/spec.js';

export interface EmbeddedModel {
  readonly features: FeatureSpec;
  readonly targets: TargetSpec;
  readonly graph: readonly StoredNode[];
  readonly tensors: readonly { name: string; shape: readonly number[]; dtype: string; base64: string }[];
}

type Predict = (input: unknown) => Prediction | Prediction[];

/** `json` is an `EmbeddedModel`. It is opened on the first call, since edge runtimes limit the work at start-up. */
export function predictorOf(json: string): Predict {
  let predict: Predict | undefined;
  return (input) => {
    predict ??= open(JSON.parse(json));
    return predict(input);
  };
}

function open({ features, targets, graph, tensors }: EmbeddedModel): Predict {
  const stored = new Map(
    tensors.map(({ name, shape, dtype, base64 }) => [
      name,
      { shape, values: MODEL_DTYPES[dtype].decode(fromBase64(base64)) },
    ]),
  );
  const output = parseGraph(graph, (name) => floatsOf(stored, name));
  const reader = new InputReader(features);
  const network = { predict: interpret(output, features.width) };
  const decode = predictionDecoder(targets);
  return (input) => {
    const inputs = reader.read(input);
    return decodePredictions(inputs, logitsOf(network, output.columns, inputs.matrix), decode);
  };
}

function interpret(output: Tensor, width: number): (x: Matrix) => Float32Array {
  const interpreter = new Interpreter([output], 1);
  const inputs = topologicalSort([output]).filter(({ node }) => node.op === 'input');
  return (x) => {
    if (x.columns !== width && x.rows > 0)
      throw new DataError(`The rows have ${x.columns} values each, but the model takes ${width}.`);
    const results = new Float32Array(x.rows * output.columns);
    for (let row = 0; row < x.rows; row++) {
      for (const input of inputs) copyRow(x, row, interpreter.valuesOf(input), 0);
      interpreter.run(1, ZERO_CLOCK);
      results.set(interpreter.valuesOf(output), row * output.columns);
    }
    return results;
  };
}

function fromBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
