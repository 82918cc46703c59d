// Whatever way the rows depend on each other, the score that is reported holds for new ones.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { load, train } from 'steepest';
import { dayAfter, drawRows, LINEAR, planOf } from '../support/draws.js';

const QUICK = { hidden: [8], epochs: 4 };

function noisy(random) {
  const x = Array.from({ length: 10 }, () => random.normal());
  return { ...x, y: x[0] + x[1] + 2 * random.normal() > 0 ? 'yes' : 'no' };
}

function assertWithinAFifth(reported, fresh) {
  assert.ok(Math.abs(reported / fresh - 1) < 0.2, `${reported} was reported, and fresh rows give ${fresh}`);
}

test('rows that are each there three times report what fresh rows give, and are not learned by heart', async () => {
  const rows = drawRows(150, 1, noisy);
  const model = await train([...rows, ...rows, ...rows], { target: 'y', test: drawRows(2000, 2, noisy) });
  assert.deepEqual(model.validation.split, { kind: 'random', copies: 300 });
  assertWithinAFifth(model.validation.score.loss, model.test.loss);
  const linear = await train(rows, { target: 'y', hidden: [], test: drawRows(2000, 2, noisy) });
  assert.ok(model.test.loss < 1.05 * linear.test.loss, `${model.test.loss} beside ${linear.test.loss}`);
});

test('copies stay on one side of a hold-out, also under new keys, and as a matrix or texts', async () => {
  const forms = {
    records: (rows) => [rows.map((row, id) => ({ id, ...row })), { target: 'y' }],
    matrix: (rows) => [{ x: rows.map(({ y: _, ...x }) => Object.values(x)), y: rows.map(({ y }) => y) }, {}],
    texts: (rows) => [
      rows.map((row) => ({ text: `a note on ${Math.round(1e4 * row[0])} things`, y: row.y })),
      { target: 'y', redact: false },
    ],
  };
  const originals = drawRows(60, 3, noisy);
  const picks = fc
    .array(fc.nat(59), { minLength: 30, maxLength: 100 })
    .map((more) => [...originals.keys(), ...more]);
  const property = fc.asyncProperty(
    picks,
    fc.constantFrom(...Object.values(forms)),
    async (numbers, form) => {
      const [data, options] = form(numbers.map((number) => originals[number]));
      const { heldOut } = await planOf(data, { ...options, ...QUICK, validation: 0.3 });
      const held = new Set(Array.from(heldOut, (row) => numbers[row]));
      assert.equal(numbers.filter((number) => held.has(number)).length, heldOut.length);
      assert.ok(held.size >= 15 && held.size <= 21);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 20 });
});

test('cross-validation keeps copies together too', async () => {
  const rows = drawRows(100, 4, noisy);
  const options = { target: 'y', folds: 3, preset: 'plain', hidden: [64], epochs: 60, lr: 0.02 };
  const { crossValidation, history } = await train([...rows, ...rows, ...rows], options);
  assert.ok(history.at(-1).accuracy === 1 && crossValidation.mean.accuracy < 0.8);
});

test('where repeats are natural, every value is trained on', async () => {
  const tables = {
    'two categories': (random) => {
      const [a, b] = [random.below(3), random.below(4)];
      return { a: `a${a}`, b: `b${b}`, y: (a + b) % 2 ? 'odd' : 'even' };
    },
    'one follows from the other': (random) => {
      const city = random.below(30);
      return { city: `c${city}`, land: `l${city % 6}`, y: city % 7 < 3 ? 'odd' : 'even' };
    },
  };
  for (const [name, make] of Object.entries(tables)) {
    const model = await train(drawRows(400, 5, make), { target: 'y', test: drawRows(100, 6, make) });
    assert.deepEqual(
      [model.validation.split.copies, model.validation.score.accuracy, model.test.accuracy],
      [0, 1, 1],
      name,
    );
    assert.doesNotMatch(model.notes.join(), /repeat training rows/);
  }
});

test('test rows that repeat training rows are counted', async () => {
  const rows = drawRows(100, 7, noisy);
  const { notes } = await train(rows, {
    target: 'y',
    ...LINEAR,
    test: [...rows.slice(0, 7), ...drawRows(43, 8, noisy)],
  });
  assert.match(notes.join('\n'), /Test rows: 7 of 50 rows repeat training rows/);
});

/** Each patient's traits tell who it is, and so their own level, but nothing of another patient's. */
function visits(patients, seed) {
  return drawRows(patients, seed, (random, at) => {
    const [traits, level] = [Array.from({ length: 6 }, () => random.normal()), 2 * random.normal()];
    return Array.from({ length: 6 }, () => {
      const dose = random.normal();
      return { patient: `p${seed}-${at}`, ...traits, dose, y: level + dose + 0.1 * random.normal() };
    });
  }).flat();
}

test('a split by group reports what new groups give, and its column is no feature', async () => {
  const model = await train(visits(100, 1), { target: 'y', split: { group: 'patient' } });
  const fresh = visits(500, 2).map(({ patient: _, ...row }) => row);
  assertWithinAFifth(model.validation.score.rmse, model.evaluate(fresh).rmse);
  assert.equal(model.columns.find(({ name }) => name === 'patient').kind, 'left out');
  assert.deepEqual((await load(model.toBytes())).validation, model.validation);
});

