import assert from 'node:assert/strict';
import { test } from 'node:test';
import { json, output, steepest } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { recordsFor } from '../support/problems.js';

const cwd = folderWith({ 'rows.json': JSON.stringify(recordsFor('kind', 120)) });
const TRAIN = 'train rows.json --target kind';

test('--folds reports a mean and a spread, and inspect the strongest features of a linear model', async () => {
  const { crossValidation, ending } = await json(
    `${TRAIN} --optimizer lbfgs --folds 4 --out m.safetensors --json`,
    { cwd },
  );
  assert.deepEqual([crossValidation.folds.length, ending], [4, 'converged']);
  const { mean, deviation } = crossValidation;
  const [centre, spread] = [mean, deviation].map(({ accuracy }) => (100 * accuracy).toFixed(2));
  const shown = await output('inspect m.safetensors', { cwd });
  assert.match(shown, new RegExp(`Cross-validation on 4 folds.*accuracy +${centre}% +${spread}%`, 's'));
  assert.match(shown, /Strongest features.*fox +colour = red \(\+\d/s);
});

test('the recipe that a rehearsal settles on, pasted as flags, repeats the model', async () => {
  for (const choice of ['--hidden none', '--hidden 6']) {
    const { stderr } = await steepest(`${TRAIN} ${choice} --out first.safetensors`, { cwd });
    assert.match(stderr, /^trial: /);
    const flags = /Recipe\n(.*?)\n\n/s.exec(stderr)[1].replace(/\s+/g, ' ');
    await output(`${TRAIN} ${flags} --out second.safetensors`, { cwd });
    const [first, second] = ['first', 'second'].map((name) =>
      output(`predict ${name}.safetensors rows.json`, { cwd }),
    );
    assert.equal(await first, await second);
  }
});
