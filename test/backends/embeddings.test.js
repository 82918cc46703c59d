import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  adam,
  adamw,
  dense,
  embedding,
  meanSquaredError,
  Parameters,
  sequential,
  sgd,
  Trainer,
  tensor,
  withWeightAverage,
} from 'steepest';
import { input } from '../../dist/graph/leaves.js';
import { ZERO_CLOCK } from '../../dist/graph/primitives.js';
import { planProgram } from '../../dist/plan/fuse.js';
import { traceStep } from '../../dist/training/step.js';
import { allBackends, assertNear, randomMatrix, toSparse } from '../support/programs.js';

const ROWS = 40;
const definition = (optimizer, clipNorm) => ({
  network: sequential(embedding(ROWS, 70), dense(1)),
  loss: meanSquaredError,
  optimizer,
  clipNorm,
});

/** The table before and after a step on each list of indices. */
async function trainTable(backend, optimizer, lists, clipNorm) {
  const x = lists.flat().map((index) => [index]);
  const data = { x, y: x.map(([index]) => index % 3) };
  const trainer = new Trainer({ ...definition(optimizer, clipNorm), data, backend });
  const tables = [trainer.parameters[0].node.values.slice()];
  let start = 0;
  for (const { length } of lists) {
    trainer.step({ data: trainer.data, start, rows: length });
    start += length;
    await trainer.takeMetrics();
    tables.push(trainer.parameters[0].node.values.slice());
  }
  trainer.release();
  return tables;
}

const changedRows = (before, after) => [
  ...new Set([...before.keys()].filter((at) => before[at] !== after[at]).map((at) => Math.floor(at / 70))),
];

for (const [name, backend] of Object.entries(allBackends)) {
  test(`${name}: a sparse update changes its own rows alone, as a dense one would change them`, async () => {
    const lists = [
      [3, 39, 3, 17, 3],
      [5, 17, 5],
    ];
    const [start, first, second] = await trainTable(backend, adamw({ learningRate: 0.1 }), lists);
    assert.deepEqual(changedRows(start, first), [3, 17, 39]);
    assert.deepEqual(changedRows(first, second), [5, 17]);
    // Plain descent leaves a row with no gradient alone anyway, so the two ways must agree, clipping included.
    const plain = sgd({ learningRate: 0.1 });
    const sparse = await trainTable(backend, plain, lists, 0.5);
    const whole = await trainTable(allBackends.reference, { ...plain, sparse: false }, lists, 0.5);
    assertNear(sparse[2], whole[2], 1e-6);
  });

  test(`${name}: fixed columns are taken from sparse rows`, async () => {
    const matrix = randomMatrix(1, 9, 50, 0.3);
    const output = input('x', 50).take(tensor([49, 0, 7, 7]));
    const executable = backend.compile({ outputs: [output], updates: new Map() });
    executable.run({ data: { x: toSparse(matrix) }, start: 0, rows: 9 }, ZERO_CLOCK);
    await executable.settle();
    const found = new Float32Array(36);
    executable.read(output, found);
    executable.release();
    const expected = Array.from({ length: 9 }, (_, row) =>
      [49, 0, 7, 7].map((at) => matrix.values[row * 50 + at]),
    );
    assertNear(found, expected, 0);
    assert.equal(planProgram([output], new Map(), ['x']).sparseInputs.size, 1);
  });
}

test('no kernel of a sparse update passes over the table, unless its weights are averaged', () => {
  const passes = (optimizer) => {
    const shape = { inputs: 1, targets: 1, weighted: false };
    const { updates } = traceStep(definition(optimizer, 1), shape, new Parameters());
    return planProgram([], updates)
      .kernels.filter((kernel) => kernel.shape.rows === ROWS)
      .map(({ source }) => source?.node.op);
  };
  assert.deepEqual(passes(adam()), ['scatterAddUsed', 'setRows', 'setRows', 'setRows']);
  assert.ok(passes(withWeightAverage(adam(), 0.1)).includes('scatterAdd'));
});
