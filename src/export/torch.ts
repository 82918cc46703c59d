import { checkArgument, checkChoice, checkCount, checkOptionNames } from '../core/checks.js';
import { ModelFileError, UsageError } from '../core/errors.js';
import { cleanLabel } from '../data/cells/cells.js';
import type { FeatureSpec, Scaling } from '../features/spec.js';
import { input } from '../graph/leaves.js';
import { parseGraph, serializeGraph } from '../graph/serialize.js';
import type { Label, Task } from '../metrics/evaluation.js';
import { TASKS } from '../metrics/evaluation.js';
import { readSafetensors, type Safetensors } from '../model/file/safetensors.js';
import { Model } from '../model/model.js';
import { Parameters } from '../nn/scope.js';
import { withInputScaling } from '../recipe/build-network.js';
import { resolveRecipe } from '../recipe/resolve-recipe.js';
import type { TargetSpec } from '../targets/spec.js';
import { CHANNEL_ORDERS, type ChannelOrder, toChannelsLast } from './torch-channels.js';
import { TORCH_DTYPES } from './torch-dtypes.js';
import { applyLayers, inputWidth, parseLayers, type TorchLayer, withInputsMoved } from './torch-layers.js';

/**
 * The network is given `(x - center) * scale`; by default, `x` as it is. Each is one number, one for each of the
 * network's inputs in its own order, or one for each channel of an image.
 */
export interface TorchOptions extends Partial<Scaling> {
  /** By default `multilabel` after a final Sigmoid, and otherwise `classify`. */
  readonly task?: Task;
  /** A name for each output. Default: 0, 1, 2, … */
  readonly classes?: readonly Label[];
  /** The inputs are the pixels of an image of this size, row by row. */
  readonly imageSize?: { readonly width: number; readonly height: number };
  /**
   * How a colour image was flattened for the network: `'first'` from (C, H, W), as torchvision has it, or `'last'`
   * from (H, W, C). The model takes its pixels channels last either way.
   */
  readonly channels?: ChannelOrder;
}

type Image = NonNullable<TorchOptions['imageSize']> & { readonly channels: number };

/** The last layers that the model applies itself, to the logits before them. */
const HEADS: Readonly<Record<string, Task>> = {
  Softmax: 'classify',
  LogSoftmax: 'classify',
  Sigmoid: 'multilabel',
};

/** A model from `save_file(network.state_dict(), path, {"network": str(network)})`, for a `torch.nn.Sequential`. */
export function importTorch(bytes: Uint8Array, options: TorchOptions = {}): Model {
  checkOptionNames('importTorch', options, ['task', 'classes', 'center', 'scale', 'imageSize', 'channels']);
  const { metadata, tensors } = readSafetensors(bytes, layersIn, TORCH_DTYPES);
  const { task, layers } = splitHead(layersIn(metadata), options.task);
  const width = inputWidth(layers, tensors);
  const image = imageOf(width, options);
  const sources = toChannelsLast(width, options.channels === 'first' && image ? image.channels : 1);
  const features = featuresOf(sources, image, options);
  const state = withInputsMoved(layers, tensors, sources);
  const network = withInputScaling((x) => applyLayers(x, layers, state), features);
  // As it would be after saving and loading, with its constants in float32.
  const { nodes, variables } = serializeGraph(
    network(input('x', features.width), new Parameters(0).scope(false)),
  );
  const output = parseGraph(nodes, (name) => variables.find(({ node }) => node.name === name)?.node.values);
  const preprocessing = {
    numbers: 'standard',
    vectors: 'none',
    trend: 'clamp',
    targetTransform: 'none',
    validation: 0,
    seed: 0,
  } as const;
  return new Model({
    features,
    targets: targetsOf(task, output.columns, options.classes),
    recipe: resolveRecipe({ preset: 'plain', hidden: 'custom' }, preprocessing, { task, features, rows: 1 }),
    run: {
      history: [],
      bestEpoch: 0,
      ending: 'finished',
      notes: [
        'Imported from PyTorch. Its recipe and training rows are unknown, so baselines take the classes to be equally common.',
      ],
      backend: 'pytorch',
      seconds: 0,
    },
    output,
  });
}

