// Scores and answers that would mislead.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, loadDigits, train } from 'steepest';
import { drawRows, LINEAR } from '../support/draws.js';
import { importJs } from '../support/zoo.js';

const notesOf = async (rows, options) => (await train(rows, { target: 'y', ...options })).notes.join('\n');

test('a key stays out though some rows, or all, are there twice', async () => {
  const rows = drawRows(300, 1, (random, at) => ({
    id: at,
    n: 500 + at,
    x: random.normal(),
    y: at < 150 ? 'a' : 'b',
  }));
  const kinds = async (data) =>
    (await train(data, { target: 'y', ...LINEAR })).columns.map(({ kind }) => kind);
  assert.deepEqual(await kinds([...rows, ...rows.slice(0, 3)]), ['left out', 'left out', 'number']);
  assert.equal((await kinds([...rows, ...rows]))[0], 'left out');
});

test('a column that gives the target away gets a note, and one that is only telling does not', async () => {
  const leaks = {
    flag: (y) => Number(y > 0),
    word: (y) => (y > 0 ? 'refunded' : 'kept'),
    'filled only then': (y, random) => (y > 0 ? random.normal() : null),
  };
  const notes = (leak, target) =>
    notesOf(
      drawRows(400, 2, (random) => {
        const y = random.normal();
        return { x: random.normal(), later: leak(y, random), y: target(y) };
      }),
      LINEAR,
    );
  const isHigh = (y) => y > 0;
  for (const leak of Object.values(leaks))
    assert.match(await notes(leak, isHigh), /Column "later" gives the target away/);
  assert.match(await notes((y) => 1.2 * y + 5, Number), /Column "later" gives the target away/);
  for (const target of [isHigh, Number])
    assert.doesNotMatch(await notes((y, random) => y + 0.3 * random.normal(), target), /away/);
});

test('one positive in 10,000 rows, and two rows, are not reported as a success', async () => {
  const rows = drawRows(10_000, 3, (random, at) => ({ a: random.normal(), y: at === 7 ? 'fraud' : 'fine' }));
  const notes = await notesOf(rows, { hidden: [] });
  assert.match(notes, /The class "fraud" has only 1 row/);
  assert.match(notes, /are of the commonest class, so always guessing it is right/);
  assert.match(await notesOf(rows.slice(6, 8)), /2 rows are too few to hold any out/);
});

test('one row for each class trains, or is a clear error where the classes are names', async () => {
  const rows = (count) => drawRows(count, 4, (random, at) => ({ a: random.normal(), y: `name ${at}` }));
  assert.match(await notesOf(rows(15), { epochs: 2 }), /each have under 5 rows/);
  await assert.rejects(train(rows(200), { target: 'y' }), {
    name: 'DataError',
    message: /a class of its own/,
  });
});

const prices = (count, seed) =>
  drawRows(count, seed, (random) => {
    const [a, b] = [random.normal(), random.normal()];
    return { a, b, y: Math.exp(8 + a + 0.7 * b + 0.3 * random.normal()) };
  });

test('a target that is never negative is never predicted so, in an export too', async () => {
  const model = await train(prices(300, 5), { target: 'y', ...LINEAR });
  const low = { a: -3, b: -3 };
  assert.deepEqual([model.predict(low).prediction, (await importJs(model)).predict(low).prediction], [0, 0]);
  const debts = prices(300, 6).map((row) => ({ ...row, y: row.y - 1e4 }));
  assert.ok((await train(debts, { from: model })).predict(low).prediction < 0);
});

test('validation chooses the logarithm of a skewed target, whether rows are few or many', async () => {
  const fresh = prices(2000, 8);
  const actual = fresh.reduce((sum, { y }) => sum + y, 0);
  for (const count of [400, 6000]) {
    const model = await load(
      (await train(prices(count, 7), { target: 'y', ...(count > 400 && { hidden: [16] }) })).toBytes(),
    );
    const predicted = model.predict(fresh).reduce((sum, { prediction }) => sum + prediction, 0);
    assert.equal(model.recipe.targetTransform, 'log');
    assert.ok(model.evaluate(fresh).r2 > 0.7 && Math.abs(predicted / actual - 1) < 0.1);
    assert.ok(Number.isFinite(model.predict({ a: 1e9, b: 0 }).prediction));
  }
  const sums = drawRows(400, 9, (random) => {
    const a = Math.exp(random.normal());
    return { a, y: 5 + a + 0.1 * random.normal() };
  });
  assert.equal((await train(sums, { target: 'y', hidden: [] })).recipe.targetTransform, 'none');
  await assert.rejects(
    train(
      [
        { a: 1, y: 1.5 },
        { a: 2, y: -1 },
      ],
      { target: 'y', targetTransform: 'log' },
    ),
    /row 2, column "y": -1 has no logarithm/,
  );
});