test('no group is in two folds, and too few groups are an error', async () => {
  const [rows, sizes] = [visits(10, 3), []];
  const options = { target: 'y', ...LINEAR, split: { group: 'patient' } };
  await train(rows, { ...options, folds: 4, onFold: (fold) => sizes.push(fold.rows) });
  assert.deepEqual(sizes, [18, 18, 12, 12]);
  await assert.rejects(train(rows, { ...options, folds: 11 }), /only 10 groups/);
  await assert.rejects(train(rows.slice(0, 6), options), /every row is in one group/);
  await assert.rejects(train(rows, { ...options, split: { group: 'patent' } }), /no column "patent"/);
  await assert.rejects(train(rows, { ...options, split: 'group' }), /must be "random", \{ time/);
});

const series = (level) =>
  drawRows(700, 9, (random, at) => {
    const x = random.normal();
    return { day: dayAfter(at), x, y: 100 + level(at) + 3 * x + random.normal() };
  });

test('rows in the order of a date are validated on their latest part, whichever way they run', async () => {
  const rows = series(() => 0);
  for (const ordered of [rows, rows.toReversed()]) {
    const plan = await planOf(ordered, { target: 'y', ...QUICK, validation: 0.1 });
    assert.deepEqual(
      [plan.split, plan.validationRows, plan.heldOut.length],
      [{ kind: 'time', column: 'day' }, 70, 0],
    );
  }
  const shuffled = rows.toSorted((a, b) => a.x - b.x);
  const kindOf = async (data, split) => (await planOf(data, { target: 'y', ...LINEAR, split })).split.kind;
  assert.deepEqual(
    [await kindOf(shuffled), await kindOf(shuffled, { time: 'day' }), await kindOf(rows, 'random')],
    ['random', 'time', 'random'],
  );
});

test('the score is of the latest rows unseen, and the model then learns from them too', async () => {
  const rows = series((at) => (at < 630 ? 0 : 30)).map((row, at) => ({
    ...row,
    shop: at < 630 ? 'old' : 'new',
  }));
  const options = { target: 'y', hidden: [16], epochs: 30, validation: 0.1, keepBest: false };
  const saved = [];
  const model = await train(rows, { ...options, checkpoint: (bytes) => saved.push(bytes) });
  assert.ok(model.validation.score.rmse > 15 && model.evaluate(rows.slice(630)).rmse < 8);
  assert.deepEqual((await train(rows, { resume: saved[10] })).weights, model.weights);
});

test('folds by time validate on rows after those that they learn from', async () => {
  const { crossValidation } = await train(
    series((at) => (at < 560 ? 0 : 30)),
    { target: 'y', ...LINEAR, folds: 4 },
  );
  assert.deepEqual(
    crossValidation.folds.map(({ rmse }) => rmse > 20),
    [false, false, false, true],
  );
});

test('a trend goes on past the training rows, and a level that wanders does not', async () => {
  const trend = series((at) => at / 10);
  const straight = await train(trend.slice(0, 500), { target: 'y', test: trend.slice(500) });
  assert.ok(straight.recipe.trend === 'extrapolate' && straight.test.r2 > 0.9);
  const wander = series((at) => 2 * Math.sin(at / 9) + 2 * Math.sin(at / 14));
  const level = await train(wander.slice(0, 200), { target: 'y', test: wander.slice(200, 400) });
  assert.ok(level.test.r2 > 0);
  const [soon, late] = [1400, 7000].map((days) => level.predict({ day: dayAfter(days), x: 0 }).prediction);
  assert.ok(Math.abs(soon - late) < 1e-3);
});

test("the user's own validation rows choose the model, and none of the training rows is held out", async () => {
  const [rows, validationData] = [drawRows(300, 10, noisy), drawRows(80, 11, noisy)];
  for (const recipe of [{}, { preset: 'plain', classWeights: { yes: 1 } }, { hidden: [4], patience: 2 }]) {
    const saved = [];
    const plans = [];
    const options = { target: 'y', validationData, onStart: (given) => plans.push(given) };
    const model = await train(rows, { ...options, ...recipe, checkpoint: (bytes) => saved.push(bytes) });
    assert.deepEqual(
      [plans[0].trainingRows, model.validation.rows, model.validation.split],
      [300, 80, { kind: 'given' }],
    );
    assert.ok(Math.abs(model.validation.score.loss - model.evaluate(validationData).loss) < 1e-5);
    assert.ok(model.trials?.every((trial) => trial.rows === 80) ?? true);
    const resumed = await train(rows, { ...options, classWeights: recipe.classWeights, resume: saved[0] });
    assert.deepEqual(resumed.weights, model.weights);
  }
  await assert.rejects(
    train(rows, { target: 'y', validationData, validation: 0.1 }),
    /no effect beside `validationData`/,
  );
});

test('validation rows may be dense beside sparse training rows, and may hold a new class', async () => {
  const offsets = Uint32Array.from({ length: 41 }, (_, row) => row);
  const indices = Uint32Array.from({ length: 40 }, (_, row) => row % 2);
  const x = { rows: 40, columns: 2, offsets, indices, values: new Float32Array(40).fill(1) };
  const validationData = {
    x: [
      [2, 0],
      [0, 2],
      [1, 1],
    ],
    y: ['a', 'b', 'c'],
  };
  const model = await train(
    { x, y: Array.from(indices, (index) => 'ab'[index]) },
    { ...LINEAR, validationData },
  );
  assert.deepEqual([model.validation.rows, model.validation.score.accuracy], [2, 1]);
  assert.match(model.notes.join('\n'), /Validation rows: The model has never seen "c"/);
});
