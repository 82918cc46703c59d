import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, train } from 'steepest';
import { drawRows } from '../support/draws.js';

const make = (random) => {
  const [a, b] = [random.normal(), random.normal()];
  return { a, b, y: a + 0.5 * b * b + 0.3 * random.normal() > 0.5 };
};
const [rows, fresh] = [drawRows(300, 1, make), drawRows(500, 2, make)];

function abortedAt(event, options = {}) {
  const stop = new AbortController();
  return train(rows, {
    target: 'y',
    test: fresh,
    ...options,
    signal: stop.signal,
    [event]: () => stop.abort(),
  });
}

test('an abort during model selection, during folds, or just after, gives the best model so far', async () => {
  for (const [event, options] of [
    ['onTrial'],
    ['onFold', { folds: 3, hidden: [] }],
    ['onStart', { hidden: [] }],
  ]) {
    const model = await abortedAt(event, options);
    assert.equal(model.ending, 'aborted');
    assert.ok(model.test.accuracy > 0.75, event);
    assert.match(model.notes.join('\n'), /interrupted before its last run/);
    assert.deepEqual((await load(model.toBytes())).predict(fresh), model.predict(fresh));
  }
});

test('an abort before any step rejects', async () => {
  await assert.rejects(train(rows, { target: 'y', signal: AbortSignal.abort() }), { name: 'AbortError' });
});

test("an unfinished run has neither the finished one's calibration nor its score, and resumes to both", async () => {
  const options = { target: 'y', hidden: [16], epochs: 20 };
  const saved = [];
  const aborted = await abortedAt('onEpoch', { ...options, checkpoint: (bytes) => saved.push(bytes) });
  for (const model of [aborted, await load(saved[0])])
    assert.deepEqual([model.calibration, model.validation], [undefined, undefined]);
  assert.ok(aborted.test.loss < aborted.test.baseline.loss);
  const [whole, resumed] = [await train(rows, options), await train(rows, { resume: saved[0] })];
  assert.ok(whole.calibration.scale > 0);
  assert.deepEqual([resumed.calibration, resumed.validation], [whole.calibration, whole.validation]);
});
