import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { train } from 'steepest';
import { exportOnnx } from 'steepest/export';
import { parseCell, valueIn } from '../../dist/features/formats.js';
import { formatOf } from '../../dist/features/spec.js';
import { output } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { snippet } from '../support/manual.js';
import { python } from '../support/python.js';
import { assertNumbersAgree, numbersIn, SMALL, trainZoo, variants } from '../support/zoo.js';

/** Raw rows as a list for each column, in the types that docs/shipping.md gives. */
function columnsOf(model, rows) {
  const cellOf = (row, { name }) =>
    Array.isArray(row) ? row : (row[name] ?? name.split('.').reduce((outer, key) => outer?.[key], row));
  const inputsOf = (feature) => {
    const { name, kind, length, flags } = feature;
    const cells = rows.map((row) => cellOf(row, feature));
    if (kind === 'vector') return [[name, cells.map((cell) => cell ?? Array(length).fill(null))]];
    if (kind === 'category') return [[name, cells.map((cell) => [String(cell ?? '')])]];
    const parsed = cells.map((cell) => parseCell(cell, formatOf(feature)));
    const numbers = [name, parsed.map((cell) => [valueIn(cell)])];
    return flags ? [numbers, [`${name} flag`, parsed.map((cell) => [cell.flag ?? ''])]] : [numbers];
  };
  return Object.fromEntries(model.features.features.flatMap(inputsOf));
}

const clashing = Array.from({ length: 30 }, (_, at) => ({
  prediction: at % 7,
  prediction_: at % 5,
  '0.weight': at % 3,
  'größe <b>': ['1', '2', 'true'][at % 3],
  label: at % 2 ? '</script>' : 'é😀',
}));
const {
  text: _,
  tags: __,
  'embedded-text': ___,
  ...zoo
} = await trainZoo({
  ...variants(),
  names: {
    data: clashing,
    options: { ...SMALL, target: 'label', columns: { 'größe <b>': 'category' } },
    rows: ['1.0', 'TRUE', '2 ', '3', ''].map((cell) => ({ ...clashing[1], 'größe <b>': cell })),
  },
});

test('exports pass the checker, and ONNX Runtime answers as the model does', async (t) => {
  const files = Object.entries(zoo).flatMap(([name, { model, rows }]) => [
    [`${name}.onnx`, exportOnnx(model)],
    [`${name}.json`, JSON.stringify(columnsOf(model, rows))],
  ]);
  const results = python(
    readFileSync(new URL('run_onnx.py', import.meta.url), 'utf8'),
    folderWith(Object.fromEntries(files)),
  );
  let largest = 0;
  for (const [name, { model, rows }] of Object.entries(zoo)) {
    await t.test(name, () => {
      const { prediction, probabilities, metadata } = results[name];
      const { task, classes } = model;
      const answers = model.predict(rows);
      const expected = answers.map((answer) => numbersIn(answer, classes));
      largest = Math.max(largest, assertNumbersAgree(model, probabilities ?? prediction, expected));
      if (task === 'regress') return;
      assert.deepEqual(JSON.parse(metadata.classes), classes);
      const labels = prediction.map((row) =>
        task === 'classify' ? row : classes.filter((_, at) => row[at]),
      );
      const spelled = ({ prediction }) => (typeof prediction === 'boolean' ? String(prediction) : prediction);
      assert.deepEqual(labels, answers.map(spelled));
    });
  }
  t.diagnostic(`largest difference ${largest}`);
});

test("the documented snippet runs the command's export", async () => {
  const rows = Array.from({ length: 40 }, (_, at) => ({
    island: ['Dream', 'Biscoe'][at % 2],
    mass: 3500 + 1500 * (at % 2) + ((at * 37) % 400),
    species: ['Adelie', 'Gentoo'][at % 2],
  }));
  const model = await train(rows, { ...SMALL, target: 'species' });
  const cwd = folderWith({ model: model.toBytes() });
  await output('export model --to onnx --out penguins.onnx', { cwd });
  const source = `${snippet('docs/shipping.md', 'ONNX', 'python')}\nimport json\nprint(json.dumps(probabilities.tolist()))`;
  const answers = model.predict([
    { island: 'Dream', mass: 3750 },
    { island: null, mass: null },
  ]);
  assertNumbersAgree(
    model,
    python(source, cwd),
    answers.map((answer) => numbersIn(answer, model.classes)),
  );
});
