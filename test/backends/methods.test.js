// A product's methods are swapped as training runs, so each must give the bits of the others.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { adam, chooseBackend, dense, relu, sequential, softmaxCrossEntropy, Trainer } from 'steepest';
import { detectFeatures } from '../../dist/backends/wasm/features.js';
import { TRAINING_REPERTOIRE } from '../../dist/backends/wasm/training-repertoire.js';
import { input } from '../../dist/graph/leaves.js';
import { assertNear, randomLabels, randomMatrix, wasmWith } from '../support/programs.js';

const MOST_METHODS = 5;

const shapes = fc.record({
  seed: fc.nat(1000),
  batchSize: fc.constantFrom(9, 64, 65, 131, 300, 530),
  inputs: fc.constantFrom(9, 64, 129, 203, 600),
  hidden: fc.array(fc.constantFrom(10, 17, 64, 77, 130), { maxLength: 2 }),
  classes: fc.constantFrom(2, 10, 13, 27),
  storage: fc.constantFrom('floats', 'bytes', 'bytes'),
  scale: fc.constantFrom(1, 1 / 255, -0.01),
  features: fc.constantFrom({ ...detectFeatures(), lanes: 4 }, { lanes: 8 }, { relaxed: false, lanes: 4 }),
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

test('every method gives the same bits, and the loss of float64', async () => {
  const used = new Set();
  const withMethod = ({ features, threads }, choice) => {
    const multipliers = (context, product) => {
      const all = TRAINING_REPERTOIRE.multipliers(context, product);
      const { form, skips, bytes, pieceOf } = all[choice % all.length];
      const skipping = !skips ? 'nothing' : skips.run > 1 ? 'runs' : bytes ? 'bytes' : 'floats';
      used.add(`${pieceOf ? 'swapped' : form.transposed ? 'transposed' : 'direct'} ${skipping}`);
      return [all[choice % all.length]];
    };
    return wasmWith({ ...features, threads, repertoire: { ...TRAINING_REPERTOIRE, multipliers } });
  };
  const agrees = fc.asyncProperty(shapes, async (shape) => {
    const expected = await train(shape, withMethod(shape, 0));
    assertNear([expected.loss], [(await train(shape, 'reference')).loss], 1e-4, 'loss');
    for (let choice = 1; choice < MOST_METHODS; choice++) {
      assert.deepEqual(await train(shape, withMethod(shape, choice)), expected, `method ${choice}`);
    }
  });
  await fc.assert(agrees, { seed: 1, numRuns: 25, endOnFailure: true });
  assert.deepEqual([...used].sort(), [
    ...['direct bytes', 'direct floats', 'direct nothing', 'direct runs'],
    ...['swapped floats', 'swapped nothing', 'swapped runs'],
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
  for (let choice = 0; choice < MOST_METHODS; choice++) {
    const multipliers = (...given) => [TRAINING_REPERTOIRE.multipliers(...given)[choice]];
    assert.deepEqual(
      run(wasmWith({ repertoire: { multipliers } })),
      run(chooseBackend('reference')),
      `method ${choice}`,
    );
  }
});
