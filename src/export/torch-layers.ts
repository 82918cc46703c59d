// A torch.nn.Sequential, from the text that Python prints for it and its state dict, as a graph.

import { ModelFileError } from '../core/errors.js';
import { firstNonFinite } from '../core/matrix.js';
import { variable } from '../graph/leaves.js';
import { select, type Tensor } from '../graph/tensor.js';
import type { StoredTensor } from '../model/file/safetensors.js';
import { gelu, relu, selu, sigmoid, silu, tanh } from '../nn/activations.js';

export interface TorchLayer {
  /** Its key in the state dict. */
  readonly name: string;
  readonly kind: string;
  readonly settings: string;
}

export type StateDict = ReadonlyMap<string, StoredTensor<Float32Array>>;

/** Layers that change nothing in prediction, on flat rows. */
const NO_OPS = ['Dropout', 'AlphaDropout', 'Flatten', 'Identity'];

/** Each gives undefined for settings that it cannot match. */
const ACTIVATIONS: Record<string, (x: Tensor, settings: string) => Tensor | undefined> = {
  ReLU: relu,
  Tanh: tanh,
  Sigmoid: sigmoid,
  SELU: selu,
  SiLU: silu,
  GELU: (x, settings) => (settings.includes('tanh') ? gelu(x) : undefined),
  LeakyReLU: (x, settings) => {
    const slope = Number(/negative_slope=([^,]+)/.exec(settings)?.[1]);
    return Number.isFinite(slope) ? select(x.greater(0), x, x.mul(slope)) : undefined;
  },
};

const KINDS = ['Linear', ...Object.keys(ACTIVATIONS), ...NO_OPS];

/** Reads `str(network)`. Layers that change nothing are left out. */
export function parseLayers(printed: string): TorchLayer[] {
  const [first, ...lines] = printed.trim().split('\n');
  if (first !== 'Sequential(') throw unsupported(first);
  const layers = lines.slice(0, -1).map((line) => {
    const [, name, kind, settings] = /^ {2}\((\w+)\): (\w+)\((.*)\)$/.exec(line) ?? [];
    if (!KINDS.includes(kind) && !kind?.endsWith('Softmax')) throw unsupported(line.trim());
    return { name, kind, settings };
  });
  return layers.filter(({ kind }) => !NO_OPS.includes(kind));
}

/** The width of the rows that the layers take. */
export function inputWidth(layers: readonly TorchLayer[], state: StateDict): number {
  return tensorOf(state, firstWeight(layers), 2).shape[1];
}

/**
 * The state of the same network, whose input `at` is the one that was at `sources[at]`. Only the first Linear layer
 * changes, since any layer before it is elementwise.
 */
export function withInputsMoved(
  layers: readonly TorchLayer[],
  state: StateDict,
  sources: readonly number[],
): StateDict {
  const name = firstWeight(layers);
  const { shape, values } = tensorOf(state, name, 2);
  const moved = values.map((_, at) => values[at - (at % shape[1]) + sources[at % shape[1]]]);
  return new Map(state).set(name, { shape, values: moved });
}

function firstWeight(layers: readonly TorchLayer[]): string {
  const first = layers.find(({ kind }) => kind === 'Linear');
  if (!first) throw new ModelFileError('The network has no Linear layer, so there is nothing to import.');
  return `${first.name}.weight`;
}

export function applyLayers(x: Tensor, layers: readonly TorchLayer[], state: StateDict): Tensor {
  return layers.reduce((value, layer) => {
    const { kind, settings } = layer;
    if (kind === 'Linear') return linear(value, layer, state);
    const result = Object.hasOwn(ACTIVATIONS, kind) ? ACTIVATIONS[kind](value, settings) : undefined;
    if (!result) throw unsupported(`${kind}(${settings})`);
    return result;
  }, x);
}

function linear(x: Tensor, { name, settings }: TorchLayer, state: StateDict): Tensor {
  const { shape, values } = tensorOf(state, `${name}.weight`, 2);
  const [columns, rows] = shape;
  const bias = settings.includes('bias=False') ? undefined : tensorOf(state, `${name}.bias`, 1).values;
  if (rows !== x.columns || (bias && bias.length !== columns))
    throw new ModelFileError(`The tensors of layer ${name} do not fit the ${x.columns} values before it.`);
  // PyTorch keeps a row for each output.
  const transposed = values.map((_, at) => values[(at % columns) * rows + Math.floor(at / columns)]);
  const product = x.matmul(variable(`${name}.weight`, { rows, columns }, transposed));
  return bias ? product.add(variable(`${name}.bias`, { rows: 1, columns }, bias)) : product;
}

function tensorOf(state: StateDict, name: string, axes: number): StoredTensor<Float32Array> {
  const stored = state.get(name);
  if (stored?.shape.length !== axes || stored.values.length === 0)
    throw new ModelFileError(
      `The file lacks the tensor ${name}. Save the state_dict() of the Sequential itself.`,
    );
  if (firstNonFinite(stored.values) >= 0) throw new ModelFileError(`Tensor ${name} holds NaN or infinity.`);
  return stored;
}

function unsupported(layer: string): ModelFileError {
  const known = KINDS.join(', ').replace('GELU', "GELU(approximate='tanh')");
  return new ModelFileError(
    `${JSON.stringify(layer.slice(0, 100))} cannot be imported. Give a flat Sequential of ${known}; it may end in Softmax or LogSoftmax.`,
  );
}
