import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode } from 'fast-png';
import { glorotInit, load, sequential, tanh, train } from 'steepest';
import { report } from 'steepest/report';
import { findFirstLayer } from '../../dist/inspection/first-layer.js';
import { findImportance } from '../../dist/inspection/importance.js';
import { findMistakes } from '../../dist/inspection/mistakes.js';
import { withScoredPredictions } from '../../dist/inspection/scored-predictions.js';
import { findTellingWords } from '../../dist/inspection/words.js';
import { digitsModel, HOSTILE, hostileRows, QUICK, rowsOf } from '../support/reports.js';

const sectionsOf = (page) => [...page.matchAll(/<section id="(\w+)"/g)].map(([, id]) => id);
const chartsOf = (page) =>
  [...page.matchAll(/data-chart="([^"]*)"/g)].map(([, json]) => JSON.parse(json.replaceAll('&quot;', '"')));
const bodyOf = (page) => page.slice(page.indexOf('<body>'), page.lastIndexOf('<script>'));
const near = (a, b) => assert.ok(Math.abs(a - b) <= 1e-5 * Math.max(1, Math.abs(b)), `${a} is not ${b}`);

/** EarlierResults are inner modules, and need a model from the same copy of the code. */
async function study(rows, options, use, others = rows) {
  const model = await train(rows, { ...QUICK, ...options });
  return [withScoredPredictions(model, others, {}, use), model];
}

