import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import {
  adam,
  chooseBackend,
  crossEntropy,
  DivergenceError,
  dense,
  exponentialDecay,
  load,
  loadDigits,
  relu,
  sequential,
  softmax,
  tensor,
  toMatrix,
  train,
} from 'steepest';
import { tensorsOf } from '../../dist/backends/backend.js';
import { BACKEND_NAMES } from '../../dist/backends/choose.js';
import { Random } from '../../dist/core/random.js';
import { readCheckpoint } from '../../dist/fit/checkpoint.js';
import { splitRows } from '../../dist/selection/split.js';
import { rowNumbers } from '../../dist/training/batches.js';
import { blobs, QUICK, recordsFor } from '../support/problems.js';

const data = blobs(['a', 'b', 'c']);
const CPU_BACKENDS = BACKEND_NAMES.filter((name) => name !== 'webgpu');

function noise(rows, columns) {
  const random = new Random(3);
  const x = Array.from({ length: rows }, () => Array.from({ length: columns }, () => random.normal()));
  return { x, y: x.map(() => random.below(2)) };
}

test('plain softmax regression takes the textbook step from the textbook start', async () => {
  const random = new Random(1);
  const [rows, columns] = [6, 400];
  const values = Uint8Array.from({ length: rows * columns }, () => random.below(256));
  const y = [0, 1, 2, 0, 1, 1];
  const options = { preset: 'plain', hidden: [], optimizer: 'sgd', batchSize: rows, epochs: 1 };
  const start = (await train({ x: { rows, columns, values }, y }, { ...options, lr: 1e-30 })).weights[
    '0.weight'
  ].values;
  const deviation = Math.sqrt(start.reduce((sum, weight) => sum + weight ** 2, 0) / start.length);
  assert.ok(Math.abs(deviation - 0.01) < 0.001);

  const { weights, recipe, history } = await train(
    { x: { rows, columns, values }, y },
    { ...options, lr: 0.1 },
  );
  const x = tensor({ rows, columns, values }).div(255);
  const w = tensor({ rows: columns, columns: 3, values: start });
  const errors = softmax(x.matmul(w)).sub(
    tensor(y.map((label) => [0, 1, 2].map((at) => Number(at === label)))),
  );
  const expected = w
    .sub(x.matmulTransposed(errors).mul(0.1 / rows))
    .toArray()
    .flat();
  assert.ok(expected.every((weight, at) => Math.abs(weight - weights['0.weight'].values[at]) < 1e-6));
  for (const part of ['validation', 'patience', 'labelSmoothing', 'weightDecay', 'dropout', 'warmup'])
    assert.equal(recipe[part], 0, part);
  assert.deepEqual(Object.keys(history[0]), ['epoch', 'loss', 'accuracy', 'lr', 'seconds']);
});

test('an option overrides its own part of a preset, and the plan shows the result', async () => {
  const plans = [];
  const usual = await train(data, { epochs: 1 });
  const model = await train(data, {
    epochs: 1,
    activation: 'tanh',
    lr: undefined,
    onStart: (plan) => plans.push(plan),
  });
  assert.deepEqual(model.recipe, { ...usual.recipe, activation: 'tanh' });
  assert.deepEqual(
    plans.map(({ recipe, parameters }) => [recipe, parameters]),
    [[model.recipe, model.parameters]],
  );
});

test('decay options choose the exponential schedule', async () => {
  const { history } = await train(data, {
    ...QUICK,
    epochs: 3,
    batchSize: 10,
    decayRate: 0.5,
    staircase: true,
  });
  assert.deepEqual(
    history.map(({ lr }) => lr),
    [0.1, 0.05, 0.025],
  );
});

for (const loss of ['binary-cross-entropy', 'mse']) {
  test(`classes are learned by ${loss}, with probabilities that sum to 1`, async () => {
    const model = await train(data, { ...QUICK, loss, epochs: 40 });
    const { probabilities } = model.predict([0, 1, 0]);
    assert.ok(probabilities.b > 0.9);
    assert.ok(Math.abs(probabilities.a + probabilities.b + probabilities.c - 1) < 1e-12);
  });
}

