import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, json, output, steepest } from '../support/command.js';
import { dayAfter, drawRows } from '../support/draws.js';
import { folderWith } from '../support/files.js';

const csvOf = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');
const sales = (count, seed) =>
  drawRows(count, seed, (random, at) => {
    const mass = 4000 + 400 * random.normal();
    return {
      day: dayAfter(at),
      shop: `s${at % 10}`,
      mass: at % 50 ? mass : 'n.a.',
      y: mass / 100 + random.normal(),
    };
  });
const cwd = folderWith({
  'sales.csv': csvOf(sales(200, 1)),
  'more.csv': csvOf(sales(60, 2)),
  'kilos.csv': csvOf(
    sales(1500, 3).map((row, at) => ({ ...row, day: dayAfter(5), mass: at % 100 ? 4000 : 4 })),
  ),
});
const TRAIN = 'train sales.csv --target y --hidden none --missing n.a.';

test('the output says how its validation rows were drawn', async () => {
  const expected = {
    '': /Validated on 75 rows in 3 folds: the latest by "day"/,
    '--split random': /Validated on 200 rows in 5 folds: drawn at random/,
    '--split group:shop --folds 2': /whole groups by "shop".*Each fold's rows are whole groups/s,
    '--validation-data more.csv': /Validated on 60 rows: given as validation data/,
    '--preset plain': /No rows were held out/,
  };
  for (const [flags, pattern] of Object.entries(expected))
    assert.match(await output(`${TRAIN} ${flags}`, { cwd }), pattern);
  assert.deepEqual((await json(`${TRAIN} --split time:day --json`, { cwd })).validation.split, {
    kind: 'time',
    column: 'day',
  });
  await assertRefused(`${TRAIN} --split day`, 2, /--split takes random, time:COLUMN or group:COLUMN/, {
    cwd,
  });
});

test('predict counts far cells over the whole file; inspect and export say what a file holds', async () => {
  await output(`${TRAIN} --out sales.safetensors`, { cwd });
  const { stderr } = await steepest('predict sales.safetensors kilos.csv', { cwd });
  assert.match(stderr, /Column "mass": 15 of 1500 cells are far outside the range of training/);
  for (const command of [
    'inspect sales.safetensors',
    'export sales.safetensors --out sales.js',
    'export sales.safetensors --out sales.onnx',
  ])
    assert.match(
      await output(command, { cwd }),
      /the file holds\n.*columns\n +10 values of "shop"\n +averages, quantiles and ranges of "day", "mass"/,
    );
});
