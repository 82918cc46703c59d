// A model as a safetensors file. docs/model-file.md specifies it.

import { crc32Final, crc32Init, crc32Update } from '@foxglove/crc';
import { ModelFileError } from '../../core/errors.js';
import { firstNonFinite } from '../../core/matrix.js';
import type { FeatureSpec } from '../../features/spec.js';
import { excessiveCost } from '../../graph/cost.js';
import { parseGraph, type StoredNode, serializeGraph } from '../../graph/serialize.js';
import type { Tensor } from '../../graph/tensor.js';
import { weightsOf } from '../../graph/weights.js';
import type { Recipe } from '../../recipe/recipe.js';
import { normalised } from '../../recipe/recipe.js';
import type { TargetSpec } from '../../targets/spec.js';
import type { Run } from '../history.js';
import type { ModelParts } from '../parts.js';
import { migrate } from './migrations.js';
import { MODEL_RULES, SECTIONS } from './model-schema.js';
import { damaged, MODEL_DTYPES, readSafetensors, type Safetensors, writeSafetensors } from './safetensors.js';
import { brokenRule, type Check } from './schema.js';
import { floatsOf, storedTensors } from './tensors.js';

const FORMAT = 'steepest';
const VERSION = 2;

export function toContents({ features, targets, recipe, run, output }: ModelParts): Safetensors {
  const { nodes: graph, variables } = serializeGraph(output);
  const sections = Object.entries({ features, targets, recipe, run, graph });
  return {
    metadata: Object.fromEntries(sections.map(([name, section]) => [name, JSON.stringify(section)])),
    tensors: storedTensors(variables, recipe.quantize),
  };
}

export function fromContents(contents: Safetensors): ModelParts {
  const floats = new Map<string, Float32Array | undefined>();
  for (const name of contents.tensors.keys()) {
    const values = floatsOf(contents.tensors, name);
    if (values && firstNonFinite(values) >= 0) throw damaged(`tensor ${JSON.stringify(name)} is not finite`);
    floats.set(name, values);
  }
  const parts = {
    features: readSection<FeatureSpec>(contents, 'features', SECTIONS.features),
    targets: readSection<TargetSpec>(contents, 'targets', SECTIONS.targets),
    recipe: normalised(readSection<Recipe>(contents, 'recipe', SECTIONS.recipe)),
    run: readSection<Run>(contents, 'run', SECTIONS.run),
    output: readGraph(contents, floats),
  };
  const weights = [...weightsOf(parts.output).values()].reduce(
    (count, { values }) => count + values.length,
    0,
  );
  const problem = brokenRule({ ...parts, weights }, MODEL_RULES);
  if (problem) throw invalid(`it${problem}`);
  return parts;
}

export function readSection<Section>({ metadata }: Safetensors, name: string, check: Check): Section {
  let section: unknown;
  try {
    section = JSON.parse(metadata[name]);
  } catch (cause) {
    throw damaged(`its section "${name}" is missing or is not JSON`, { cause });
  }
  migrate(metadata.version, name, section);
  const problem = check(section);
  if (problem) throw invalid(name + problem);
  return section as Section;
}

function readGraph(contents: Safetensors, floats: ReadonlyMap<string, Float32Array | undefined>): Tensor {
  const nodes = readSection<StoredNode[]>(contents, 'graph', SECTIONS.graph);
  for (const { op, name = '', rows, columns } of nodes) {
    if (op === 'variable' && String(contents.tensors.get(name)?.shape) !== `${rows},${columns}`)
      throw invalid(`its graph needs a tensor ${JSON.stringify(name)} of ${rows} x ${columns}`);
  }
  const output = parseGraph(nodes, (name) => floats.get(name));
  const excess = excessiveCost(output);
  if (excess) throw invalid(`its graph ${excess}`);
  return output;
}

/** For a file that is whole, by its checksum, so that another copy of it would be no better. */
function invalid(reason: string): ModelFileError {
  return new ModelFileError(`The file is not a valid model: ${reason}. Use the file as training saved it.`);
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
  } = readSafetensors(bytes, checkFormat, MODEL_DTYPES);
  if (checksum !== checksumOf({ metadata, tensors })) throw damaged('its checksum does not match');
  return { metadata, tensors };
}

function checkFormat({ format, version }: Safetensors['metadata']): void {
  if (format !== FORMAT) {
    throw new ModelFileError(
      'This safetensors file was not saved by steepest, so it describes no model. Give a file that training saved.',
    );
  }
  if (!/^[1-9]\d*$/.test(version)) throw damaged('it has no format version');
  if (Number(version) > VERSION) {
    throw new ModelFileError(
      `The file is of format version ${version}, and this release reads up to ${VERSION}. Update steepest.`,
    );
  }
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
