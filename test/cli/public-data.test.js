import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { json, output } from '../support/command.js';
import { DATA, folderWith, needsData } from '../support/files.js';

const between = (value, low, high) =>
  assert.ok(value >= low && value <= high, `${value} is not from ${low} to ${high}`);
const newModel = () => join(folderWith(), 'model.safetensors');
const run = (text, ...more) => json([...text.split(' '), ...more, '--json'], { cwd: DATA });

describe('MNIST', needsData, () => {
  const softmax = 'train ./mnist --preset plain --hidden none --optimizer sgd --batch-size 256 --epochs 10';

  test('softmax regression follows the float64 reference', async () => {
    const { history, test } = await run(`${softmax} --lr 0.1`);
    between(test.accuracy, 0.914, 0.92);
    between(history[0].loss, 0.7, 0.72);
    between(history[9].loss, 0.31, 0.314);
  });

  test('at a rate of 0.0001 it barely starts', async () => {
    const { history, test } = await run(`${softmax} --lr 0.0001`);
    between(history[0].loss, 2.26, 2.32);
    between(history[9].loss, 2.05, 2.11);
    between(test.accuracy, 0.62, 0.65);
  });

  test('a hidden layer reaches 97.2%, and the same again from its file', async () => {
    const model = newModel();
    const { test } = await run(
      'train ./mnist --preset plain --hidden 128 --optimizer adam --lr 0.001 --batch-size 32 --epochs 5',
      '--out',
      model,
    );
    between(test.accuracy, 0.972, 1);
    assert.deepEqual(await run('evaluate', model, './mnist'), test);
  });
});

/** The file, its rows, and all that the user says. */
const SETS = [
  ['tables/adult/train.csv', 32561, '--target income'],
  ['tables/bank/train.csv', 3617, '--target y'],
  ['tables/letter/train.csv', 16000, '--target letter'],
  ['tables/optdigits/train.csv', 3823, '--target digit'],
  ['tables/penguins/train.csv', 276, '--target species'],
  ['tables/wine-white/train.csv', 3919, '--target quality --task regress'],
  ['tables/housing/train.csv', 16512, '--target median_house_value --task regress'],
  [
    'tables/emotions/train.csv',
    391,
    '--task multilabel --target amazed-suprised --target happy-pleased --target relaxing-calm --target quiet-still --target sad-lonely --target angry-aggresive',
  ],
  ['text/banking77/train.csv', 10003, '--target category'],
  ['vectors/commands/train.npy', 700, '--labels vectors/commands/train-labels.txt'],
  ['as-published/adult-first-400.test', 399, '--target 15'],
  ['as-published/iris.csv', 150, '--target 5'],
  ['as-published/mnist-kaggle.csv', 500, '--target label'],
  ['as-published/mnist-no-header.csv', 100, '--target 1'],
  ['as-published/penguins_raw.csv', 344, '--target Species'],
  ['as-published/sklearn-digits.csv.gz', 1797, '--target 65'],
  ['formats/libsvm/heart_scale', 270, '--target y'],
];

describe(
  'each public set trains with defaults, and predicts its own raw rows in a new process',
  needsData,
  () => {
    for (const [file, rows, flags] of SETS) {
      test(file, async () => {
        const model = newModel();
        const { task } = await run(`train ${file} ${flags}`, '--out', model);
        const lines = (await output(['predict', model, file, '--format', 'jsonl'], { cwd: DATA }))
          .trim()
          .split('\n');
        assert.equal(lines.length, rows);
        assert.ok(new Set(lines.map((line) => String(JSON.parse(line).prediction))).size > 1);
        const labels = flags.startsWith('--labels') ? flags.split(' ') : [];
        const { loss, baseline } = await run('evaluate', model, file, ...labels);
        assert.ok(loss < 0.9 * baseline.loss, `${task}: loss ${loss} beside ${baseline.loss}`);
      });
    }
  },
);
