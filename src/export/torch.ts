import { checkArgument, checkChoice, checkOptionNames } from '../core/checks.js';
import { ModelFileError, UsageError } from '../core/errors.js';
import { cleanLabel } from '../data/cells.js';
import type { FeatureSpec, Scaling } from '../features/spec.js';
import { input } from '../graph/leaves.js';
import { parseGraph, serializeGraph } from '../graph/serialize.js';
import type { Label, Task } from '../metrics/evaluation.js';
import { withInputScaling } from '../model/build-network.js';
import { Model } from '../model/model.js';
import { TASKS } from '../model/options.js';
import { resolveRecipe } from '../model/resolve-recipe.js';
import { readSafetensors, type Safetensors } from '../model/safetensors.js';
import type { TargetSpec } from '../model/targets.js';
import { Parameters } from '../nn/scope.js';
import { applyLayers, inputWidth, parseLayers, type TorchLayer } from './torch-layers.js';

/** The network is given `(x - center) * scale`; by default, `x` as it is. */
export interface TorchOptions extends Partial<Scaling> {
  /** By default `multilabel` after a final Sigmoid, and otherwise `classify`. */
  readonly task?: Task;
  /** A name for each output. Default: 0, 1, 2, … */
  readonly classes?: readonly Label[];
  /** The inputs are the pixels of an image of this size, row by row, with a pixel's channels together. */
  readonly imageSize?: { readonly width: number; readonly height: number };
}

/** The last layers that the model applies itself, to the logits before them. */
const HEADS: Readonly<Record<string, Task>> = {
  Softmax: 'classify',
  LogSoftmax: 'classify',
  Sigmoid: 'multilabel',
};

/** A model from `save_file(network.state_dict(), path, {"network": str(network)})`, for a `torch.nn.Sequential`. */
export function importTorch(bytes: Uint8Array, options: TorchOptions = {}): Model {
  checkOptionNames('importTorch', options, ['task', 'classes', 'center', 'scale', 'imageSize']);
  const { metadata, tensors } = readSafetensors(bytes, layersIn);
  const { task, layers } = splitHead(layersIn(metadata), options.task);
  const features = featuresOf(inputWidth(layers, tensors), options);
  const network = withInputScaling((x) => applyLayers(x, layers, tensors), features);
  // As it would be after saving and loading, with its constants in float32.
  const { nodes, variables } = serializeGraph(
    network(input('x', features.width), new Parameters(0).scope(false)),
  );
  const output = parseGraph(nodes, (name) => variables.find(({ node }) => node.name === name)?.node.values);
  const preparation = { numbers: 'standard', vectors: 'none', validation: 0, seed: 0 } as const;
  return new Model({
    features,
    targets: targetsOf(task, output.columns, options.classes),
    recipe: resolveRecipe({ preset: 'plain', hidden: 'custom' }, preparation, { task, features, rows: 1 }),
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

function featuresOf(width: number, { center = 0, scale = 1, imageSize }: TorchOptions): FeatureSpec {
  for (const [name, given] of Object.entries({ center, scale })) {
    const fits = typeof given === 'number' || (Array.isArray(given) && given.length === width);
    checkArgument(
      `\`${name}\``,
      given,
      fits && [given].flat().every(Number.isFinite),
      `a number, or ${width} of them`,
    );
  }
  const image = imageSize && { ...imageSize, channels: width / (imageSize.width * imageSize.height) };
  if (image && ![1, 3].includes(image.channels))
    throw new UsageError(`\`imageSize\` does not fit the network's ${width} inputs, in grey or in colour.`);
  const vector = {
    kind: 'vector',
    name: 'x',
    length: width,
    center,
    scale,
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
