import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, train } from 'steepest';
import { Random } from '../../dist/core/random.js';
import { fitCalibration, fitRegression } from '../../dist/selection/calibration.js';
import { foldRows } from '../../dist/selection/split.js';
import { QUICK, recordsFor } from '../support/problems.js';

/** Training rows and 3,000 test rows of normal numbers, labelled by `rule`. */
function problem(rows, columns, rule) {
  const random = new Random(rows, 'problem');
  return [rows, 3000].map((length) => {
    const x = Array.from({ length }, () => Array.from({ length: columns }, () => random.normal()));
    return { x, y: x.map((row) => rule(row, random)) };
  });
}

const HARD_CASES = {
  'a few hundred rows of a linear rule': problem(
    250,
    12,
    ([a, b], random) => a - b + 0.7 * random.normal() > 0,
  ),
  'a few hundred rows of a straight line': problem(
    250,
    12,
    ([a, b], random) => a - b + 0.1 * random.normal(),
  ),
  'pure noise': problem(250, 12, (_, random) => random.uniform() < 0.7),
  'pure noise, on many rows': problem(6000, 12, (_, random) => random.normal()),
  'classes of 99 to 1': problem(1500, 12, ([a], random) => a + 0.5 * random.normal() > 2.6),
};

for (const [name, [rows, unseen]] of Object.entries(HARD_CASES)) {
  test(`on ${name}, auto is no worse than the linear model or the baseline`, async () => {
    const { test: auto, notes } = await train(rows, { test: unseen });
    const { test: linear } = await train(rows, { test: unseen, optimizer: 'lbfgs' });
    assert.ok(
      auto.loss < 1.08 * Math.min(linear.loss, auto.baseline.loss),
      `${auto.loss} beside ${linear.loss}`,
    );
    assert.equal(/no better than guessing/.test(notes.join()), name.includes('noise'));
  });
}

test('a rehearsal finds the network that a curved rule needs, trains it on all rows, and is not run again on resuming', async () => {
  const [rows, unseen] = problem(300, 4, ([a, b]) => a * b > 0);
  const [saved, heard] = [[], []];
  let plan;
  const callbacks = {
    checkpoint: (bytes) => saved.length < 2 && saved.push(bytes),
    onTrial: (trial) => heard.push(trial),
  };
  const model = await train(rows, { ...callbacks, test: unseen, onStart: (given) => (plan = given) });
  assert.ok(model.test.accuracy > 0.92 && model.test.calibrationError < 0.04);
  assert.deepEqual([plan.trainingRows, plan.recipe.networks, heard], [300, 5, model.trials]);
  const resumed = await train(rows, { resume: saved[1], onTrial: assert.fail });
  assert.deepEqual([resumed.predict(unseen.x), resumed.trials], [model.predict(unseen.x), model.trials]);

  const further = await train(unseen, { from: await load(model.toBytes()), epochs: 3, test: rows });
  assert.deepEqual(Object.keys(further.weights), Object.keys(model.weights));
  assert.ok(further.test.accuracy > 0.95);
});

test('a rehearsal that the options leave no choice has one trial', async () => {
  const [rows] = HARD_CASES['pure noise'];
  const { trials, recipe } = await train(rows, { hidden: [5], epochs: 3 });
  assert.deepEqual([trials.length, recipe.hidden, recipe.networks, recipe.epochs], [1, [5], 1, 3]);
});

test('a straight line gets the linear model', async () => {
  const { recipe } = await train(HARD_CASES['a few hundred rows of a straight line'][0]);
  assert.deepEqual([recipe.hidden, recipe.optimizer], [[], 'lbfgs']);
});

test('a long table with no rows held out is rehearsed, and not left to overfit', async () => {
  const [rows, unseen] = HARD_CASES['pure noise, on many rows'];
  const { test: found, recipe } = await train(rows, { hidden: [32], validation: 0, test: unseen });
  assert.deepEqual([recipe.rehearse, recipe.validation], [true, 0]);
  assert.ok(found.loss < 1.01 * found.baseline.loss);
});

