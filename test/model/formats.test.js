// Releases saved these files. A change that fails here breaks users' stored models.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { load, train } from 'steepest';
import { assertAnswersAgree } from '../support/zoo.js';

const COVERED = {
  1: 'boolean category classify date multilabel number regress text vector',
  2: 'boolean category classify date multilabel number regress tags text vector',
};

/** The wording of notes is free to change. */
const withoutNotes = (answers) => answers.map(({ notes: _, ...answer }) => answer);

for (const [version, kinds] of Object.entries(COVERED)) {
  const stored = (name) => readFileSync(new URL(`../fixtures/format-${version}/${name}`, import.meta.url));
  const { models, checkpoints } = JSON.parse(stored('expected.json'));

  test(`models of format ${version} give the answers that they gave when they were saved`, async () => {
    const covered = new Set();
    for (const [name, { rows, answers }] of Object.entries(models)) {
      const model = await load(stored(`${name}.safetensors`));
      for (const each of [model, await load(model.toBytes())])
        assertAnswersAgree(model, withoutNotes(each.predict(rows)), withoutNotes(answers));
      for (const part of [model.task, ...model.features.features.map(({ kind }) => kind)]) covered.add(part);
    }
    assert.equal([...covered].sort().join(' '), kinds);
  });

  test(`checkpoints of format ${version} go on to the model that the unbroken run gave`, async () => {
    for (const [name, { data, rows, answers }] of Object.entries(checkpoints)) {
      const resume = stored(`${name}.safetensors`);
      assert.equal((await load(resume)).history.length, 3);
      const model = await train(data, { resume });
      // Kernels round differently from one runtime to another.
      assertAnswersAgree(model, withoutNotes(model.predict(rows)), withoutNotes(answers), 1e-4);
    }
  });
}

test('a model of format 1 still turns a zone into UTC', async () => {
  const folder = new URL('../fixtures/format-1/', import.meta.url);
  const [row] = JSON.parse(readFileSync(new URL('expected.json', folder))).models.regress.rows;
  const model = await load(readFileSync(new URL('regress.safetensors', folder)));
  const at = (when) => model.predict({ ...row, when }).prediction;
  assert.equal(at('2021-03-01T09:00:00+02:00'), at('2021-03-01T07:00:00Z'));
  assert.equal(at('0001-01-01'), at('1901-01-01'));
});
