// A matmul's variants are swapped as training runs, so each must give the bits of the others.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { adam, chooseBackend, dense, relu, sequential, softmaxCrossEntropy, Trainer } from 'steepest';
import { TRAINING_VARIANTS } from '../../dist/backends/cpu/training-variants.js';
import { input } from '../../dist/graph/leaves.js';
import { assertNear, cpuWith, randomLabels, randomMatrix, targets } from '../support/programs.js';

const MOST_VARIANTS = 5;

const shapes = fc.record({
  seed: fc.nat(1000),
  batchSize: fc.constantFrom(9, 64, 65, 131, 300, 530),
  inputs: fc.constantFrom(9, 64, 129, 203, 600),
  hidden: fc.array(fc.constantFrom(10, 17, 64, 77, 130), { maxLength: 2 }),
  classes: fc.constantFrom(2, 10, 13, 27),
  storage: fc.constantFrom('floats', 'bytes', 'bytes'),
  scale: fc.constantFrom(1, 1 / 255, -0.01),
  target: fc.constantFrom(...Object.keys(targets)),
  threads: fc.constantFrom(1, 3),
});

/** Rows with single zeros and with long runs of them. Bytes cover their whole range. */
function rowsOf({ seed, inputs, storage, scale }, rows) {
  const { values } = randomMatrix(seed, rows, inputs, 0.6);
  const blanked = values.map((value, at) => (Math.floor(at / 21) % 3 ? value : 0));
  const toByte = (value) => Math.min(255, Math.abs(value) * (scale === 1 ? 2 : 128));
  return { rows, columns: inputs, values: storage === 'bytes' ? Uint8Array.from(blanked, toByte) : blanked };
}

async function train(shape, backend) {
  const { seed, batchSize, hidden, classes, scale } = shape;
  // The last batch is short, so that an earlier one's rows lie beyond it.
  const rows = Math.ceil(1.4 * batchSize);
  const trainer = new Trainer({
    data: { x: rowsOf(shape, rows), y: randomLabels(seed, rows, classes) },
    network: sequential(
      (x) => x.mul(scale),
      ...hidden.flatMap((units) => [dense(units), relu]),
      dense(classes),
    ),
    loss: softmaxCrossEntropy,
    optimizer: adam(),
    classes,
    backend,
  });
  const { loss } = await trainer.runEpoch({ batchSize, epoch: 1 });
  trainer.release();
  return { loss, tensors: trainer.state().tensors };
}

test('every variant gives the same bits, and the loss of float64', async () => {
  const used = new Set();
  const withVariant = ({ target, threads }, choice) => {
    const matmuls = (context, matmul) => {
      const all = TRAINING_VARIANTS.matmuls(context, matmul);
      const { operands, skips, bytes, pieceOf } = all[choice % all.length];
      const skipping = !skips ? 'nothing' : skips.blockSize > 1 ? 'blocks' : bytes ? 'bytes' : 'floats';
      used.add(`${pieceOf ? 'swapped' : operands.transposed ? 'transposed' : 'direct'} ${skipping}`);
      return [all[choice % all.length]];
    };
    return cpuWith({ target: targets[target], threads, variants: { ...TRAINING_VARIANTS, matmuls } });
  };
  const agrees = fc.asyncProperty(shapes, async (shape) => {
    const expected = await train(shape, withVariant(shape, 0));
    assertNear([expected.loss], [(await train(shape, 'reference')).loss], 1e-4, 'loss');
    for (let choice = 1; choice < MOST_VARIANTS; choice++) {
      assert.deepEqual(await train(shape, withVariant(shape, choice)), expected, `variant ${choice}`);
    }
  });
  // Wide activations are packed, and a tiny batch's gradient is formed within the update.
  const common = { seed: 1, classes: 10, storage: 'floats', scale: 1, threads: 3 };
  const examples = Object.keys(targets).flatMap((target) => [
    [{ ...common, target, batchSize: 65, inputs: 530, hidden: [520, 200] }],
    [{ ...common, target, batchSize: 7, inputs: 70, hidden: [77] }],
    [{ ...common, target, batchSize: 2, inputs: 70, hidden: [77] }],
  ]);
  await fc.assert(agrees, { seed: 1, numRuns: 25 + examples.length, examples, endOnFailure: true });
  assert.deepEqual([...used].sort(), [
    ...['direct blocks', 'direct bytes', 'direct floats', 'direct nothing'],
    ...['swapped blocks', 'swapped floats', 'swapped nothing'],
    ...['transposed bytes', 'transposed floats', 'transposed nothing'],
  ]);
});

test('bytes times themselves are still widened for the side that reads floats', () => {
  const rows = rowsOf({ seed: 1, inputs: 40, storage: 'bytes', scale: 1 }, 50);
  const x = input('x', rows.columns);
  const squares = x.matmulTransposed(x);
  const run = (backend) => {
    const executable = backend.compile({ outputs: [squares], updates: new Map() });
    executable.run({ data: { x: rows }, start: 0, rows: rows.rows }, { seed: 0, step: 0, learningRate: 0 });
    const found = new Float32Array(rows.columns ** 2);
    executable.read(squares, found);
    return found;
  };
  for (let choice = 0; choice < MOST_VARIANTS; choice++) {
    const matmuls = (...given) => [TRAINING_VARIANTS.matmuls(...given)[choice]];
    assert.deepEqual(
      run(cpuWith({ variants: { matmuls } })),
      run(chooseBackend('reference')),
      `variant ${choice}`,
    );
  }
});