test('targets near 1e200 and 1e-200 score as they do near 1', async () => {
  const scores = async (unit) => {
    const rows = drawRows(60, 10, (random, a) => ({ a: a / 2, y: unit * (a + random.normal() - 30) }));
    const model = await load(
      (await train(rows, { target: 'y', task: 'regress', hidden: [], folds: 3 })).toBytes(),
    );
    const { rmse, mae, r2 } = model.evaluate(rows);
    return [rmse / unit, mae / unit, r2, model.crossValidation.deviation.rmse / unit].map((value) =>
      value.toFixed(3),
    );
  };
  const expected = await scores(1);
  assert.deepEqual([await scores(1e200), await scores(1e-200)], [expected, expected]);
});

const birds = (count, seed) =>
  drawRows(count, seed, (random) => {
    const isLarge = random.below(3) === 0;
    return {
      mass: (isLarge ? 5000 : 3700) + 450 * random.normal(),
      wealth: Math.exp(random.normal()),
      y: isLarge,
    };
  });

test('a cell far from training gets a note, with counts for many rows, and ordinary rows hardly do', async () => {
  const model = await train(birds(280, 11), { target: 'y', ...LINEAR });
  const inKilos = { mass: 5.2, wealth: 1 };
  const expected = ['Column "mass": 5.2 is far outside the range of training.'];
  assert.deepEqual(
    [model.predict(inKilos).notes, (await importJs(model)).predict(inKilos).notes],
    [expected, expected],
  );
  const heard = [];
  model.predict([{ mass: 4000, wealth: 1 }, inKilos, inKilos], { onNote: (...note) => heard.push(note) });
  assert.deepEqual(heard, [
    [
      'Column "mass": 2 of 3 cells are far outside the range of training, such as 5.2.',
      { column: 'mass', warning: 'far', cells: 2, rows: 3, firstRow: 2, example: '5.2' },
    ],
  ]);
  assert.ok(model.predict(birds(5000, 12)).filter(({ notes }) => notes).length < 25);
});

test('a vector or an image far from training gets a note', async () => {
  const flatNotes = (model, rows) => model.predictFlat(rows).notes.join();
  const short = await train(
    { x: birds(280, 13).map(({ mass, wealth }) => [mass, wealth]), y: birds(280, 13).map(({ y }) => y) },
    LINEAR,
  );
  assert.match(short.predict([5.2, 1]).notes[0], /Column "x": the cell is far outside/);

  const unitVectors = (seed) =>
    drawRows(200, seed, (random) => {
      const items = Array.from({ length: 128 }, () => random.normal());
      return items.map((item) => item / Math.hypot(...items));
    });
  const long = await train({ x: unitVectors(14), y: unitVectors(14).map(([first]) => first > 0) }, LINEAR);
  assert.equal(flatNotes(long, unitVectors(15)), '');
  assert.match(
    flatNotes(
      long,
      unitVectors(15).map((row) => row.map((item) => 5 * item)),
    ),
    /200 of 200 cells are far/,
  );

  const digits = await loadDigits();
  const images = await train(digits, { preset: 'plain', hidden: [], epochs: 1 });
  const pixels = digits.test.columns[0].values;
  const changed = (change) =>
    flatNotes(images, { ...pixels, values: Float32Array.from(pixels.values, change) });
  assert.equal(changed(Number), '');
  for (const change of [(pixel) => pixel / 255, (pixel) => 255 - pixel])
    assert.match(changed(change), /\d{3} of \d+ cells are far/);
});

test('evaluating many classes a few rows at a time gives the figures of all at once', async () => {
  const classes = 1200;
  const data = (count) => ({
    x: drawRows(count, 16, (random, at) => [(at % classes) / classes + 0.01 * random.normal()]),
    y: Array.from({ length: count }, (_, at) => `c${at % classes}`),
  });
  const model = await train(data(2 * classes), { preset: 'plain', hidden: [], epochs: 2, lr: 0.1 });
  const rows = data(3 * classes);
  const { values } = model.predictFlat(rows.x);
  const place = new Map(model.classes.map((label, at) => [label, at]));
  const scoreOf = (row, label) => values[row * classes + place.get(label)];
  const loss = rows.y.reduce((sum, label, row) => sum - Math.log(scoreOf(row, label)), 0) / rows.y.length;
  let wins = 0;
  for (const [positive, label] of rows.y.entries()) {
    for (const [row, other] of rows.y.entries())
      if (other !== label) wins += (1 + Math.sign(scoreOf(positive, label) - scoreOf(row, label))) / 2;
  }
  const evaluation = model.evaluate(rows);
  assert.ok(Math.abs(evaluation.loss - loss) < 1e-9);
  assert.ok(Math.abs(evaluation.rocAuc - wins / rows.y.length / (rows.y.length - 3)) < 1e-9);
});
