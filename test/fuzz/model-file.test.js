// Seeded mutations of model files and checkpoints. STEEPEST_FUZZ_ROUNDS sets how many of each kind are tried.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, ModelFileError, SteepestError, strongestFeatures, train } from 'steepest';
import { exportJs, exportOnnx } from 'steepest/export';
import { Random } from '../../dist/core/random.js';
import { edited, storedFile } from '../support/model-files.js';
import { numbersIn } from '../support/zoo.js';

const ROUNDS = Number(process.env.STEEPEST_FUZZ_ROUNDS ?? 400);
const { models, checkpoints } = JSON.parse(storedFile('expected.json'));
const withBytes = (cases) =>
  Object.entries(cases).map(([name, rest]) => ({ ...rest, name, bytes: storedFile(`${name}.safetensors`) }));
const [MODELS, CHECKPOINTS] = [withBytes(models), withBytes(checkpoints)];

const NUMBERS = [0, 1, -1, 2, 3, 0.5, -0.5, 64, 1e5, 2 ** 31, 2 ** 53, 1e308, -1e308, 5e-324];
const WORDS =
  `x custom __proto__ constructor NaN Infinity regress multilabel classify cell columns vector number date
  text category boolean input variable constant columnIndex broadcast matmul matmulTransposed transpose take rowSum
  rowMax columnSum select log div exp random clock lbfgs sgd mse aborted 0.weight 0.bias`.split(/\s+/);
const VALUES = [
  ...NUMBERS,
  '',
  'x',
  null,
  true,
  false,
  [],
  {},
  [[]],
  [null],
  { length: 1e9 },
  { toString: 0 },
];

const pick = (random, items) => items[random.below(items.length)];

/** Changes one value, found by a walk down from `parent`, mostly to another of its own type. */
function mutateJson(random, parent) {
  const key = pick(random, Object.keys(parent));
  const value = parent[key];
  const hasParts = typeof value === 'object' && value !== null && Object.keys(value).length > 0;
  if (hasParts && random.below(8) > 0) return mutateJson(random, value);
  const alike = {
    number: () => pick(random, [pick(random, NUMBERS), value + 1, value - 1, -value, 2 * value]),
    string: () => pick(random, WORDS),
    boolean: () => !value,
    object: () =>
      Array.isArray(value) ? pick(random, [value.slice(1), [...value, value[0]], value.toReversed()]) : {},
  };
  const choice = random.below(8);
  if (choice === 0 && Array.isArray(parent)) parent.splice(Number(key), 1);
  else if (choice === 0) delete parent[key];
  else if (choice === 1) parent[key] = structuredClone(pick(random, VALUES));
  else if (choice === 2) parent[key] = structuredClone(pick(random, Object.values(parent)));
  else parent[key] = structuredClone(alike[typeof value]?.() ?? null);
}

function mutateTensor(random, tensors) {
  const [name, { shape, values }] = pick(random, [...tensors]);
  const changed = pick(random, [
    undefined,
    { shape: shape.toReversed(), values },
    { shape: [values.length - 1], values: values.subarray(1) },
    { shape, values: values.with(random.below(values.length), pick(random, [Number.NaN, 3e38, -1, 1e9])) },
  ]);
  if (changed) tensors.set(name, changed);
  else tensors.delete(name);
}

function mutateContents(random, bytes) {
  return edited(bytes, (sections, tensors) => {
    if (random.below(10) === 0) return mutateTensor(random, tensors);
    for (let left = pick(random, [1, 1, 1, 2, 4]); left > 0; left--) mutateJson(random, sections);
  });
}

function mutateBytes(random, bytes) {
  const at = random.below(random.below(4) === 0 ? 16 : bytes.length);
  const [before, after] = [bytes.subarray(0, at), bytes.subarray(at + random.below(4))];
  const changed = bytes.with(
    at,
    random.below(2) ? random.below(256) : pick(random, Buffer.from('09-"[]{},:')),
  );
  const noise = Uint8Array.from({ length: random.below(4) }, () => random.below(256));
  return pick(random, [changed, changed, before, Buffer.concat([before, noise, after])]);
}

/** A file that loads may still refuse these rows or an export, but only with an error of ours. */
async function ownErrorsOnly(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof SteepestError)) throw error;
  }
}

async function use(model, { rows }) {
  assert.equal((await load(model.toBytes())).parameters, model.parameters);
  assert.ok(model.columns.length > 0 && model.schema.inputs.length > 0);
  await ownErrorsOnly(() => {
    for (const answer of model.predict(rows)) {
      const numbers = numbersIn(answer, model.classes);
      assert.deepEqual([numbers.length, numbers.some(Number.isNaN)], [model.outputs, false]);
      assert.notEqual(answer.prediction, undefined);
    }
  });
  for (const consumer of [strongestFeatures, exportJs, exportOnnx])
    await ownErrorsOnly(() => consumer(model));
}

/** Goes on for an epoch, however many the recipe now asks for. */
function resume(bytes, { data }) {
  const stop = new AbortController();
  return ownErrorsOnly(() =>
    train(data, { resume: bytes, signal: stop.signal, onEpoch: () => stop.abort() }),
  );
}

/** Gives the number of mutated files that loaded. Each round has its own seed, so that a failure can be replayed. */
async function fuzz(label, cases, mutate, more) {
  let loaded = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const random = new Random(round, label);
    const sample = pick(random, cases);
    const bytes = mutate(random, sample.bytes);
    try {
      const model = await load(bytes).catch((error) => assert.ok(error instanceof ModelFileError, error));
      if (!model) continue;
      loaded++;
      await use(model, sample);
      await more?.(bytes, sample, model);
    } catch (error) {
      assert.fail(`${sample.name}, round ${round}: ${error.stack}`);
    }
  }
  return loaded;
}

test('changed bytes are refused, or change nothing', async () => {
  const loaded = await fuzz('bytes', [...MODELS, ...CHECKPOINTS], mutateBytes, async (_, { bytes }, model) =>
    assert.deepEqual(model.toBytes(), (await load(bytes)).toBytes()),
  );
  assert.ok(loaded < ROUNDS / 4);
});

for (const [label, cases, more] of [
  ['model', MODELS],
  ['checkpoint', CHECKPOINTS, resume],
]) {
  test(`a changed ${label} with a valid checksum is refused, or works`, async (t) => {
    const loaded = await fuzz(label, cases, mutateContents, more);
    t.diagnostic(`${loaded} of ${ROUNDS} loaded`);
    assert.ok(loaded > ROUNDS / 20 && loaded < ROUNDS, 'both outcomes are tried');
  });
}
