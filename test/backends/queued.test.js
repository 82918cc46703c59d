import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chooseBackend, columnIndex, Parameters, randomWarp, select, tensor } from 'steepest';
import { rowsOf } from '../../dist/graph/interpreter.js';
import { clock, input, random, variable } from '../../dist/graph/leaves.js';
import { assertNear, compiledBackends, randomMatrix, toSparse } from '../support/programs.js';

// What goes wrong when kernels are reordered, share a dispatch, or run long after they were asked for.

const weights = (name, rows, columns) =>
  variable(
    name,
    { rows, columns },
    randomMatrix(rows + name.length, rows, columns).values.map((value) => value / 4),
  );

/** The outputs and variables after `script`, which is given a way to take a step, and the executable. */
async function after(backend, { outputs = [], updates = [] }, script) {
  const executable = backend.compile({ outputs, updates: new Map(updates) });
  const state = { step: 0, rows: 0 };
  const step = (data, rows = data.x.rows) => {
    executable.run({ data, start: 0, rows }, { seed: 7, step: state.step++, learningRate: 0.5 });
    state.rows = rows;
  };
  await script(step, executable);
  await executable.settle();
  const results = [...outputs, ...updates.map(([target]) => target)].map((value) => {
    const values = new Float32Array(rowsOf(value, state.rows) * value.columns);
    executable.read(value, values);
    return values;
  });
  executable.release();
  return results;
}

async function assertAgree(program, script, tolerance = 1e-5) {
  const expected = await after(chooseBackend('reference'), program, script);
  for (const [name, backend] of Object.entries(compiledBackends)) {
    const found = await after(backend, program, script);
    for (const [at, values] of expected.entries()) assertNear(found[at], values, tolerance, `${name}: ${at}`);
  }
}

test('random shifts of byte images pick exactly the same pixels', async () => {
  const x = input('x', 75);
  const shift = random({ rows: x.rows, columns: 1 }, 0).mul(16).floor().sub(8);
  const moved = x.take(columnIndex(75).add(shift));
  const outputs = [moved, select(random(x, 1).greater(0.5), moved, -1), random(x, 2), moved.rowMax()];
  const data = { x: { rows: 9, columns: 75, values: Uint8Array.from({ length: 675 }, (_, at) => at * 7) } };
  await assertAgree({ outputs }, (step) => [step(data), step(data)], 0);
});

test('a random warp of colour images gives the same images', async () => {
  const warp = randomWarp({ height: 9, width: 11, channels: 3 });
  const outputs = [warp(input('x', 297), new Parameters(0).scope(true))];
  const data = { x: randomMatrix(1, 20, 297) };
  await assertAgree({ outputs }, (step) => [step(data), step(data)]);
});

test('a transpose holds the values from before the step, even where it is read in place', async () => {
  const x = input('x', 9);
  const [a, b, c] = ['a', 'bb', 'ccc'].map((name) => weights(name, 9, 9));
  const updates = [
    [a, b.matmul(a.transpose()).mul(0.5)],
    [b, a.add(1).div(3)],
    [c, c.transpose().sub(c.sum('row').mul(0.1))],
  ];
  const outputs = [x.matmul(a).matmul(b.transpose()), x.matmul(c.transpose())];
  const data = { x: randomMatrix(1, 9, 9) };
  await assertAgree({ outputs, updates }, (step) => [step(data), step(data), step(data)]);
});

test('batches may grow, shrink and change their storage between reads', async () => {
  const x = input('x', 40);
  const total = weights('total', 40, 3);
  const scores = x.matmul(tensor(randomMatrix(2, 40, 3)));
  const updates = [[total, total.add(x.matmulTransposed(scores))]];
  const few = toSparse(randomMatrix(3, 300, 40, 0.01));
  const bytes = { rows: 5, columns: 40, values: Uint8Array.from({ length: 200 }, (_, at) => at % 3) };
  await assertAgree({ outputs: [scores], updates }, (step) => {
    step({ x: randomMatrix(4, 3, 40) });
    step({ x: randomMatrix(5, 70, 40) });
    step({ x: few }, 100);
    step({ x: toSparse(randomMatrix(6, 128, 40)) });
    step({ x: bytes });
  });
});

test('a write or a release falls between the right steps', async () => {
  const count = variable('count', { rows: 1, columns: 1 });
  const updates = [[count, count.add(clock('step')).add(input('x', 1).sum())]];
  const data = { x: { rows: 2, columns: 1, values: Float32Array.of(1, 2) } };
  const script = async (step, executable) => {
    const steps = (times) => Array.from({ length: times }, () => step(data));
    steps(70);
    executable.write(count, Float32Array.of(-5));
    steps(70);
    executable.release();
    const settled = executable.settle();
    steps(3);
    await settled;
    executable.release();
    steps(2);
  };
  await assertAgree({ updates }, script, 0);
});

test('a ReLU and a flush of tiny values pass a NaN on, so that an overflow is reported', async () => {
  const x = input('x', 2).exp();
  const data = { x: { rows: 1, columns: 2, values: Float32Array.of(100, 0) } };
  const difference = x.sub(input('y', 2).exp());
  const outputs = [difference.max(0), select(tensor(1e-17).greater(difference.abs()), 0, difference)];
  for (const [name, backend] of Object.entries(compiledBackends)) {
    const found = await after(backend, { outputs }, (step) => step({ ...data, y: data.x }));
    for (const values of found) assert.deepEqual([...values], [Number.NaN, 0], name);
  }
});

test('a compensated sum keeps what rounding drops', async () => {
  const sum = variable('sum', { rows: 1, columns: 1 }, Float32Array.of(2 ** 24));
  const excess = variable('excess', sum);
  const corrected = input('x', 1).sum().sub(excess);
  const next = sum.add(corrected);
  const updates = [
    [sum, next],
    [excess, next.sub(sum).sub(corrected)],
  ];
  const data = { x: { rows: 1, columns: 1, values: Float32Array.of(0.25) } };
  for (const [name, backend] of Object.entries(compiledBackends)) {
    const [[total], [surplus]] = await after(backend, { updates }, (step) => {
      for (let count = 0; count < 21; count++) step(data);
    });
    assert.equal(total - surplus, 2 ** 24 + 5.25, name);
  }
});
