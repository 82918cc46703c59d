import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ACTIVATIONS, load, train } from 'steepest';
import { importTorch } from 'steepest/export';
import { assertRefused, output } from '../support/command.js';
import { folderWith, npy } from '../support/files.js';
import { snippet } from '../support/manual.js';
import { python } from '../support/python.js';
import { assertNumbersAgree, numbersIn, problems, SMALL } from '../support/zoo.js';

const { data, rows } = (await problems()).vectors;
const numbersOf = (model) => model.predict(rows).map((answer) => numbersIn(answer, model.classes));

test('the documented snippet loads a network into torch.nn.Sequential', async () => {
  const recipes = [
    { hidden: [] },
    { preset: 'auto', networks: 3 },
    ...ACTIVATIONS.map((activation) => ({ hidden: [7, 5], dropout: 0.1, activation })),
  ];
  const models = await Promise.all(recipes.map((recipe) => train(data, { ...SMALL, ...recipe })));
  const cwd = folderWith(
    Object.fromEntries(models.map((model, at) => [`${at}/model.safetensors`, model.toBytes()])),
  );
  const results = python(
    `import json, os, torch
results = []
for at in range(${models.length}):
    os.chdir(os.path.join(${JSON.stringify(cwd)}, str(at)))
    exec(${JSON.stringify(snippet('docs/shipping.md', 'To PyTorch', 'python'))})
    results.append(logits(torch.tensor(${JSON.stringify(rows)})).softmax(-1).tolist())
print(json.dumps(results))`,
  );
  for (const [at, model] of models.entries()) assertNumbersAgree(model, results[at], numbersOf(model));
});

