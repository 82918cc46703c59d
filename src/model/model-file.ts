// A model as a safetensors file. docs/model-file.md specifies it.

import { crc32Final, crc32Init, crc32Update } from '@foxglove/crc';
import { ModelFileError } from '../core/errors.js';
import { firstNonFinite } from '../core/matrix.js';
import type { FeatureSpec } from '../features/spec.js';
import { inOrder } from '../graph/primitives.js';
import { parseGraph, serializeGraph } from '../graph/serialize.js';
import type { Tensor } from '../graph/tensor.js';
import type { Run } from './history.js';
import type { Recipe } from './recipe.js';
import { damaged, readSafetensors, type Safetensors, writeSafetensors } from './safetensors.js';
import { outputCount, type TargetSpec } from './targets.js';

const FORMAT = 'steepest';
const VERSION = 1;

/** All that a model is. */
export interface ModelParts {
  readonly features: FeatureSpec;
  readonly targets: TargetSpec;
  readonly recipe: Recipe;
  readonly run: Run;
  /** The graph from the encoded row `x` to logits, or to standardised values. */
  readonly output: Tensor;
}

/** Whether a stored tensor is learned, rather than a constant of the graph. */
export function isWeight(name: string): boolean {
  return !name.startsWith('constant.');
}

export function toContents({ features, targets, recipe, run, output }: ModelParts): Safetensors {
  const { nodes: graph, variables } = serializeGraph(output);
  const sections = Object.entries({ features, targets, recipe, run, graph });
  return {
    metadata: Object.fromEntries(sections.map(([name, section]) => [name, JSON.stringify(section)])),
    tensors: new Map(
      variables.map(({ node, rows, columns }) => [
        node.name,
        { shape: [rows, columns], values: node.values },
      ]),
    ),
  };
}

export function fromContents(contents: Safetensors): ModelParts {
  for (const [name, { values }] of contents.tensors) {
    if (firstNonFinite(values) >= 0) throw damaged(`tensor ${JSON.stringify(name)} is not finite`);
  }
  const features = readSection<FeatureSpec>(contents, 'features');
  const targets = readSection<TargetSpec>(contents, 'targets');
  const output = parseGraph(readSection(contents, 'graph'), (name) => contents.tensors.get(name)?.values);
  const inputs = inOrder([output]).filter(({ node }) => node.op === 'input');
  if (inputs.some(({ columns }) => columns !== features.width) || output.columns !== outputCount(targets)) {
    throw damaged('its graph does not fit its features and targets');
  }
  return {
    features,
    targets,
    recipe: readSection(contents, 'recipe'),
    run: readSection(contents, 'run'),
    output,
  };
}

export function readSection<Section>({ metadata }: Safetensors, name: string): Section {
  try {
    return JSON.parse(metadata[name]);
  } catch (cause) {
    throw damaged(`its section "${name}" is missing or is not JSON`, { cause });
  }
}

/** Adds the format, the version and the checksum. */
export function seal(contents: Safetensors): Uint8Array {
  const metadata = { format: FORMAT, version: String(VERSION), ...contents.metadata };
  const checksum = checksumOf({ ...contents, metadata });
  return writeSafetensors({ ...contents, metadata: { ...metadata, checksum } });
}

export function unseal(bytes: Uint8Array): Safetensors {
  const {
    metadata: { checksum, ...metadata },
    tensors,
  } = readSafetensors(bytes);
  if (metadata.format !== FORMAT) {
    throw new ModelFileError(
      'This safetensors file was not saved by steepest, so it describes no model. Give a file that training saved.',
    );
  }
  if (Number(metadata.version) > VERSION) {
    throw new ModelFileError(
      `The file is of format version ${metadata.version}, and this release reads up to ${VERSION}. Update steepest.`,
    );
  }
  if (checksum !== checksumOf({ metadata, tensors })) throw damaged('its checksum does not match');
  return { metadata, tensors };
}

/** The CRC-32 of texts and arrays, one after another, as eight hexadecimal digits. */
export function crcOf(pieces: readonly (string | ArrayBufferView)[]): string {
  let crc = crc32Init();
  for (const piece of pieces)
    crc = crc32Update(crc, typeof piece === 'string' ? new TextEncoder().encode(piece) : piece);
  return crc32Final(crc).toString(16).padStart(8, '0');
}

/** Covers the contents and not their order, so that a file which another tool saved again still opens. */
function checksumOf({ metadata, tensors }: Safetensors): string {
  const byName = <Value>(entries: Iterable<[string, Value]>): [string, Value][] =>
    [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return crcOf([
    ...byName(Object.entries(metadata)).map(([name, text]) => `${name}\n${text}\n`),
    ...byName(tensors).flatMap(([name, { shape, values }]) => [`${name}\n${shape}\n`, values]),
  ]);
}
