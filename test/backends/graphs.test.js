import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  chooseBackend,
  columnIndex,
  concat,
  gather,
  gelu,
  gradients,
  logSoftmax,
  select,
  selu,
  sigmoid,
  softmax,
  softplus,
  sumTiles,
  tanh,
  tensor,
  tile,
} from 'steepest';
import { clock, input, random, variable } from '../../dist/graph/leaves.js';
import { topologicalSort } from '../../dist/graph/primitives.js';
import { Lowering } from '../../dist/plan/lower.js';
import { assertNear, compiledBackends, randomMatrix } from '../support/programs.js';

const CLOCK = { seed: 5, step: 3, learningRate: 0.25 };

/** Each takes a batch of rows, an earlier value of the same width, and a maker of variables. */
const STEPS = {
  matmul: (x, _, make, width) => x.matmul(make(x.columns, width)).div(Math.sqrt(x.columns)),
  tiedMatmul: (x, _, make, width) => x.matmul(make(width, x.columns).transpose()).div(Math.sqrt(x.columns)),
  covariance: (x, other) => x.matmul(tanh(x.matmulTransposed(other))).div(x.columns),
  bias: (x, _, make) => x.add(make(1, x.columns)),
  gain: (x, _, make) => x.mul(make(1, 1)),
  skip: (x, other) => x.sub(other),
  gate: (x, other) => sigmoid(other).mul(x),
  tanh,
  softplus,
  softmax,
  logSoftmax,
  rowNorm: (x) => x.div(x.square().mean('row').add(1).sqrt()),
  centre: (x) => x.sub(x.mean('column')),
  spread: (x) => x.mean('row').add(x.mean()).broadcast(x),
  logarithm: (x) => x.square().add(0.5).log(),
  noise: (x) => select(random(x, 0).greater(0.3), x, random({ rows: 1, columns: x.columns }, 1)),
  position: (x) => x.add(columnIndex(x.columns).div(x.columns)).mul(clock('learningRate').add(1)),
  cos: (x) => x.cos(),
  slice: (x, _, __, width) => x.slice(Math.min(width, x.columns) - 1),
  concat: (x, other) => concat(x, other.slice(0, 1), other).slice(0, Math.min(150, 2 * x.columns + 1)),
  tiles: (x, _, make, width) => {
    const count = 1 + (width % 7);
    return sumTiles(tile(x, count).mul(make(1, count * x.columns)), x.columns).div(count);
  },
  lookUp: (x, _, make, width) =>
    x.add(
      gather(
        make(width, x.columns),
        random({ rows: x.rows, columns: 1 }, 3)
          .mul(width + 2)
          .sub(1),
      ),
    ),
  shuffle: (x) =>
    x.add(x.detach().take(random(x, 2).mul(2).floor().mul(x.columns).sub(columnIndex(x.columns)))),
};

function build({ inputs, steps }) {
  const variables = [];
  const make = (rows, columns) => {
    const { values } = randomMatrix(variables.length, rows, columns);
    variables.push(variable(`v${variables.length}`, { rows, columns }, values));
    return variables.at(-1);
  };
  const values = [input('x', inputs).mul(make(1, inputs))];
  for (const [name, width] of steps) {
    const x = values.at(-1);
    values.push(
      STEPS[name](
        x,
        values.find(({ columns }) => columns === x.columns),
        make,
        width,
      ),
    );
  }
  const loss = tanh(values.at(-1)).square().mean();
  // `take` has no derivative, so a graph that reaches one through a variable is only run forward.
  const slopes = steps.some(([name]) => name === 'shuffle') ? variables : gradients(loss, variables);
  const updates = new Map(variables.map((each, at) => [each, each.sub(slopes[at].mul(0.1))]));
  return { outputs: [values.at(-1), loss, ...slopes.map((slope) => slope.add(0))], updates };
}

async function run(backend, program, batches) {
  const executable = backend.compile(program);
  for (const batch of batches) executable.run(batch, CLOCK);
  await executable.settle();
  const results = [...program.outputs, ...program.updates.keys()].map((value) => {
    const values = new Float32Array((value.rows < 0 ? batches.at(-1).rows : value.rows) * value.columns);
    executable.read(value, values);
    return values;
  });
  executable.release();
  return results;
}

async function assertAgreement(program, batches, tolerance) {
  const expected = await run(chooseBackend('reference'), program, batches);
  for (const [name, backend] of Object.entries(compiledBackends)) {
    const found = await run(backend, program, batches);
    for (const [at, values] of expected.entries())
      assertNear(found[at], values, tolerance, `${name}: result ${at}`, 0.1);
  }
}

test('random graphs and their gradients agree between the backends, through a short last batch', async () => {
  const size = fc.constantFrom(1, 3, 17, 100);
  const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), size), {
    minLength: 1,
    maxLength: 6,
    size: 'max',
  });
  const agrees = fc.asyncProperty(
    fc.record({ inputs: size, steps }),
    size,
    size,
    async (graph, first, second) => {
      const data = { x: randomMatrix(9, 200, graph.inputs) };
      const batches = [
        { data, start: 0, rows: first },
        { data, start: 100, rows: second },
      ];
      await assertAgreement(build(graph), batches, 2e-4);
    },
  );
  await fc.assert(agrees, { seed: 2, numRuns: 110, endOnFailure: true });
});