// The layers; what turns their output into the answer; the options of the import.
const NETWORKS = {
  linear: ['Linear(4, 3)', 'y.softmax(-1)'],
  deep: [
    'Flatten(), Linear(4, 9), ReLU(True), Dropout(0.5), Linear(9, 5, bias=False), Tanh(), Linear(5, 3)',
    'y.softmax(-1)',
  ],
  smooth: [
    'Linear(4, 9), GELU("tanh"), Linear(9, 9), SiLU(), Linear(9, 9), SELU(), Linear(9, 3), Softmax(-1)',
    'y',
  ],
  named: [
    'OrderedDict(first=Linear(4, 6), act=LeakyReLU(0.2), last=Linear(6, 3), head=LogSoftmax(1))',
    'y.exp()',
  ],
  labels: ['Linear(4, 6), Sigmoid(), Linear(6, 2), Sigmoid()', 'y'],
  value: ['Linear(4, 6), ReLU(), Linear(6, 1)', 'y', { task: 'regress' }],
  shares: ['Linear(4, 2), Sigmoid()', 'y', { task: 'regress' }],
};
const REFUSED = {
  erf: ['Linear(4, 4), GELU(), Linear(4, 3)', /GELU\(approximate='none'\)" cannot be imported/],
  norm: ['Linear(4, 4), LayerNorm(4), Linear(4, 3)', /LayerNorm.* cannot be imported/],
  batch: ['Linear(4, 4), BatchNorm1d(4), Linear(4, 3)', /BatchNorm1d.* cannot be imported/],
  nested: ['Sequential(Linear(4, 4), ReLU()), Linear(4, 3)', /Give a flat Sequential/],
  inner: ['Linear(4, 4), Softmax(-1), Linear(4, 3)', /Softmax.* cannot be imported/],
  single: ['Linear(4, 1)', /one output. Set `task`/],
};
const SCALING = { center: [0, 1, 2, 10], scale: 0.5 };

const cwd = folderWith({ 'x.npy': npy([rows.length, 4], rows.flat()) });
const sources = [
  ...Object.entries(NETWORKS).map(([name, [layers, answer]]) => [name, layers, answer]),
  ...Object.entries(REFUSED).map(([name, [layers]]) => [name, layers, 'y']),
];
const expected = python(
  `import json, os, torch
from collections import OrderedDict
from torch.nn import *
torch.manual_seed(0)
x = (torch.tensor(${JSON.stringify(rows)}) - torch.tensor(${JSON.stringify(SCALING.center)})) * ${SCALING.scale}
results = {}
for name, layers, answer in ${JSON.stringify(sources)}:
    network = eval(f"Sequential({layers})").eval()
    exec(${JSON.stringify(snippet('docs/shipping.md', 'From PyTorch', 'python'))})
    os.rename("network.safetensors", name)
    y = network(x)
    results[name] = eval(answer).tolist()
save_file(network.state_dict(), "bare")
print(json.dumps(results))`,
  cwd,
);
const bytesOf = (name) => readFileSync(join(cwd, name));

test('an imported network answers as it did in PyTorch, also after saving', async () => {
  for (const [name, [, , options]] of Object.entries(NETWORKS)) {
    const model = await load(importTorch(bytesOf(name), { ...SCALING, ...options }).toBytes());
    assertNumbersAgree(model, numbersOf(model), expected[name]);
  }
});

test('a colour network in half precision, flattened channels first, answers as it did in PyTorch', () => {
  const { pixels, ...answers } = python(
    `import json, torch
from safetensors.torch import save_file
from torch.nn import *
torch.manual_seed(0)
pixels = torch.randint(256, (5, 2, 4, 3))
mean, std = torch.tensor([[0.4, 0.5, 0.2], [0.2, 0.25, 0.5]]).view(2, 3, 1, 1)
x = (pixels.permute(0, 3, 1, 2) / 255 - mean) / std
results = {"pixels": pixels.flatten(1).tolist()}
for name in ["float16", "bfloat16"]:
    network = Sequential(Flatten(), Linear(24, 6), ReLU(), Linear(6, 3)).to(getattr(torch, name))
    save_file(network.state_dict(), name, {"network": str(network)})
    results[name] = network.float()(x).softmax(-1).tolist()
print(json.dumps(results))`,
    cwd,
  );
  for (const name of ['float16', 'bfloat16']) {
    const model = importTorch(bytesOf(name), {
      imageSize: { width: 4, height: 2 },
      channels: 'first',
      center: [102, 127.5, 51],
      scale: [1 / 51, 1 / 63.75, 1 / 127.5],
    });
    const actual = model.predict(pixels).map((answer) => numbersIn(answer, model.classes));
    assertNumbersAgree(model, actual, answers[name]);
  }
});

test('what cannot be imported exactly is refused by name', () => {
  for (const [name, [, message]] of Object.entries(REFUSED))
    assert.throws(() => importTorch(bytesOf(name)), message);
  assert.throws(() => importTorch(bytesOf('bare')), /do not tell the activations/);
  assert.throws(() => importTorch(bytesOf('deep'), { classes: ['a', 'b'] }), /needs 3 different names/);
  assert.throws(() => importTorch(bytesOf('deep'), { center: [1, 2] }), /a number, or 4 of them/);
  assert.throws(() => importTorch(bytesOf('smooth'), { task: 'regress' }), /ends in Softmax/);
});

test('an imported network goes on learning', async () => {
  const from = importTorch(bytesOf('deep'), { ...SCALING, classes: ['cod', 'fox', 'owl'] });
  const taught = await train(data, { from, lr: 0.02, epochs: 30 });
  assert.ok(from.evaluate(data).accuracy < 0.7);
  assert.ok(taught.evaluate(data).accuracy > 0.95);
});

test('the command imports, inspects and predicts', async () => {
  await output('import deep --classes a,b,c --center 0,1,2,10 --scale 1/2 --out model', { cwd });
  const lines = (await output('predict model x.npy --format jsonl', { cwd })).trim().split('\n');
  const answers = lines.map((line) => numbersIn(JSON.parse(line), ['a', 'b', 'c']));
  assertNumbersAgree(await load(bytesOf('model')), answers, expected.deep);
  const shown = await output('inspect model', { cwd });
  assert.match(shown, /Imported from PyTorch/);
  assert.doesNotMatch(shown, /NaN|undefined/);
  await assertRefused('import model --out again', 1, /steepest model already/, { cwd });
});