test('bad matrices get the same error on every backend', async () => {
  for (const backend of CPU_BACKENDS) {
    const refuses = (x, y, pattern, more) =>
      assert.rejects(train({ x, y }, { ...QUICK, backend, ...more }), {
        name: 'DataError',
        message: pattern,
      });
    await refuses(
      [
        [1, 2],
        [3, Number.NaN],
      ],
      [0, 1],
      /^row 2, column 2: x holds NaN/,
    );
    await refuses(
      { rows: 2, columns: 1, values: Float32Array.of(1, Infinity) },
      [0, 1],
      /^row 2, column 1: x holds Infinity/,
    );
    await refuses([[1, 2], [3]], [0, 1], /^row 2: this row of x has 1 values/);
    await refuses([[1], [3]], [0, Number.NaN], /^row 2: y holds NaN/);
    await refuses([[1], [3]], [0, 1, 1], /x has 2 rows and y has 3/);
    for (const label of [3, -1])
      await refuses([[1], [2], [3]], [0, label, 1], /^row 2, column "y": -?\d is not one of the 3 classes/, {
        classes: [0, 1, 2],
      });
    const model = await train(data, { ...QUICK, backend });
    assert.throws(() => model.predict([1, 2]), /have 2 values each, but the model takes 3/);
    assert.throws(() => model.predict([[1, 2]]), /has 2 values, but the model was trained on 3/);
    assert.throws(() => model.predict(Float32Array.of(1, Number.NaN, 0)), /column 2: x holds NaN/);
    assert.throws(
      () =>
        model.predict([
          [0, 0, 0],
          [3e38, -3e38, 3e38],
        ]),
      /^DataError: row 2: the model overflows/,
    );
  }
});

test('a mistake in the test rows is found before training', async () => {
  const onEpoch = () => assert.fail('training began');
  await assert.rejects(train(data, { ...QUICK, test: { x: [[1]], y: ['a'] }, onEpoch }), /has 1 values/);
});

test('a rate that overflows stops the run, and no checkpoint holds a NaN', async () => {
  const checkpoints = [];
  const options = {
    ...QUICK,
    target: 'price',
    optimizer: 'sgd',
    lr: 1000,
    checkpoint: (bytes) => checkpoints.push(bytes),
  };
  await assert.rejects(
    train(recordsFor('price', 40), options),
    (error) =>
      error instanceof DivergenceError &&
      error.message.includes(`epoch ${checkpoints.length + 1}, at a learning rate of 1000`),
  );
  assert.ok((await load(checkpoints.at(-1))).weights['0.weight'].values.every(Number.isFinite));
});

test('a model no better than guessing says so, beside the baseline', async () => {
  const heard = [];
  const model = await train(noise(600, 2), { ...QUICK, lr: 0.01, onNote: (note) => heard.push(note) });
  assert.match(model.notes.join(), /no better than guessing: accuracy 0\.5\d*, beside a baseline of 0\.5/);
  assert.deepEqual(heard, model.notes);
  assert.doesNotMatch((await train(data, QUICK)).notes.join(), /guessing/);
});

test('losses of 1, 1, 1, 1 and 6 at batch size 4 make an epoch loss of 2', async () => {
  const network = (x, scope) => dense(1)(x, scope).mul(0).add(x);
  const rows = { x: [[1], [1], [1], [1], [6]], y: [0.5, 1.5, 2.5, 3.5, 4.5] };
  const model = await train(rows, {
    preset: 'plain',
    vectors: 'none',
    network,
    loss: (output) => output,
    batchSize: 4,
    epochs: 1,
  });
  assert.equal(model.history[0].loss, 2);
});

test('few rows, a last batch of one and one feature train; no rows and one class do not', async () => {
  const line = { x: [[-2], [-1], [1], [2], [3]], y: ['low', 'low', 'high', 'high', 'high'] };
  for (const options of [{}, { ...QUICK, batchSize: 1000 }, { ...QUICK, batchSize: 4 }])
    assert.equal((await train(line, options)).evaluate(line).accuracy, 1);
  await assert.rejects(train([], { target: 'y' }), /no rows/);
  await assert.rejects(train({ x: [], y: [] }), /no rows/);
  await assert.rejects(train({ x: [[1], [2]], y: ['a', 'a'] }), /every training row has the target "a"/);
  await assert.rejects(
    train({ x: [[1], [2]], y: [0.1, 0.1] }, { task: 'regress' }),
    /every training row has the target 0.1/,
  );
});