test("an image model's page holds its history, its figures, and its worst mistake's own pixels", async () => {
  const { model, test: rows } = await digitsModel({ validation: 0.1 });
  const page = report(model, rows, { role: 'test' });
  assert.deepEqual(sectionsOf(page), ['learning', 'classes', 'calibration', 'mistakes', 'weights', 'recipe']);
  assert.ok(page.includes(`<b>${(100 * model.test.accuracy).toFixed(2)}%</b>`));
  const [loss, accuracy, rate, calibration] = chartsOf(page);
  for (const [at, record] of model.history.entries()) {
    near(loss.series[0].points[at][1], record.loss);
    near(accuracy.series[1].points[at][1], record.validation.accuracy);
    near(rate.series[0].points[at][1], record.lr);
  }
  assert.deepEqual(
    calibration.series[0].points.map(([, , count]) => count),
    model.test.calibration.map((bin) => bin.rows),
  );

  const [images, labels] = rows.columns;
  const wrong = model
    .predict(rows)
    .map(({ prediction, probabilities }, row) => ({ row, sure: probabilities[prediction], prediction }))
    .filter(({ row, prediction }) => prediction !== labels.values[row]);
  const { row } = wrong.sort((a, b) => b.sure - a.sure)[0];
  const [, number, png] = /alt="row (\d+)"[^>]*base64,([^"]*)/.exec(page);
  assert.equal(Number(number), row + 1);
  assert.deepEqual(
    [...decode(Buffer.from(png, 'base64')).data],
    [...images.values.values.subarray(64 * row, 64 * (row + 1))],
  );
  assert.equal(page.match(/alt="The weights of \d"/g).length, 10);
  assert.ok(Buffer.byteLength(page) < 500_000);
});

test('each task gets its own sections, and a model alone those that need no rows', async () => {
  const rows = rowsOf().map((row) => ({ ...row, tags: [row.kind, ...(row.helper > 0 ? ['helped'] : [])] }));
  const pageFor = async (target) => {
    const ignore = ['kind', 'amount', 'tags'].filter((name) => name !== target);
    const model = await train(rows, { ...QUICK, target, ignore });
    return [report(model, rows), model];
  };
  const [[numbers, model], [labels]] = [await pageFor('amount'), await pageFor('tags')];
  assert.deepEqual(sectionsOf(numbers), ['learning', 'fit', 'mistakes', 'columns', 'weights', 'recipe']);
  assert.deepEqual(sectionsOf(labels), [
    'learning',
    'labels',
    'calibration',
    'mistakes',
    'columns',
    'weights',
    'recipe',
  ]);
  assert.deepEqual(sectionsOf(report(await load(model.toBytes()))), ['learning', 'weights', 'recipe']);
  const [scatter, errors] = chartsOf(numbers)
    .slice(-2)
    .map(({ series }) => series[0].points);
  near(scatter[7][0], rows[7].amount);
  near(scatter[7][1], model.predict(rows[7]).prediction);
  assert.equal(
    errors.reduce((sum, [, count]) => sum + count, 0),
    rows.length,
  );
  for (const page of [numbers, labels]) assert.doesNotMatch(bodyOf(page), /NaN|undefined|Infinity|\[object/);
});

test('the call on the page repeats the run', async () => {
  const rows = rowsOf();
  const model = await train(rows, { target: 'kind', ignore: ['amount'], hidden: [8], epochs: 3, seed: 5 });
  const call = /<pre><code>(.*)<\/code>/
    .exec(report(model))[1]
    .replace(/<\/?span>/g, '')
    .replaceAll('&quot;', '"');
  const again = await new Function('train', 'rows', `return (async () => { return ${call} })()`)(train, rows);
  assert.deepEqual(again.weights, model.weights);
});

test('only the chosen rows are scored, and training rows come with a warning', async () => {
  const rows = rowsOf();
  const model = await train(rows, { ...QUICK, target: 'kind' });
  assert.match(report(model, rows, { role: 'validation', rows: [0, 5, 9] }), /On 3 validation rows/);
  assert.match(report(model, rows, { role: 'training' }), /trained on these rows/);
  assert.throws(() => report(model, rows, { rows: [300] }), /names no row/);
  assert.throws(() => report(model, rows, { tilte: 'x' }), /tilte/);
});

test('names and cells that are markup stay text', async () => {
  const rows = hostileRows();
  const model = await train(rows, { ...QUICK, target: HOSTILE[2] });
  const page = report(model, rows, { title: HOSTILE[2], command: HOSTILE[0] });
  assert.ok(page.includes('&lt;/script&gt;&lt;script&gt;window.hacked'));
  assert.doesNotMatch(page, /<script>window|<img src=x|<svg onload|<!--/);
  assert.equal(page.match(/<\/script>/g).length, 1);
});

test('columns are ranked by what they decide, in dense rows and in sparse ones', async () => {
  const sparse = rowsOf().map((row, at) => ({
    ...row,
    remark: `the same few words and then ${at % 50} more`,
  }));
  for (const rows of [rowsOf(), sparse]) {
    const [{ before, columns }, model] = await study(
      rows,
      { target: 'amount', ignore: ['kind'] },
      findImportance,
    );
    assert.equal(model.features.sparse, rows === sparse);
    assert.deepEqual(
      columns.slice(0, 2).map(({ name }) => name),
      ['signal', 'helper'],
    );
    near(before.rmse, model.evaluate(rows).rmse);
    // Dealing a unit normal to other rows moves it by the root of 2, on average.
    assert.ok(Math.abs(columns[0].rmse / (30 * Math.SQRT2) - 1) < 0.12);
    assert.ok(columns.find(({ name }) => name === 'noise').rmse < before.rmse + 0.5);
  }
});

test('mistakes are counted and ranked for classes, labels and numbers', async () => {
  const planted = (change) => rowsOf().with(4, { ...rowsOf()[4], signal: 4, helper: 0, ...change });
  const top = (scored) => findMistakes(scored, 3);
  const others = planted({ kind: 'unheard of' });
  const [classes, model] = await study(rowsOf(), { target: 'kind', ignore: ['amount'] }, top, others);
  assert.equal(classes.count, Math.round(300 * (1 - model.evaluate(others).accuracy)));
  assert.deepEqual(Object.values(classes.worst[0]).slice(0, 3), [4, 'unheard of', 'high']);

  const [numbers] = await study(
    rowsOf(),
    { target: 'amount', ignore: ['kind'] },
    top,
    planted({ amount: 20 }),
  );
  assert.deepEqual([numbers.worst[0].row, Math.round(numbers.worst[0].error / 10)], [4, 20]);

  const tagged = (rows) => rows.map(({ signal, helper, kind }) => ({ signal, helper, tags: [kind] }));
  const [labels] = await study(
    tagged(rowsOf()),
    { target: 'tags', task: 'multilabel' },
    top,
    tagged(planted({ kind: 'low' })),
  );
  assert.deepEqual(Object.values(labels.worst[0]).slice(0, 3), [4, 'low', 'high']);
});

test('the word that gives a class away leads its list', async () => {
  const rows = rowsOf().map(({ kind, noise }, at) => ({
    kind,
    noise,
    text: `it was ${kind === 'high' ? 'superb' : 'dreadful'} on day${at % 40}`,
  }));
  const [[{ lists }]] = await study(rows, { target: 'kind' }, findTellingWords);
  assert.deepEqual(
    lists.map(({ name, words }) => [name, words[0]]),
    [
      ['high', 'superb'],
      ['low', 'dreadful'],
    ],
  );
});

test('the first layer is found whatever it is called, and among averaged networks', async () => {
  const rows = rowsOf().map(({ amount, ...row }) => row);
  const layer = (name, columns) => (x, scope) =>
    x.matmul(scope.parameter(name, { rows: x.columns, columns }, glorotInit));
  const network = sequential(layer('z', 2), tanh, layer('a', 2));
  const custom = await train(rows, { ...QUICK, hidden: undefined, target: 'kind', network });
  assert.deepEqual(findFirstLayer(custom).weights, custom.weights['0.z']);
  assert.equal(findFirstLayer(custom).names, undefined);
  const averaged = await train(rows, { ...QUICK, hidden: [3], networks: 2, target: 'kind' });
  assert.deepEqual(findFirstLayer(averaged).weights, averaged.weights['member0.0.weight']);
  assert.deepEqual(findFirstLayer(await train(rows, { ...QUICK, target: 'kind' })).names, ['high', 'low']);
});