test('without test rows, a rehearsed model of noise is still said to be guessing', async () => {
  const { notes } = await train(HARD_CASES['pure noise'][0], { epochs: 60 });
  assert.match(notes.join(), /no better than guessing/);
});

test('averaged networks with averaged weights and binned numbers resume to the same model', async () => {
  const rows = recordsFor('kind', 400);
  const saved = [];
  const recipe = {
    hidden: [8],
    networks: 3,
    weightAverage: 0.2,
    numbers: 'both',
    validation: 0.2,
    epochs: 6,
  };
  const whole = await train(rows, { target: 'kind', ...recipe, checkpoint: (bytes) => saved.push(bytes) });
  const resumed = await load((await train(rows, { resume: saved[2] })).toBytes());
  assert.deepEqual([resumed.weights, resumed.calibration], [whole.weights, whole.calibration]);
  assert.deepEqual(resumed.predict(rows), whole.predict(rows));
  assert.equal(whole.parameters, 3 * ((whole.inputs + 1) * 8 + 9 * 3));
  const latest = await train(rows, { target: 'kind', ...recipe, weightAverage: 0 });
  assert.deepEqual(
    latest.history.map(({ loss }) => loss).map(Math.fround),
    whole.history.map(({ loss }) => loss).map(Math.fround),
  );
  assert.notDeepEqual(latest.weights, whole.weights);
});

test('calibration recovers the scale that logits are off by', () => {
  const random = new Random(1);
  const [rows, columns] = [6000, 4];
  const truth = Float32Array.from({ length: rows * columns }, () => 2 * random.normal());
  const rowOf = (values, row) => [...values.subarray(row * columns, (row + 1) * columns)];
  // The largest of logits plus Gumbel noise is a draw from their softmax.
  const noisy = truth.map((logit) => logit - Math.log(-Math.log(random.uniform())));
  const labels = {
    classify: Array.from({ length: rows }, (_, row) =>
      rowOf(noisy, row).indexOf(Math.max(...rowOf(noisy, row))),
    ),
    multilabel: truth.map((logit) => Number(random.uniform() < 1 / (1 + Math.exp(-logit)))),
    regress: truth.map((value) => value + random.normal()),
  };
  for (const [task, y] of Object.entries(labels)) {
    for (const factor of [0.4, 1, 6]) {
      const logits = { rows, columns, values: truth.map((logit) => logit * factor) };
      const { scale } =
        task === 'regress'
          ? fitRegression({ logits, y }, Array(columns).fill({}), false)
          : fitCalibration(task, { logits, y }, Array(columns).fill(task === 'classify' ? 0.25 : 0.5));
      assert.ok(Math.abs(scale * factor - 1) < 0.05, `${task} at ${factor} gave ${scale}`);
    }
  }
});

test('calibration undoes label smoothing, also for a rare class, and leaves class weights in force', async () => {
  const [rows, unseen] = problem(4000, 2, ([a, b], random) =>
    a + 0.3 * random.normal() > 2 ? 'rare' : b + 0.3 * random.normal() > 0 ? 'up' : 'down',
  );
  const options = { hidden: [16], epochs: 10, labelSmoothing: 0.2, validation: 0.25, test: unseen };
  const rareShare = (model) =>
    model.predict(unseen.x).reduce((sum, { probabilities }) => sum + probabilities.rare, 0) / 3000;
  const [raw, calibrated] = [await train(rows, { ...options, calibrate: false }), await train(rows, options)];
  assert.ok(raw.test.calibrationError > 0.05 && calibrated.test.calibrationError < 0.025);
  const share = unseen.y.filter((label) => label === 'rare').length / 3000;
  assert.ok(rareShare(raw) > 2 * share && Math.abs(rareShare(calibrated) - share) < 0.01);
  assert.ok(rareShare(await train(rows, { ...options, classWeights: 'balanced' })) > 2 * share);
  await assert.rejects(
    train(rows, { preset: 'plain', calibrate: true, validation: 0 }),
    /needs held-out rows/,
  );
});

