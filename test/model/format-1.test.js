// These files were saved by the first release. A change that fails here breaks users' stored models.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { load, train } from 'steepest';
import { assertAnswersAgree } from '../support/zoo.js';

const stored = (name) => readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url));
const { models, checkpoints } = JSON.parse(stored('expected.json'));

/** The wording of notes is free to change. */
const withoutNotes = (answers) => answers.map(({ notes: _, ...answer }) => answer);

test('stored models give the answers that they gave when they were saved', async () => {
  const covered = new Set();
  for (const [name, { rows, answers }] of Object.entries(models)) {
    const model = await load(stored(`${name}.safetensors`));
    assertAnswersAgree(model, withoutNotes(model.predict(rows)), withoutNotes(answers));
    for (const part of [model.task, ...model.features.features.map(({ kind }) => kind)]) covered.add(part);
  }
  assert.equal(
    [...covered].sort().join(' '),
    'boolean category classify date multilabel number regress text vector',
  );
});

test('stored checkpoints go on to the model that the unbroken run gave', async () => {
  for (const [name, { data, rows, answers }] of Object.entries(checkpoints)) {
    const resume = stored(`${name}.safetensors`);
    assert.equal((await load(resume)).history.length, 3);
    const model = await train(data, { resume });
    // Kernels round differently from one runtime to another.
    assertAnswersAgree(model, withoutNotes(model.predict(rows)), withoutNotes(answers), 1e-4);
  }
});
