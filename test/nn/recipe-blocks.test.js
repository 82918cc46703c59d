import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  average,
  batches,
  chooseBackend,
  constantInit,
  dense,
  forEachMember,
  gelu,
  grad,
  meanSquaredError,
  Parameters,
  randomWarp,
  selu,
  sequential,
  sgd,
  Trainer,
  tensor,
  withRates,
  withWeightAverage,
} from 'steepest';
import { Random } from '../../dist/core/random.js';
import { input } from '../../dist/graph/leaves.js';
import { assertNear } from '../support/programs.js';

const recorded = JSON.parse(readFileSync(new URL('../fixtures/recipes.json', import.meta.url)));

/** One weight from 0, which each step of `sgd` at a learning rate of 0.25 takes half way to 1. */
async function halvings(optimizer, steps, network = dense(1, { weight: constantInit(0), bias: false })) {
  const trainer = new Trainer({
    network,
    loss: forEachMember(meanSquaredError),
    optimizer,
    data: { x: [[1]], y: [1] },
  });
  for (let epoch = 1; epoch <= steps; epoch++)
    for (const batch of batches(trainer.data, { batchSize: 1, epoch })) trainer.step(batch);
  await trainer.takeMetrics();
  return Object.fromEntries([...trainer.state().tensors].map(([name, values]) => [name, values[0]]));
}

for (const [name, activation] of Object.entries({ gelu, selu })) {
  test(`${name} has PyTorch's values and slopes`, () => {
    const x = tensor(recorded.points);
    assertNear(activation(x).toArray()[0], recorded[name].values, 1e-10);
    assertNear(grad((z) => activation(z).sum())(x).toArray()[0], recorded[name].slopes, 1e-8);
  });
}

test('withRates gives each parameter its own learning rate, and 0 freezes one', async () => {
  const network = dense(1, { weight: constantInit(0) });
  const optimizer = withRates(sgd({ learningRate: 0.125 }), (name) => (name === 'bias' ? 0 : 2));
  assert.deepEqual(await halvings(optimizer, 2, network), { weight: 0.75, bias: 0 });
  await assert.rejects(
    halvings(
      withRates(sgd(), () => -1),
      1,
    ),
    /rate factor of weight/,
  );
});

test('withWeightAverage at a half is the plain mean of all the weights so far', async () => {
  const state = await halvings(withWeightAverage(sgd({ learningRate: 0.25 }), 0.5), 3);
  assertNear([state.weight, state['weight:average']], [0.875, (0.5 + 0.75 + 0.875) / 3], 1e-6);
});

test('the members of an ensemble start apart, give their mean, and each learn from their own loss', async () => {
  const parameters = new Parameters(1);
  const one = sequential(dense(1, { bias: false }));
  const output = average(one, one)(tensor([[1]]), parameters.scope(false));
  const [first, second] = parameters.all.map(({ node }) => node.values[0]);
  assert.deepEqual(
    parameters.all.map(({ node }) => node.name),
    ['member0.0.weight', 'member1.0.weight'],
  );
  assert.notEqual(first, second);
  assertNear([output.toNumber()], [(first + second) / 2], 1e-9);

  // Their mean is right from the start, so a loss on the mean would move neither.
  const from = (start) => dense(1, { weight: constantInit(start), bias: false });
  const learned = await halvings(sgd({ learningRate: 0.5 }), 1, average(from(0), from(2)));
  assert.deepEqual(learned, { 'member0.weight': 0.5, 'member1.weight': 1.5 });
});

const SHAPE = { height: 9, width: 13, channels: 3 };
const SIZE = 9 * 13 * 3;
const NO_WARP = { shift: 0, scale: 0, rotation: 0, shear: 0, elastic: 0 };

function warped(options, image, { backend = 'wasm', rows = 5, step = 0, training = true } = {}) {
  const output = randomWarp({ ...SHAPE, ...options })(input('x', SIZE), new Parameters().scope(training));
  const x = {
    rows,
    columns: SIZE,
    values: Float32Array.from({ length: rows * SIZE }, (_, at) => image[at % SIZE]),
  };
  const executable = chooseBackend(backend).compile({ outputs: [output], updates: new Map() });
  executable.run({ data: { x }, start: 0, rows }, { seed: 3, step, learningRate: 0 });
  const values = new Float32Array(rows * SIZE);
  executable.read(output, values);
  return Array.from({ length: rows }, (_, row) => [...values.subarray(row * SIZE, (row + 1) * SIZE)]);
}

/** Each pixel holds its own column, its own line, and 7, so a warped one tells where it came from. */
const RAMPS = Array.from(
  { length: SIZE },
  (_, at) => [Math.floor(at / 3) % 13, Math.floor(at / 39), 7][at % 3],
);

test('a shift moves a whole image by one amount within its limit, keeps channels apart, and repeats the edges', () => {
  const centre = (4 * 13 + 6) * 3;
  const moves = warped({ ...NO_WARP, shift: 0.2 }, RAMPS, { rows: 60 }).map((image) => {
    const move = [image[centre] - 6, image[centre + 1] - 4, 0];
    assertNear(
      image,
      RAMPS.map((value, at) => Math.min([12, 8, 7][at % 3], Math.max(0, value + move[at % 3]))),
      1e-4,
    );
    return move;
  });
  for (const [axis, limit] of [0.2 * 13, 0.2 * 9].entries()) {
    const along = moves.map((move) => move[axis] / limit);
    assert.ok(
      Math.max(...along) <= 1 &&
        Math.max(...along) > 0.7 &&
        Math.min(...along) >= -1 &&
        Math.min(...along) < -0.7,
    );
  }
});

test('a rotation keeps the centre, and moves other points at right angles to it', () => {
  for (const image of warped({ ...NO_WARP, rotation: 0.2 }, RAMPS)) {
    const sourceOf = (column, line) => image.slice((line * 13 + column) * 3, (line * 13 + column) * 3 + 2);
    assertNear(sourceOf(6, 4), [6, 4], 1e-5);
    const angle = (sourceOf(9, 4)[1] - 4) / 3;
    assert.notEqual(angle, 0);
    assertNear([...sourceOf(9, 4), ...sourceOf(6, 6)], [9, 4 + 3 * angle, 6 - 2 * angle, 6], 1e-4);
  }
});

test('warps differ by row and by step, agree between backends, and are off in prediction and at strength 0', () => {
  const random = new Random(0);
  const image = Array.from({ length: SIZE }, () => random.uniform());
  const rows = warped({}, image);
  assertNear(rows.flat(), warped({}, image, { backend: 'reference' }).flat(), 1e-4);
  assert.notDeepEqual(rows[0], rows[1]);
  assert.notDeepEqual(rows[0], warped({}, image, { step: 1 })[0]);
  assert.deepEqual(warped({}, image, { training: false })[0], image);
  assert.deepEqual(warped({ strength: 0 }, image)[0], image);
  assert.throws(() => warped({ width: 12 }, image), /324 values a row, but was given 351/);
});