test('wrong options are refused with the choices', async () => {
  const refusals = [
    [{ optimizer: 'adma' }, /`optimizer` must be one of sgd, adam, adamw.*, not "adma"/],
    [{ epochs: 'ten' }, /`epochs` must be a whole number of 1 or more, not "ten"/],
    [{ learningRate: 0.1 }, /no option "learningRate"\. The options are .*\blr\b/],
    [{ hidden: 128 }, /`hidden` must be a list/],
    [{ validation: 1 }, /`validation` must be at least 0 and below 1/],
    [{ optimizer: adam(), lr: 0.1 }, /`lr` has no effect beside your own `optimizer`/],
    [{ optimizer: 'adam', momentum: 0.9 }, /`momentum` has no effect/],
    [{ classWeights: { d: 2 } }, /names "d", which is no class\. The classes are "a", "b", "c"/],
  ];
  for (const [options, message] of refusals)
    await assert.rejects(train(data, options), { name: 'UsageError', message });
  await assert.rejects(
    train(recordsFor('price', 9), { target: 'price', loss: 'cross-entropy' }),
    /task is regress, so `loss` must be mse/,
  );
  await assert.rejects(
    train(recordsFor('kind', 9)),
    /Name the column to predict with `target`\. The columns are "u", "v", "colour", "kind"/,
  );
});

test('30 rows sorted by class give a seeded, stratified third', () => {
  const strata = rowNumbers(30).map((row) => row / 10);
  const split = (seed) => splitRows(rowNumbers(30), 1 / 3, seed, strata);
  const { training, validation } = split(0);
  assert.deepEqual(
    [0, 1, 2].map((stratum) => validation.filter((row) => strata[row] === stratum).length).sort(),
    [3, 3, 4],
  );
  assert.deepEqual(Uint32Array.of(...training, ...validation).sort(), rowNumbers(30));
  assert.deepEqual(split(0).validation, validation);
  assert.notDeepEqual(split(1).validation, validation);
});

test('a class of one row stays in training', async () => {
  const { x, y } = blobs(['a', 'b', 'c'], 20);
  for (const seed of [0, 1, 2, 3]) {
    const model = await train(
      { x: x.slice(0, 41), y: y.slice(0, 41) },
      { ...QUICK, validation: 0.9, epochs: 40, seed },
    );
    assert.deepEqual([model.outputs, model.predict(x[40]).prediction], [3, 'c']);
  }
});

test("the best epoch's weights are returned, however training ends", async () => {
  // Two epochs down the slope, and then up it.
  const optimizer = {
    schedule: () => 0.1,
    update: ({ weight, gradient, learningRate, step }) => ({
      weight: weight.add(gradient.mul(learningRate).mul(step.greater(1.5).mul(2).sub(1))),
    }),
  };
  const options = { preset: 'plain', hidden: [], optimizer, validation: 0.3, epochs: 6 };
  const second = await train(data, { ...options, epochs: 2 });
  const stop = new AbortController();
  const endings = [
    ['finished', 6, { patience: 10 }],
    ['early', 5, { patience: 3 }],
    ['aborted', 4, { signal: stop.signal, onEpoch: ({ epoch }) => epoch === 4 && stop.abort() }],
  ];
  for (const [ending, epochs, more] of endings) {
    const model = await train(data, { ...options, ...more });
    assert.deepEqual([model.ending, model.history.length, model.bestEpoch], [ending, epochs, 2]);
    assert.deepEqual(model.weights, second.weights);
  }
});

test('a timer can abort a long epoch, and an abort before the first step rejects', async () => {
  const stop = new AbortController();
  const options = {
    ...QUICK,
    backend: 'reference',
    hidden: [64],
    batchSize: 1,
    lr: 0.001,
    signal: stop.signal,
  };
  const model = await train(noise(20_000, 4), { ...options, onStart: () => setTimeout(() => stop.abort()) });
  assert.deepEqual([model.ending, model.history], ['aborted', []]);
  assert.ok(model.weights['0.bias'].values.some((bias) => bias !== 0));
  await assert.rejects(train(data, options), { name: 'AbortError' });
});

test('an error in a callback ends training with that error', async () => {
  await assert.rejects(
    train(data, { ...QUICK, onEpoch: () => Promise.reject(new RangeError('mine')) }),
    RangeError,
  );
});

