// AVX-512 kernels, on the emulator, so that they run on machines without AVX-512 too.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as steepest from 'steepest';
import { agreesWithWasm } from '../../dist/backends/cpu/targets/cross-check.js';
import { TRAINING_VARIANTS } from '../../dist/backends/cpu/training-variants.js';
import { input } from '../../dist/graph/leaves.js';
import { host } from '../../dist/node/host.js';
import { confinedTarget, emulatedTarget } from '../support/emulator/target.js';
import { assertNear, cpuWith, randomLabels, randomMatrix, toSparse } from '../support/programs.js';
import { needsBinutils } from '../support/toolchain.js';

const { adam, chooseBackend, dense, dropout, Predictor, relu, sequential, sgd, tanh, Trainer } = steepest;

test('the check against WebAssembly passes', needsBinutils, () =>
  assert.equal(agreesWithWasm(emulatedTarget('avx512')), true),
);

test('and fails if one kind of instruction goes wrong', needsBinutils, () => {
  const faults = [
    ['vsubps', 'vaddps'],
    ['vminps', 'vmaxps'],
    ['vfmadd231ps', 'vmulps'],
    ['vcmpgt_oqps', 'vcmpneqps'],
    ['vpsrld', 'vpslld'],
    [/(vshuff32x4.*)0x4e/, '$10xb1'],
    [/(vblendmps \w+)\{k1\}/, '$1'],
    [/kxnorw.*/, 'nop'],
    ['{z}', ''],
    [/zmm28/g, 'zmm12'],
  ];
  for (const fault of faults) {
    const target = emulatedTarget('avx512', { rewrite: (text) => text.replace(...fault) });
    assert.equal(agreesWithWasm(target), false, String(fault));
  }
});

/** Rows with single zeros and with long runs of them. */
function rowsOf(storage, rows, columns) {
  const { values } = randomMatrix(1, rows, columns, 0.6);
  const floats = { rows, columns, values: values.map((value, at) => (Math.floor(at / 21) % 3 ? value : 0)) };
  if (storage === 'sparse') return toSparse(floats);
  return storage === 'floats'
    ? floats
    : { ...floats, values: Uint8Array.from(floats.values, (value) => 60 * Math.abs(value)) };
}

async function train(
  { storage, batchSize, inputs, layers, classes, loss = steepest.softmaxCrossEntropy, ...options },
  backend,
) {
  // The last batch is short, so that an earlier one's rows lie beyond it.
  const rows = Math.ceil(1.3 * batchSize);
  const trainer = new Trainer({
    data: { x: rowsOf(storage, rows, inputs), y: randomLabels(1, rows, classes) },
    network: sequential(...(storage === 'bytes' ? [(x) => x.mul(1 / 255)] : []), ...layers, dense(classes)),
    loss: loss,
    optimizer: sgd({ learningRate: 0.1, momentum: 0.5 }),
    classes,
    backend,
    ...options,
  });
  const metrics = await trainer.runEpoch({ batchSize, epoch: 1 });
  trainer.release();
  return { trainer, results: new Map([['loss', [metrics.loss]], ...trainer.state().tensors]) };
}

function assertAlike(found, expected, label) {
  for (const [name, values] of expected.results)
    assertNear(found.results.get(name), values, 1e-4, `${label}: ${name}`, 0.01);
}

const NETWORKS = {
  'one input and one row': {
    storage: 'floats',
    batchSize: 1,
    inputs: 1,
    layers: [dense(1), tanh],
    classes: 2,
  },
  'dropout and Adam': {
    storage: 'floats',
    batchSize: 19,
    inputs: 17,
    layers: [dense(33), relu, dropout(0.3)],
    classes: 3,
    optimizer: adam(),
  },
  'sparse rows': { storage: 'sparse', batchSize: 21, inputs: 90, layers: [dense(70), relu], classes: 17 },
  'bytes and clipping': {
    storage: 'bytes',
    batchSize: 7,
    inputs: 131,
    layers: [],
    classes: 49,
    loss: steepest.sigmoidCrossEntropy,
    clipNorm: 0.1,
  },
};

