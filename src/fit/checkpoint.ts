// A checkpoint is the model file of the best model so far, with the state that training needs to go on.

import { ModelFileError } from '../core/errors.js';
import { isSparse, type Matrix } from '../core/matrix.js';
import { crcOf, fromContents, readSection, seal, toContents, unseal } from '../model/file/model-file.js';
import { number, objectOf, optional, text, whole } from '../model/file/schema.js';
import type { ModelParts } from '../model/parts.js';
import type { TrainerState } from '../training/trainer.js';
import type { Problem } from './problem.js';

const STATE_PREFIX = 'checkpoint/';

/** The order of rows and all noise follow from the seed and the step, so there is no random state to store. */
export interface Checkpoint {
  readonly model: ModelParts;
  readonly state: TrainerState;
  /** The validation loss to beat. */
  readonly bestLoss?: number;
  /** From `fingerprint`. */
  readonly data: string;
}

type Section = Pick<Checkpoint, 'bestLoss' | 'data'> & { readonly steps: number };

const SECTION = objectOf<Section>({ steps: whole, bestLoss: optional(number), data: text });

export function writeCheckpoint({ model, state, bestLoss, data }: Checkpoint): Uint8Array {
  const { metadata, tensors } = toContents(model);
  const section: Section = { steps: state.steps, bestLoss, data };
  const stateTensors = [...state.tensors].map(
    ([name, values]) => [STATE_PREFIX + name, { shape: [values.length], values }] as const,
  );
  return seal({
    metadata: { ...metadata, checkpoint: JSON.stringify(section) },
    tensors: new Map([...tensors, ...stateTensors]),
  });
}

export function readCheckpoint(bytes: Uint8Array): Checkpoint {
  const contents = unseal(bytes);
  if (!contents.metadata.checkpoint) {
    throw new ModelFileError(
      'This is a finished model, not a checkpoint. To fine-tune it, use `from` in place of `resume`.',
    );
  }
  const { steps, bestLoss, data } = readSection<Section>(contents, 'checkpoint', SECTION);
  const stored = [...contents.tensors].filter(([name]) => name.startsWith(STATE_PREFIX));
  const tensors = new Map(
    stored.map(([name, { values }]) => [name.slice(STATE_PREFIX.length), new Float32Array(values)]),
  );
  return { model: fromContents(contents), state: { steps, tensors }, bestLoss, data };
}

/** Changes with any encoded value, target or weight, with the rows' order, and with the split. */
export function fingerprint({ data: { x, y, weights }, split }: Problem): string {
  const arraysOf = (matrix: Matrix): ArrayBufferView[] =>
    isSparse(matrix) ? [matrix.offsets, matrix.indices, matrix.values] : [matrix.values];
  const matrices = weights ? [x, y, weights] : [x, y];
  return `${x.rows}x${x.columns}:${crcOf([...matrices.flatMap(arraysOf), split.training, split.validation])}`;
}
