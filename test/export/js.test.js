import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { train } from 'steepest';
import { exportJs } from 'steepest/export';
import { assertRefused, output } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { assertAnswersAgree, SMALL, trainZoo, variants } from '../support/zoo.js';

const TSC = fileURLToPath(new URL('../../node_modules/typescript/bin/tsc', import.meta.url));
const zoo = await trainZoo(variants());

// A `data:` module can import no package and no file.
const importCode = (code) => import(`data:text/javascript;base64,${btoa(code)}`);

const ODD = ['</script><!--', '=1+1', '"; throw 1; //', '*/ `$&` \\ \u2028x', '__proto__', 'é😀'];
const oddRows = ODD.flatMap((label, at) =>
  [1, 2].map((step) => ({ [ODD[0]]: at * at + step / 9, [ODD[3]]: label, label })),
);
const oddModel = await train(oddRows, { ...SMALL, target: 'label' });

test('an exported module answers as the model does, for every feature, task and activation', async (t) => {
  let largest = 0;
  for (const [name, { model, rows }] of Object.entries(zoo)) {
    await t.test(name, async () => {
      const { predict, classes } = await importCode(exportJs(model).code);
      largest = Math.max(largest, assertAnswersAgree(model, predict(rows), model.predict(rows)));
      assert.deepEqual(predict(rows[0]), predict(rows)[0]);
      assert.deepEqual(predict([]), []);
      assert.deepEqual(classes, model.classes);
    });
  }
  t.diagnostic(`largest difference ${largest}`);
});

test('it refuses a bad row in the words of the model', async () => {
  const [row] = zoo.classify.rows;
  const cases = [
    ['classify', [row, { ...row, amount: '12o' }]],
    ['classify', { ...row, shape: [1] }],
    ['classify', { amount: 1 }],
    ['classify', [1, 2]],
    ['vectors', [1, 2, 3]],
    ['vectors', [[1, 2, 3]]],
    ['vectors', [1, 2, 3, Number.NaN]],
  ];
  for (const [name, input] of cases) {
    const { model } = zoo[name];
    const { predict } = await importCode(exportJs(model).code);
    assert.throws(
      () => model.predict(input),
      ({ message }) => {
        assert.throws(() => predict(input), { name: 'DataError', message });
        return true;
      },
    );
  }
});

test("users' text stays text, and the module needs nothing of its host", async () => {
  const { code } = exportJs(oddModel);
  assert.doesNotMatch(code, /<\/script|<!--|[^\n -~]/);
  assert.doesNotMatch(code, /\b(?:import|require|eval|Function|WebAssembly|Worker|process|Buffer)\b/);
  assertAnswersAgree(oddModel, (await importCode(code)).predict(oddRows), oddModel.predict(oddRows));
});

test('the declarations type the rows and the answers', () => {
  const models = {
    odd: oddModel,
    ...Object.fromEntries(Object.entries(zoo).map(([name, { model }]) => [name, model])),
  };
  const names = ['odd', 'classify', 'multilabel', 'regress-columns', 'images'];
  const cwd = folderWith({
    ...Object.fromEntries(names.map((name) => [`${name}.d.mts`, exportJs(models[name]).types])),
    'use.mts': `
      import { predict } from './classify.mjs';
      import * as tags from './multilabel.mjs';
      import * as two from './regress-columns.mjs';
      import * as digits from './images.mjs';
      import * as odd from './odd.mjs';
      const flat = { amount: 1, tiny: null, when: new Date(), member: true, colour: 'mauve', city: 'x', shape: [1] };
      const row = { ...flat, place: { north: 1 } };
      const kind: 'fox' | 'owl' | 'cod' = predict(row).prediction;
      const share: number = predict([{ ...flat, 'place.north': 1 }])[0].probabilities.fox;
      const labels: ('high' | 'red')[] = tags.predict(row).prediction;
      const price: number = two.predict(row).prediction.price;
      const digit: number = digits.predict(new Uint8Array(64)).probabilities[7];
      const label: odd.Class = '=1+1';
      // @ts-expect-error: a column is missing.
      predict(flat);
      // @ts-expect-error: there is no such class.
      predict(row).probabilities.cat;
      // @ts-expect-error: a table's model takes no vector.
      predict([1, 2]);`,
  });
  const flags =
    '--ignoreConfig --noEmit --strict --target es2022 --lib es2022 --module nodenext use.mts'.split(' ');
  const { status, stdout } = spawnSync(process.execPath, [TSC, ...flags], { cwd, encoding: 'utf8' });
  assert.deepEqual({ status, stdout }, { status: 0, stdout: '' });
});

test('the command writes the module with its types, and spares the model', async () => {
  const { model, rows } = zoo.text;
  const cwd = folderWith({ model: model.toBytes(), 'model.d.ts': model.toBytes() });
  await Promise.all([
    output('export model --to js --out text.mjs', { cwd }),
    assertRefused('export model --to js --out model', 2, /would overwrite/, { cwd }),
    assertRefused('export model.d.ts --out model.js', 2, /would overwrite/, { cwd }),
    assertRefused('export model --out file', 2, /--to js or --to onnx/, { cwd }),
    assertRefused('export model --to onnx --out text.onnx', 2, /"review" holds free text/, { cwd }),
  ]);
  assert.deepEqual(readdirSync(cwd).sort(), ['model', 'model.d.ts', 'text.d.mts', 'text.mjs']);
  assert.equal(readFileSync(join(cwd, 'text.d.mts'), 'utf8'), exportJs(model).types);
  const { predict } = await import(pathToFileURL(join(cwd, 'text.mjs')));
  assertAnswersAgree(model, predict(rows), model.predict(rows));
});
