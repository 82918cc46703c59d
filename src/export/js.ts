import { LimitError } from '../core/errors.js';
import { serializeGraph } from '../graph/serialize.js';
import { bytesOf, dtypeOf } from '../model/file/safetensors.js';
import { storedTensors } from '../model/file/tensors.js';
import type { Model } from '../model/model.js';
import { declarationsOf } from './declarations.js';
import { literal } from './literal.js';
import type { EmbeddedModel } from './runtime.js';
import { RUNTIME } from './runtime-text.js';

export interface JsExport {
  /** An ES module with no imports. It exports `predict`, and `classes` if the model has any. */
  readonly code: string;
  /** Its type declarations, for a `.d.ts` file beside it. */
  readonly types: string;
}

/** The weights become one string, and engines limit the length of those. */
const MAX_PARAMETERS = 50_000_000;
/** A multiple of 3, so that the pieces of base64 join, and few enough for one call's arguments. */
const BASE64_CHUNK_BYTES = 3 * 2 ** 12;

/** A model as a module that needs no package, WebAssembly, worker or `eval`. */
export function exportJs(model: Model<unknown, unknown>): JsExport {
  if (model.parameters > MAX_PARAMETERS) {
    throw new LimitError(
      `A JavaScript module holds at most ${MAX_PARAMETERS} weights, and this model has ${model.parameters}. Use the model file, or ONNX.`,
    );
  }
  const { features, targetSpec: targets, graph: output } = model;
  const { nodes, variables } = serializeGraph(output);
  const embedded: EmbeddedModel = {
    features: { ...features, leftOut: [], columns: [] },
    targets,
    graph: nodes,
    tensors: [...storedTensors(variables, model.recipe.quantize)].map(([name, { shape, values }]) => ({
      name,
      shape,
      dtype: dtypeOf(values),
      base64: toBase64(bytesOf(values)),
    })),
  };
  const lines = [
    '// A trained model, written by `steepest export`. The code that runs it is under the MIT licence.',
    RUNTIME.trim(),
    ...(model.classes ? [`export const classes = ${literal(model.classes)};`] : []),
    `export const predict = runtime.predictorOf(${literal(JSON.stringify(embedded))});`,
  ];
  return { code: `${lines.join('\n')}\n`, types: declarationsOf(features, targets) };
}

function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += BASE64_CHUNK_BYTES)
    text += btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + BASE64_CHUNK_BYTES)));
  return text;
}
