import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dense, HYPERPARAMETERS, hasEffect, load, sequential, tanh, train } from 'steepest';
import { output } from '../support/command.js';
import { drawRows, planOf } from '../support/draws.js';

const rows = drawRows(120, 1, (random) => {
  const [a, b] = [random.normal(), random.normal()];
  return {
    a,
    b,
    notes: `seen ${random.below(1e6)} times so far`,
    y: a * b > 0 ? 'same' : a > 0 ? 'up' : 'down',
  };
});
const BASE = { target: 'y', ignore: ['notes'] };

test("a model's recipe, given as options, repeats the run", async () => {
  const network = sequential(dense(4), tanh, dense(3));
  const cases = [
    {},
    { hidden: [] },
    { optimizer: 'lbfgs' },
    { momentum: 0.9, epochs: 3 },
    { decayRate: 0.5, epochs: 3 },
    { patience: 2, hidden: [8] },
    { preset: 'plain' },
    { network, epochs: 3 },
  ];
  for (const options of cases) {
    const model = await train(rows, { ...BASE, ...options });
    const { recipe } = await load(model.toBytes());
    const again = await train(rows, { ...BASE, ...recipe, network: options.network });
    assert.deepEqual([again.recipe, again.predict(rows)], [model.recipe, model.predict(rows)]);
  }
  await assert.rejects(train(rows, { ...BASE, hidden: 'custom' }), /`network` of your own; give it again/);
});

test('a momentum of 0 changes nothing, and one above 0 implies sgd', async () => {
  const recipeOf = async (options) => (await planOf(rows, { ...BASE, ...options })).recipe;
  for (const options of [{}, { hidden: [] }])
    assert.deepEqual(await recipeOf({ ...options, momentum: 0 }), await recipeOf(options));
  assert.equal((await recipeOf({ momentum: 0.5, rehearse: false })).optimizer, 'sgd');
});

test('an option with no effect is refused, unless it has its default', async () => {
  for (const idle of [{ dropout: 0.2 }, { activation: 'tanh' }])
    await assert.rejects(
      train(rows, { ...BASE, hidden: [], ...idle }),
      /has no effect beside a `hidden` of no layers/,
    );
  assert.equal((await planOf(rows, { ...BASE, hidden: [], dropout: 0, rehearse: false })).recipe.dropout, 0);
  assert.deepEqual(
    [hasEffect('dropout', { hidden: [] }), hasEffect('dropout', { hidden: [4] })],
    [false, true],
  );
});

test('a column is left out alike by `ignore` and by its kind', async () => {
  const many = Array.from({ length: 6000 }, (_, at) => ({ ...rows[at % 120], a: Math.sin(at) }));
  const [first, second] = [BASE, { target: 'y', columns: { notes: 'ignore' } }].map((options) =>
    planOf(many, options),
  );
  assert.deepEqual(await first, await second);
});

test('a wrong value is shown briefly, and `predict` refuses an unknown option', async () => {
  for (const epochs of [Array(10_000).fill(7), 'x'.repeat(22_000), rows, { rows }, Object.create(null)]) {
    const { name, message } = await train(rows, { ...BASE, epochs }).catch((error) => error);
    assert.ok(name === 'UsageError' && message.length < 140, message);
  }
  const model = await train(rows, { ...BASE, optimizer: 'lbfgs' });
  for (const predict of [model.predict, model.predictFlat])
    assert.throws(
      () => predict.call(model, rows, { onNotes() {} }),
      /An option of predict must be one of onNote, not "onNotes"/,
    );
});

test('each declared hyperparameter has a valid default, a check, a flag and its help', async () => {
  const help = (await output('train --help')).replace(/\s+/g, ' ');
  for (const [name, declared] of Object.entries(HYPERPARAMETERS)) {
    assert.ok(declared.type.accepts(declared.default), name);
    await assert.rejects(
      train(rows, { ...BASE, [name]: Symbol.iterator }),
      new RegExp(`\`${name}\` must be`),
    );
    assert.ok(
      help.includes(declared.help) &&
        help.includes(name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)),
      name,
    );
  }
});