test('folds hold each row out once, with even shares of each class', () => {
  const strata = Array.from({ length: 41 }, (_, row) => (row < 30 ? 0 : row < 40 ? 1 : 2));
  const rows = Uint32Array.from(strata.keys());
  const folds = foldRows(rows, 5, 0, strata);
  assert.deepEqual(Uint32Array.from(folds.flatMap(({ validation }) => [...validation])).sort(), rows);
  for (const { training, validation } of folds) {
    assert.deepEqual(Uint32Array.from([...training, ...validation]).sort(), rows);
    assert.deepEqual(
      [0, 1].map((stratum) => validation.filter((row) => strata[row] === stratum).length),
      [6, 2],
    );
  }
  assert.ok(foldRows(rows, 5, 0, strata, true).every(({ training }) => training.includes(40)));
});

test('cross-validation scores what train would make of the other folds, and leaves the model as it is', async () => {
  const rows = recordsFor('price', 90);
  const options = { target: 'price', ...QUICK, epochs: 3 };
  const model = await train(rows, { ...options, folds: 3 });
  const expected = [];
  for (const { training, validation } of foldRows(Uint32Array.from(rows.keys()), 3, 0)) {
    const [seen, unseen] = [training, validation].map((part) => Array.from(part, (row) => rows[row]));
    expected.push((await train(seen, { ...options, test: unseen })).test.rmse);
  }
  const { folds, mean, deviation } = (await load(model.toBytes())).crossValidation;
  const centre = (expected[0] + expected[1] + expected[2]) / 3;
  const spread = Math.hypot(...expected.map((rmse) => rmse - centre)) / Math.sqrt(2);
  const found = [...folds.map(({ rmse }) => rmse), mean.rmse, deviation.rmse];
  for (const [at, value] of [...expected, centre, spread].entries())
    assert.ok(Math.abs(found[at] / value - 1) < 1e-6);
  assert.deepEqual(model.weights, (await train(rows, options)).weights);
  await assert.rejects(train(rows, { ...options, folds: 91 }), /only 90 rows/);
  await assert.rejects(train(rows, { ...options, folds: 1 }), /2 or more/);
});

test('warps teach shapes at places where training never had them, and only images can be warped', async () => {
  const bars = (places) => {
    const images = places.flatMap((place) =>
      [0, 1].map((upright) =>
        Array.from({ length: 144 }, (_, at) => {
          const [along, across] = upright ? [Math.floor(at / 12), at % 12] : [at % 12, Math.floor(at / 12)];
          return across === place && along > 2 && along < 9 ? 255 : 0;
        }),
      ),
    );
    const values = { rows: images.length, columns: 144, values: Uint8Array.from(images.flat()) };
    const x = { kind: 'vectors', name: 'x', values, image: { height: 12, width: 12, channels: 1 } };
    return {
      rows: images.length,
      columns: [x, { kind: 'numbers', name: 'y', values: Float64Array.from(images, (_, at) => at % 2) }],
    };
  };
  const options = { hidden: [32], epochs: 150, rehearse: false, test: bars([4, 7]) };
  const [still, moved] = await Promise.all(
    [0, 2].map((augment) => train(bars(Array(16).fill([5, 6]).flat()), { ...options, augment })),
  );
  assert.ok(moved.test.loss < 0.1 && still.test.loss > 0.3, `${moved.test.loss} beside ${still.test.loss}`);
  await assert.rejects(train(HARD_CASES['pure noise'][0], { augment: 1 }), /not images/);
});

test('a matrix whose columns have unlike units is standardised column by column', async () => {
  const [rows, unseen] = problem(400, 70, ([a]) => a > 0);
  const inUnits = ({ x, y }) => ({
    x: x.map((row) => row.map((value, at) => value * 10 ** ((at % 7) - 3))),
    y,
  });
  const model = await train(inUnits(rows), { hidden: [], test: inUnits(unseen) });
  assert.ok(model.test.accuracy > 0.85);
  assert.equal((await train(rows, { hidden: [], epochs: 1 })).recipe.vectors, 'shared');
});