function layersIn(metadata: Safetensors['metadata']): TorchLayer[] {
  if (metadata.format === 'steepest')
    throw new ModelFileError('This is a steepest model already; use it as it is.');
  if (!metadata.network) {
    throw new ModelFileError(
      'Weights alone do not tell the activations. Save them with save_file(network.state_dict(), path, {"network": str(network)}).',
    );
  }
  return parseLayers(metadata.network);
}

function splitHead(layers: TorchLayer[], asked: Task | undefined): { task: Task; layers: TorchLayer[] } {
  if (asked !== undefined) checkChoice('`task`', asked, TASKS);
  const last = layers.at(-1)?.kind ?? '';
  const implied = Object.hasOwn(HEADS, last) ? HEADS[last] : undefined;
  const task = asked ?? implied ?? 'classify';
  if (!implied || (task === 'regress' && last === 'Sigmoid')) return { task, layers };
  if (task !== implied) throw new UsageError(`The network ends in ${last}, so \`task\` must be ${implied}.`);
  return { task, layers: layers.slice(0, -1) };
}

function imageOf(width: number, { imageSize, channels: order }: TorchOptions): Image | undefined {
  if (order !== undefined) checkChoice('`channels`', order, CHANNEL_ORDERS);
  if (!imageSize) {
    if (order) throw new UsageError('`channels` describes an image, so it needs `imageSize`.');
    return undefined;
  }
  for (const side of ['width', 'height'] as const)
    checkCount(`The ${side} in \`imageSize\``, imageSize[side]);
  const channels = width / (imageSize.width * imageSize.height);
  if (![1, 3].includes(channels))
    throw new UsageError(`\`imageSize\` does not fit the network's ${width} inputs, in grey or in colour.`);
  if (channels > 1 && !order) {
    throw new UsageError(
      "The weights do not tell how a colour image was flattened. Set `channels` to first for (C, H, W), as after torchvision's ToTensor, or to last for (H, W, C).",
    );
  }
  return { ...imageSize, channels };
}

/** `sources` holds, for each of the model's inputs, its place among the network's. */
function featuresOf(
  sources: readonly number[],
  image: Image | undefined,
  options: TorchOptions,
): FeatureSpec {
  const width = sources.length;
  const lengths = image?.channels === 3 ? [image.channels, width] : [width];
  const scaling = (name: keyof Scaling, given: Scaling[keyof Scaling]): Scaling[keyof Scaling] => {
    const fits = typeof given === 'number' || (Array.isArray(given) && lengths.includes(given.length));
    const expected = `a number, or ${lengths.join(' or ')} of them`;
    checkArgument(`\`${name}\``, given, fits && [given].flat().every(Number.isFinite), expected);
    if (typeof given === 'number') return given;
    return sources.map((source, at) => given[given.length === width ? source : at % given.length]);
  };
  const vector = {
    kind: 'vector',
    name: 'x',
    length: width,
    center: scaling('center', options.center ?? 0),
    scale: scaling('scale', options.scale ?? 1),
    ...(image && { image }),
  } as const;
  return { features: [vector], width, sparse: false, leftOut: [], columns: ['x', 'y'] };
}

function targetsOf(task: Task, outputs: number, given: readonly Label[] | undefined): TargetSpec {
  const classes = given?.map((label) => (typeof label === 'string' ? cleanLabel(label) : label)) ?? [
    ...Array(outputs).keys(),
  ];
  if (classes.length !== outputs || new Set(classes.map(String)).size !== outputs || classes.includes(''))
    throw new UsageError(
      `The network has ${outputs} outputs, so \`classes\` needs ${outputs} different names.`,
    );
  if (task === 'regress') {
    const scales = classes.map((name) => ({ name: outputs === 1 ? 'y' : String(name), mean: 0, scale: 1 }));
    return { task, columns: ['y'], layout: outputs === 1 ? 'cell' : 'vector', scales };
  }
  if (task === 'classify' && outputs === 1)
    throw new UsageError(
      'The network has one output. Set `task` to regress for a quantity, or to multilabel for a yes or no.',
    );
  const priors = classes.map(() => (task === 'classify' ? 1 / outputs : 0.5));
  return { task, columns: ['y'], layout: 'cell', classes, priors };
}