test('matmuls deep enough to go in parts agree', async () => {
  const data = { x: randomMatrix(1, 300, 1100, 0.1) };
  const batch = { data, start: 0, rows: 300 };
  await assertAgreement(build({ inputs: 1100, steps: [['matmul', 20]] }), [batch, batch], 1e-4);
});

test('every update reads the values from before the step', async () => {
  const [a, b] = [1, 2].map((seed) =>
    variable(`${seed}`, { rows: 70, columns: 70 }, randomMatrix(seed, 70, 70).values),
  );
  const updates = new Map([
    [a, b],
    [b, a.matmul(b).div(9)],
  ]);
  const batch = { data: {}, start: 0, rows: 1 };
  await assertAgreement({ outputs: [], updates }, [batch, batch], 1e-5);
});

test('a gradient through the largest value of a row goes to that value', async () => {
  const x = variable('x', { rows: 2, columns: 3 }, Float32Array.of(1, 5, 2, -3, -4, -3));
  const program = { outputs: gradients(x.rowMax().sum(), [x]), updates: new Map() };
  for (const backend of Object.values(compiledBackends)) {
    const [found] = await run(backend, program, [{ data: {}, start: 0, rows: 1 }]);
    assert.deepEqual([...found], [0, 1, 0, 0.5, 0, 0.5]);
  }
});

const range = (from, to) => Float32Array.from({ length: 2001 }, (_, at) => from + ((to - from) * at) / 2000);

for (const [name, f, values, floor] of [
  ['exp', (x) => x.exp(), range(-87, 88), 0],
  ['log', (x) => x.log(), range(-87, 88).map(Math.exp), 1],
  ['cos', (x) => x.cos(), range(-300, 300), 1],
  ['tanh', tanh, range(-3, 3).map((x) => x ** 5), 0],
  ['sigmoid', sigmoid, range(-80, 80), 0],
  ['softplus', softplus, range(-80, 200), 0],
  ['softplus near 0', softplus, range(-3, 3), 0],
  ['the gradient of softplus', (x) => gradients(softplus(x).sum(), [x])[0], range(-80, 80), 0],
]) {
  test(`${name} is accurate over its whole range`, async () => {
    const [expected] = f(variable('x', { rows: 1, columns: values.length }, values)).toArray();
    for (const [label, backend] of Object.entries(compiledBackends)) {
      const found = await applied(backend, f, values);
      const tolerance = backend.name === 'webgpu' ? 2e-5 : 2e-6;
      for (const [at, value] of expected.entries())
        assertNear([found[at]], [value], tolerance, `${label}, ${values[at]}`, floor);
    }
  });
}

const FAR = Float32Array.of(-1e9, -1000, -100, 100, 1000, 1e9);

/** What `f` gives on `backend` for one row of `values`. */
async function applied(backend, f, values) {
  const batch = { data: { x: { rows: 1, columns: values.length, values } }, start: 0, rows: 1 };
  const [found] = await run(backend, { outputs: [f(input('x', values.length))], updates: new Map() }, [
    batch,
  ]);
  return found;
}

test('no activation or gradient of one lets exp overflow, which WGSL leaves undefined', async () => {
  for (const f of [sigmoid, tanh, softplus, gelu, selu, softmax, logSoftmax]) {
    const x = variable('x', { rows: 1, columns: FAR.length }, FAR);
    const lowering = new Lowering();
    const lowered = [f(x), ...gradients(f(x).square().sum(), [x])].map((root) => lowering.of(root));
    const powers = topologicalSort(lowered).filter(({ node }) => node.op === 'exp');
    const largest = Math.max(...powers.flatMap(({ operands }) => operands[0].toArray().flat()));
    assert.ok(powers.length > 0 && largest <= 87, `${f.name} takes e to the ${largest}`);
  }
});

test('sigmoid, tanh and softplus reach their limits', async () => {
  for (const [label, backend] of Object.entries(compiledBackends)) {
    for (const f of [sigmoid, tanh, softplus]) {
      const found = await applied(backend, f, FAR);
      for (const [at, value] of f(tensor(FAR)).toArray()[0].entries())
        assertNear([found[at]], [value], 1e-6, `${label}, ${f.name}(${FAR[at]})`, 1e-30);
    }
  }
});

test('a chain too long for one kernel is split over several', async () => {
  const chain = (x) => Array.from({ length: 1200 }).reduce((value) => tanh(value).add(x), x);
  const values = Float32Array.of(-0.5, 0.25, 2);
  const expected = await applied(chooseBackend('reference'), chain, values);
  for (const [label, backend] of Object.entries(compiledBackends))
    if (backend.name !== 'webgpu') assertNear(await applied(backend, chain, values), expected, 1e-5, label);
});