test('class and row weights of 1 and 19 act at batch size 1', async () => {
  const y = Array.from({ length: 100 }, (_, row) => (row % 2 ? 'b' : 'a'));
  const x = y.map((_, row) => [Math.floor(row / 2) % 2]);
  const options = { ...QUICK, optimizer: 'sgd', schedule: 'linear', batchSize: 1 };
  const byClass = await train({ x, y }, { ...options, classWeights: { b: 19 } });
  assert.ok(Math.abs(byClass.predict([0]).probabilities.b - 0.95) < 0.01);
  const rows = y.map((label, row) => ({ x: x[row], label, weight: label === 'b' ? 19 : 1 }));
  const byColumn = await train(rows, { ...options, target: 'label', rowWeights: 'weight' });
  const byList = await train({ x, y }, { ...options, rowWeights: rows.map(({ weight }) => weight) });
  assert.deepEqual([byColumn.weights, byList.weights], [byClass.weights, byClass.weights]);
  await assert.rejects(
    train({ x, y }, { rowWeights: y.map((_, row) => 1 - row) }),
    /row 3, column "rowWeights": -1 is no weight/,
  );
});

test('balanced weights give a rare class an even chance', async () => {
  const y = Array.from({ length: 40 }, (_, row) => (row < 4 ? 'rare' : 'common'));
  const model = await train(
    { x: y.map((_, row) => [row % 2]), y },
    { ...QUICK, batchSize: 40, classWeights: 'balanced' },
  );
  assert.ok(Math.abs(model.predict([0]).probabilities.rare - 0.5) < 0.05);
});

test("a user's own network, loss, optimizer and schedule train, and load without their code", async () => {
  const network = (x, scope) => {
    const hidden = relu(dense(3)(x, scope)).mul(tensor([1, 2, 3]));
    return softmax(dense(3)(hidden.add(x), scope));
  };
  const optimizer = adam({
    learningRate: exponentialDecay({ learningRate: 0.1, decayRate: 0.9, decaySteps: 10 }),
  });
  const model = await train(data, {
    preset: 'plain',
    network,
    loss: crossEntropy,
    optimizer,
    epochs: 30,
    validation: 0.2,
  });
  const loaded = await load(model.toBytes());
  assert.ok(loaded.predict([0, 0, 1]).probabilities.c > 0.95);
  assert.deepEqual(
    [loaded.recipe.hidden, loaded.recipe.loss, loaded.recipe.optimizer],
    ['custom', 'custom', 'custom'],
  );
  const { history } = await train(data, {
    preset: 'plain',
    epochs: 2,
    schedule: (step, steps) => (step + 1) / steps / 8,
  });
  assert.deepEqual(
    history.map(({ lr }) => lr),
    [0.0625, 0.125],
  );
});

test("the best epoch is chosen by the user's own loss", async () => {
  // The pinball loss of the 90% quantile, whose minimum is far from that of the squared error.
  const loss = (output, target) => target.sub(output).mul(0.9).max(output.sub(target).mul(0.1));
  const y = Array.from({ length: 500 }, (_, row) => row / 5);
  const model = await train(
    { x: y.map((_, row) => [row % 2]), y },
    { ...QUICK, loss, lr: 0.02, validation: 0.4, epochs: 25 },
  );
  assert.ok(Math.abs(model.predict([0]).prediction - 90) < 5);
});

test('a network of the wrong width, or with a softmax before a loss on logits, is refused with the fix', async () => {
  await assert.rejects(train(data, { network: dense(2) }), /End it with dense\(3\)/);
  await assert.rejects(train(data, { network: sequential(dense(3), softmax) }), /remove the softmax/);
});

test('a dense matrix reaches the backend uncopied, and a sparse one goes straight into the first product', async () => {
  const compiled = [];
  const backend = {
    name: 'watched',
    compile: (program, options) =>
      compiled.push({ program, options }) && chooseBackend().compile(program, options),
  };
  const x = toMatrix(data.x);
  await train({ x, y: data.y }, { backend, validation: 0.2, epochs: 1 });
  assert.equal(compiled[0].options.resident.x.values, x.values);

  const sparse = {
    rows: 2,
    columns: 3,
    offsets: Uint32Array.of(0, 1, 2),
    indices: Uint32Array.of(0, 2),
    values: Float32Array.of(8, 400),
  };
  const model = await train({ x: sparse, y: ['a', 'b'] }, { ...QUICK, backend });
  const readers = tensorsOf(compiled.at(-1).program).filter(({ operands }) =>
    operands.some(({ node }) => node.op === 'input'),
  );
  assert.deepEqual(
    readers.map(({ node }) => node.op),
    ['matmul'],
  );
  assert.deepEqual([...compiled.at(-2).options.resident.x.values, ...sparse.values], [1, 1, 8, 400]);
  const [, answer] = model.predict(sparse);
  for (const row of [[0, 0, 400], { x: [0, 0, 400] }])
    assert.ok(Math.abs(model.predict(row).probabilities.b - answer.probabilities.b) < 1e-6);
});

