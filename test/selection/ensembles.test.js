// Ensembles whose networks leave folds out, the embeddings ahead of them, and blends of such ensembles.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, meanSquaredError, train } from 'steepest';
import { exportJs } from 'steepest/export';
import { report } from 'steepest/report';
import { withScoredPredictions } from '../../dist/inspection/scored-predictions.js';
import { foldRows } from '../../dist/selection/split.js';
import { dayAfter, drawRows } from '../support/draws.js';

const SMALL = { target: 'y', hidden: [16], outOfFold: true, rehearse: false, epochs: 12 };

function wavy(random) {
  const [a, b] = [random.normal(), random.normal()];
  return { a, b, y: Math.sin(4 * a) + b + 0.3 * random.normal() };
}

const memberWeights = (model, member) =>
  Object.entries(model.weights).filter(([name]) => name.startsWith(`member${member}.`));

test('a network never learns from its own fold, and every other network does', async () => {
  const rows = drawRows(200, 1, wavy);
  const [first, second] = foldRows(Uint32Array.from(rows.keys()), 5, 0)[2].validation;
  // A swap leaves the target's mean and deviation as they are.
  const swapped = rows
    .with(first, { ...rows[first], y: rows[second].y })
    .with(second, { ...rows[second], y: rows[first].y });
  const [one, other] = await Promise.all(
    [rows, swapped].map((each) => train(each, { ...SMALL, keepBest: false })),
  );
  const gaps = [0, 1, 2, 3, 4].map((member) => {
    const [before, after] = [one, other].map((model) =>
      memberWeights(model, member).flatMap(([, { values }]) => [...values]),
    );
    return Math.max(...before.map((value, at) => Math.abs(value - after[at])));
  });
  assert.deepEqual(
    gaps.map((gap) => gap > 1e-5),
    [true, true, false, true, true],
  );
  assert.deepEqual([one.validation.rows, one.validation.folds], [200, 5]);
});

test('by default a table learns from all rows, finds waves and many categories, and reports a fair score', async () => {
  const make = (random) => {
    const [row, shop] = [wavy(random), random.below(60)];
    return { ...row, shop: `s${shop}`, y: row.y + Math.sin(shop * shop) };
  };
  const plans = [];
  const model = await train(drawRows(2000, 2, make), {
    target: 'y',
    test: drawRows(2000, 3, make),
    onStart: (plan) => plans.push(plan),
  });
  assert.deepEqual([plans.length, plans[0].trainingRows, model.validation.rows], [1, 2000, 2000]);
  assert.ok(model.test.rmse < 0.35, `${model.test.rmse} beside noise of 0.3`);
  const ratio = model.validation.score.rmse / model.test.rmse;
  assert.ok(ratio > 0.95 && ratio < 1.15, `${ratio}`);
  assert.ok(exportJs(model).code.length < 2e6);
});

test("each fold, scored by its own network, adds up to the model's validation score", async () => {
  const rows = drawRows(200, 1, wavy);
  let folds;
  const model = await train(rows, { ...SMALL, numberEmbedding: 2, onStart: (plan) => (folds = plan.folds) });
  const losses = folds.map((held, fold) =>
    withScoredPredictions(model, rows, { rows: held, fold }, ({ evaluation }) => evaluation.rmse),
  );
  assert.ok(Math.abs(Math.hypot(...losses) / Math.sqrt(5) - model.validation.score.rmse) < 1e-5);
  assert.throws(() => report(model, rows, { fold: 5 }), /number of a network/);
});

test('a column of text leaves the other columns their recipe', async () => {
  const make = (random) => {
    const words = Array.from({ length: 8 }, () => `w${random.below(900)}x`);
    return { ...wavy(random), note: words.join(' ') };
  };
  const model = await train(drawRows(1500, 4, make), { target: 'y', test: drawRows(1000, 5, make) });
  assert.ok(model.features.sparse && model.inputs > 1000);
  assert.ok(model.test.rmse < 0.45, `${model.test.rmse} beside noise of 0.3, and 0.77 for a straight line`);
});

test('a blend beats its main recipe, resumes to the same model, and can be fine-tuned', async () => {
  const [rows, unseen, saved] = [drawRows(500, 6, wavy), drawRows(2000, 7, wavy), []];
  const options = { ...SMALL, numberEmbedding: 2, test: unseen };
  const alone = await train(rows, options);
  const model = await train(rows, { ...options, blend: 3, checkpoint: (bytes) => saved.push(bytes) });
  assert.ok(model.test.rmse < 0.9 * alone.test.rmse, `${model.test.rmse} beside ${alone.test.rmse}`);
  const shares = model.trials.map(({ share }) => share);
  assert.ok(shares.length === 4 && Math.abs(shares.reduce((sum, share) => sum + share) - 1) < 1e-9);

  const resumed = await load((await train(rows, { resume: saved[4] })).toBytes());
  assert.deepEqual([resumed.predict(unseen), resumed.trials], [model.predict(unseen), model.trials]);
  const further = await train(unseen, { from: resumed, epochs: 4 });
  assert.deepEqual(Object.keys(further.weights).sort(), Object.keys(model.weights).sort());
  assert.ok(further.evaluate(rows).rmse < 0.4);
});

test('a blend that is interrupted in its last run keeps its finished members', async () => {
  const controller = new AbortController();
  const options = {
    ...SMALL,
    numberEmbedding: 2,
    blend: 2,
    signal: controller.signal,
    onEpoch: () => controller.abort(),
  };
  const model = await train(drawRows(500, 6, wavy), options);
  assert.deepEqual([model.ending, model.history.length], ['aborted', 1]);
  assert.ok(model.evaluate(drawRows(500, 7, wavy)).rmse < 0.5);
});

test('a blend of many candidates does not find a signal in noise', async () => {
  const noise = (random) => ({ a: random.normal(), b: random.normal(), y: random.normal() });
  const model = await train(drawRows(100, 8, noise), { ...SMALL, epochs: 3, blend: 8 });
  assert.ok(model.validation.score.loss > 0.97, `${model.validation.score.loss} of the variance is left`);
  assert.match(model.notes.join(), /no better than guessing/);
});

test('the absolute error learns a median, and validates by itself', async () => {
  const make = (random) => ({ a: random.normal(), y: random.uniform() < 0.2 ? 100 : 10 });
  const rows = drawRows(600, 9, make);
  const { prediction } = (await train(rows, { ...SMALL, task: 'regress', loss: 'mae' })).predict({ a: 0 });
  assert.ok(Math.abs(prediction - 10) < 2, `${prediction}, where the mean is 28`);
});

test('folds are refused where they would mislead or cannot be made', async () => {
  const rows = drawRows(40, 10, wavy);
  const refuses = (options, message, data = rows) =>
    assert.rejects(train(data, { ...SMALL, ...options }), message);
  await refuses(
    {},
    /validate on the past/,
    rows.map((row, at) => ({ ...row, day: dayAfter(at) })),
  );
  await refuses({ networks: 1 }, /needs an ensemble/);
  await refuses({ validation: 0.2 }, /no effect beside `outOfFold`/);
  await refuses({ loss: (output, target) => meanSquaredError(output, target) }, /a value a row/);
  await refuses({ outOfFold: false, blend: 2 }, /no effect beside an `outOfFold` of false/);
});