for (const [name, network] of Object.entries(NETWORKS)) {
  test(`a network trains and predicts as the reference does: ${name}`, needsBinutils, async (t) => {
    const backend = cpuWith({ target: confinedTarget(t, 'avx512') });
    const [found, expected] = [await train(network, backend), await train(network, 'reference')];
    assertAlike(found, expected, name);
    const { output, data } = found.trainer;
    const predict = (on) => new Predictor(output, { backend: on }).predict(data.x);
    assertNear(predict(backend), predict('reference'), 2e-5, 'predictions');
  });
}

test('every matmul variant trains as the reference does', needsBinutils, async (t) => {
  const target = confinedTarget(t, 'avx512');
  const used = new Set();
  for (const network of [
    { storage: 'bytes', batchSize: 65, inputs: 129, layers: [dense(67), relu], classes: 10 },
    { storage: 'floats', batchSize: 67, inputs: 131, layers: [], classes: 13 },
    { storage: 'bytes', batchSize: 70, inputs: 300, layers: [], classes: 3 },
    { storage: 'floats', batchSize: 33, inputs: 41, layers: [dense(35), relu], classes: 37 },
  ]) {
    const expected = await train(network, 'reference');
    for (let choice = 0, most = 1; choice < most; choice++) {
      const matmuls = (context, matmul) => {
        const all = TRAINING_VARIANTS.matmuls(context, matmul);
        most = Math.max(most, all.length);
        const { operands, skips, bytes, pieceOf } = all[choice % all.length];
        const skipping = !skips ? 'nothing' : skips.blockSize > 1 ? 'blocks' : bytes ? 'bytes' : 'floats';
        used.add(`${pieceOf ? 'swapped' : operands.transposed ? 'transposed' : 'direct'} ${skipping}`);
        return [all[choice % all.length]];
      };
      const found = await train(network, cpuWith({ target, variants: { ...TRAINING_VARIANTS, matmuls } }));
      assertAlike(found, expected, `variant ${choice}`);
    }
  }
  const expected = [
    ...['direct blocks', 'direct bytes', 'direct floats', 'direct nothing'],
    ...['swapped blocks', 'swapped floats', 'swapped nothing'],
    ...['transposed bytes', 'transposed floats', 'transposed nothing'],
  ];
  assert.deepEqual(
    expected.filter((variant) => !used.has(variant)),
    [],
  );
});

test(
  'reductions, `take` and elementwise functions agree with the reference at every awkward width',
  needsBinutils,
  (t) => {
    const backend = cpuWith({ target: confinedTarget(t, 'avx512') });
    for (const [rows, columns] of [
      [1, 1],
      [17, 3],
      [3, 15],
      [5, 16],
      [33, 17],
      [2, 131],
    ]) {
      const x = input('x', columns);
      const outputs = [
        ...['row', 'column', undefined].map((axis) => x.sum(axis)),
        ...[x.rowMax(), steepest.softmax(x), steepest.gelu(x), x.abs().add(1).log().sqrt(), x.floor()],
        x.take(x.mul(columns)),
        x.matmulTransposed(x),
        x.sum('column').transpose().add(1),
      ];
      const batch = { data: { x: randomMatrix(2, rows, columns) }, start: 0, rows };
      const [found, expected] = [backend, chooseBackend('reference')].map((on) => {
        const executable = on.compile({ outputs, updates: new Map() });
        executable.run(batch, { seed: 0, step: 0, learningRate: 0 });
        return outputs.map((output) => {
          const values = new Float32Array((output.rows < 0 ? rows : output.rows) * output.columns);
          executable.read(output, values);
          return values;
        });
      });
      for (const [at, values] of expected.entries())
        assertNear(found[at], values, 1e-5, `${rows} by ${columns}: ${at}`);
    }
  },
);

test('a step that is cut into shares for threads gives the same bits', needsBinutils, async (t) => {
  // With no worker to help it, the leader takes every share.
  t.mock.method(host, 'startThread', () => undefined);
  const target = confinedTarget(t, 'avx512');
  const { mock } = t.mock.method(target, 'compile');
  const network = { storage: 'floats', batchSize: 70, inputs: 131, layers: [dense(150), relu], classes: 19 };
  const [shared, alone] = [
    await train(network, cpuWith({ target, threads: 3 })),
    await train(network, cpuWith({ target })),
  ];
  assert.deepEqual(shared.results, alone.results);
  assert.ok(
    mock.calls.some(({ result }) => result.exports.serve),
    'the step is large enough for threads',
  );
});