test('the process exits by itself after training on two threads, and after a callback throws', () => {
  const script = `
    import { train, loadDigits } from 'steepest';
    const values = Float32Array.from({ length: 512 * 256 }, (_, at) => Math.sin(at));
    const data = { x: { rows: 512, columns: 256, values }, y: Array.from({ length: 512 }, (_, row) => row % 2) };
    const options = { hidden: [256], batchSize: 128, epochs: 20, threads: 2 };
    console.log((await train(data, options)).predict(data.x).length);
    await train(data, { ...options, onEpoch() { throw new Error('mine'); } }).catch(({ message }) => console.log(message));`;
  const run = spawnSync(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: import.meta.dirname,
    encoding: 'utf8',
    timeout: 120_000,
  });
  assert.deepEqual([run.status, run.stdout, run.stderr], [0, '512\nmine\n', '']);
});

test('logits near -1000 and +1000 in one batch give exact losses, gradients and probabilities', async () => {
  const network = (x, scope) => x.add(scope.parameter('bias', { rows: 1, columns: 2 }, () => 0));
  const rows = {
    x: [
      [1000, 0],
      [-1000, -1000],
      [1000, 1000],
      [0, 1000],
    ],
    y: [1, 0, 1, 1],
  };
  for (const backend of CPU_BACKENDS) {
    const model = await train(rows, {
      preset: 'plain',
      vectors: 'none',
      network,
      optimizer: 'sgd',
      lr: 1,
      epochs: 1,
      backend,
    });
    assert.ok(Math.abs(model.history[0].loss - (1000 + 2 * Math.LN2) / 4) < 1e-4);
    assert.deepEqual([...model.weights.bias.values], [-0.25, 0.25]);
    const chances = model.predict(rows.x).map(({ probabilities }) => probabilities[1].toFixed(4));
    assert.deepEqual(chances, ['0.0000', '0.6225', '0.6225', '1.0000']);
  }
});

test("one gradient and then 2,000 steps of none leave no subnormal in the optimizer's state", async () => {
  // Only the row that comes first in the epoch's order has a value in the first column.
  const first = new Random(0, 'epoch 1').shuffle(rowNumbers(2001))[0];
  const x = Array.from({ length: 2001 }, (_, row) => [Number(row === first), row % 2]);
  const options = { ...QUICK, vectors: 'none', batchSize: 1, epochs: 1 };
  for (const backend of CPU_BACKENDS) {
    const checkpoints = [];
    await train(
      { x, y: x.map(([, odd]) => odd) },
      { ...options, backend, checkpoint: (bytes) => checkpoints.push(bytes) },
    );
    const { tensors } = readCheckpoint(checkpoints[0]).state;
    assert.deepEqual([tensors.get('0.weight:m')[0], tensors.get('0.weight:v')[0] > 1e-6], [0, true]);
  }
});

test('a data set from a reader brings its own target, task and test rows', async () => {
  const digits = await loadDigits();
  const model = await train(digits, { hidden: [], epochs: 2 });
  assert.deepEqual(
    [model.task, model.targets, model.test.rows],
    ['classify', digits.train.target, digits.test.rows],
  );
  const numbers = {
    rows: 4,
    columns: [
      { kind: 'numbers', name: 'a', values: Float64Array.of(1, 5, 2, 7) },
      { kind: 'numbers', name: 'b', values: Float64Array.of(0.5, 1.5, 0.5, 1.5) },
    ],
    target: ['b'],
    task: 'classify',
  };
  assert.deepEqual((await train(numbers, { epochs: 1 })).classes, [0.5, 1.5]);
  assert.deepEqual((await train(numbers, { epochs: 1, target: 'a' })).targets, ['a']);
});
