// Files whose checksum is right, and whose contents are not.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { columnIndex, dense, load, train } from 'steepest';
import { assertRefused } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { edited, storedFile } from '../support/model-files.js';

const changed = (name, edit) => edited(storedFile(`${name}.safetensors`), edit);
const first = ({ features }, kind) => features.features.find((feature) => feature.kind === kind);
const set = Object.assign;

/** Adds to the output the sum of the column that `build` makes from the input, with the `add` that it is given. */
function inflate({ graph }, build) {
  const add = (op, rows, columns, ...operands) => graph.push({ op, rows, columns, operands }) - 1;
  const output = graph.length - 1;
  const x = graph.findIndex(({ op }) => op === 'input');
  add('add', -1, graph[output].columns, output, build(add, add('rowSum', -1, 1, x)));
}

function square(add, size) {
  const row = add('columnIndex', 1, size);
  return add('mul', size, size, row, add('transpose', size, 1, row));
}

const total = (add, matrix, size) => add('rowSum', 1, 1, add('columnSum', 1, size, matrix));

const CASES = {
  'an extra category': [
    'classify',
    (s) => first(s, 'category').categories.push('more'),
    /sum of its features' widths/,
  ],
  'a category twice': [
    'classify',
    (s) => first(s, 'category').categories.fill('red'),
    /categories must have no item twice/,
  ],
  'an unknown kind': [
    'classify',
    (s) => set(first(s, 'number'), { kind: 'money' }),
    /features\.features\[0\]\.kind must be one of number, date/,
  ],
  'a centre that is text': [
    'classify',
    (s) => set(first(s, 'number').scaled, { center: '1' }),
    /scaled\.center must be a number/,
  ],
  'falling edges': [
    'classify-numbers',
    (s) => first(s, 'number').edges.reverse(),
    /edges must have rising items/,
  ],
  'a word too few': ['text', (s) => first(s, 'text').words.pop(), /a count for each term/],
  'a short centre': ['vectors', (s) => first(s, 'vector').center.pop(), /a centre and a scale that fit/],
  'an image of another size': [
    'images',
    (s) => set(first(s, 'vector').image, { width: 1e5 }),
    /an image that fits/,
  ],
  'an unknown task': [
    'classify',
    (s) => set(s.targets, { task: 'rank' }),
    /targets\.task must be one of classify/,
  ],
  'a class twice': ['classify', (s) => s.targets.classes.fill('cod'), /classes must have no item twice/],
  'an extra class': [
    'classify',
    ({ targets }) => targets.classes.push('yak') && targets.priors.push(0.1),
    /outputs that fits its targets/,
  ],
  'a target without a scale': [
    'regress',
    (s) => set(s.targets.scales[0], { scale: null }),
    /scale must be a number above 0/,
  ],
  'several targets in one cell': [
    'regress-vector',
    (s) => set(s.targets, { layout: 'cell' }),
    /one output for one cell/,
  ],
  'layers that it does not hold': [
    'checkpoint',
    (s) => set(s.recipe, { hidden: [1e5, 1e5] }),
    /weights of its recipe's layers/,
  ],
  'no history': ['classify', (s) => set(s.run, { history: null }), /run\.history must be a list/],
  'a graph that is no list': ['classify', (s) => set(s, { graph: {} }), /graph must be a list/],
  'an input of another name': ['classify', (s) => set(s.graph[0], { name: 'y' }), /one input, x/],
  'a transposed tensor': [
    'classify',
    (_, tensors) => tensors.get('0.weight').shape.reverse(),
    /needs a tensor "0.weight"/,
  ],
  'a sum over the batch': [
    'vectors',
    (s) => inflate(s, (add, x) => add('columnSum', 1, 1, x)),
    /"columnSum"\) is not valid/,
  ],
  'an operand too many': [
    'vectors',
    (s) => inflate(s, (add, x) => add('rowMax', -1, 1, x, x)),
    /"rowMax"\) is not valid/,
  ],
  'a row of a billion values': [
    'vectors',
    (s) => inflate(s, (add, x) => add('rowSum', -1, 1, add('broadcast', -1, 1e9, x))),
    /needs 1000000\d+ values/,
  ],
  'a large matrix made of nothing': [
    'vectors',
    (s) => inflate(s, (add) => total(add, square(add, 3e4), 3e4)),
    /needs 9000\d+ values/,
  ],
  'a product that costs more than its operands': [
    'vectors',
    (s) =>
      inflate(s, (add) => {
        const matrix = square(add, 700);
        return total(add, add('matmul', 700, 700, matrix, matrix), 700);
      }),
    /needs 343\d+ multiplications/,
  ],
  'an endless chain': [
    'vectors',
    (s) =>
      inflate(s, (add, x) => Array.from({ length: 30_000 }).reduce((last) => add('abs', -1, 1, last), x)),
    /needs 300\d+ nodes/,
  ],
};

for (const [name, [file, edit, message]] of Object.entries(CASES)) {
  test(`a file with ${name} is refused`, () =>
    assert.rejects(load(changed(file, edit)), { name: 'ModelFileError', message }));
}

test("a checkpoint's own section is checked", async () => {
  const { data } = JSON.parse(storedFile('expected.json')).checkpoints.checkpoint;
  const resume = changed('checkpoint', (s) => set(s.checkpoint, { steps: -1 }));
  await assert.rejects(
    train(data, { resume }),
    /^ModelFileError: .*checkpoint\.steps must be a whole number/,
  );
});

test('the command names the file and the field', () => {
  const cwd = folderWith({ model: changed('classify', (s) => set(s.run, { notes: 7 })) });
  return assertRefused('inspect model', 1, /^error: model: .*run\.notes must be a list/, { cwd });
});

test('a metric that overflowed, or a field of some other tool, costs no model', async () => {
  const model = await load(changed('regress', (s) => set(s.run.history[0], { loss: null, mine: 1 })));
  assert.deepEqual([model.history[0].loss, 'mine' in model.history[0]], [Number.NaN, false]);
});

test('a network that could not be loaded again is refused before it is trained', async () => {
  const network = (x, scope) => dense(2)(x.mul(columnIndex(2e6)).rowMax(), scope);
  const options = { preset: 'plain', network, onStart: assert.fail };
  await assert.rejects(
    train({ x: [[0], [1]], y: ['a', 'b'] }, options),
    /^UsageError: The network needs 4000\d+ values/,
  );
});
