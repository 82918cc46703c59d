// Batches that would lead an unchecked kernel out of its arena. A process of its own runs them, since it could crash.

import { adam, DataError, dense, softmaxCrossEntropy, Trainer } from 'steepest';
import { input, variable } from '../../dist/graph/leaves.js';
import { cpuWith, randomMatrix, toSparse } from './programs.js';

const CLOCK = { seed: 0, step: 0, learningRate: 0 };
const [ROWS, COLUMNS] = [40, 70];
const FAR = [
  Number.NaN,
  Infinity,
  -Infinity,
  -1,
  2 ** 23,
  2 ** 24 + 2,
  2 ** 30,
  2 ** 31,
  2 ** 32,
  -3e38,
  3e38,
];

/** Each spoils a batch whose data has already been used once. */
const DENSE_DAMAGE = {
  'a row just beyond the data': (batch) => batch.order.fill(ROWS, 3, 4),
  'a row far beyond the data': (batch) => batch.order.fill(2 ** 22, 3, 4),
  'a negative row': (batch) => Object.assign(batch, { order: Array(ROWS).fill(-9999) }),
  'a start beyond the order': (batch) => Object.assign(batch, { start: 2 ** 22 }),
  'a negative start': (batch) => Object.assign(batch, { order: undefined, start: -9999 }),
  'no rows': (batch) => Object.assign(batch, { rows: 0 }),
  'a negative count': (batch) => Object.assign(batch, { rows: -1 }),
  'a count that is NaN': (batch) => Object.assign(batch, { rows: Number.NaN }),
  'more columns': ({ data }) => Object.assign(data.x, { columns: 4 * COLUMNS }),
  'negative columns': ({ data, order }) => {
    order.reverse();
    data.x.columns = -COLUMNS;
  },
};
const SPARSE_DAMAGE = {
  ...DENSE_DAMAGE,
  'an index just beyond the columns': ({ data }) => data.x.indices.fill(COLUMNS),
  'an index far beyond the columns': ({ data }) => data.x.indices.fill(2 ** 22),
  'negative indices': ({ data: { x } }) => {
    // Made dense, these would land on the first word of each cache line before the buffer.
    x.indices = Int32Array.from(
      x.indices,
      (_, at) => -16 * at - COLUMNS * (x.offsets.findIndex((end) => end > at) - 1),
    );
  },
  'offsets that fall': ({ data }) => data.x.offsets.reverse(),
  'offsets that rise and fall': ({ data: { x } }) =>
    x.offsets.set(x.offsets.map((_, at) => (at % 2) * x.indices.length)),
  'offsets beyond the entries': ({ data }) => data.x.offsets.fill(10_000, 5),
};

function programs() {
  const x = input('x', COLUMNS);
  const weights = variable('weights', { rows: COLUMNS, columns: 40 }, randomMatrix(2, COLUMNS, 40).values);
  const product = x.matmul(weights);
  return {
    multiplied: {
      outputs: [product],
      updates: new Map([[weights, weights.sub(x.matmulTransposed(product).mul(0))]]),
    },
    'read cell by cell': { outputs: [x.add(1).sum()], updates: new Map() },
  };
}

const MATRICES = {
  floats: () => randomMatrix(1, ROWS, COLUMNS),
  bytes: () => ({ rows: ROWS, columns: COLUMNS, values: new Uint8Array(ROWS * COLUMNS).fill(3) }),
  sparse: () => toSparse(randomMatrix(1, ROWS, COLUMNS, 0.3)),
};

/** What each damage leads to, and whether a sound batch still gives the right result afterwards. */
export function damagedBatches(target) {
  const outcomes = [];
  for (const [storage, makeMatrix] of Object.entries(MATRICES))
    for (const [use, program] of Object.entries(programs()))
      for (const isResident of [true, false])
        for (const [damage, spoil] of Object.entries(storage === 'sparse' ? SPARSE_DAMAGE : DENSE_DAMAGE)) {
          const data = { x: makeMatrix() };
          const soundBatch = () => ({
            data,
            order: new Uint32Array(ROWS).map((_, row) => ROWS - 1 - row),
            start: 0,
            rows: ROWS,
          });
          const executable = cpuWith({ target }).compile(program, {
            resident: isResident ? data : undefined,
          });
          const resultOf = (batch) => {
            executable.run(batch, CLOCK);
            const values = new Float32Array(ROWS * 40);
            executable.read(program.outputs[0], values);
            return String(values);
          };
          const expected = resultOf(soundBatch());
          const batch = { ...soundBatch(), order: new Uint32Array(ROWS).map((_, row) => row) };
          spoil(batch);
          let outcome = 'ran';
          try {
            executable.run(batch, CLOCK);
          } catch (error) {
            outcome = error instanceof DataError ? 'refused' : error.name;
          }
          data.x = makeMatrix();
          for (const weights of program.updates.keys()) executable.write(weights, weights.node.values);
          // These can bring on a new plan, which rightly keeps a copy of resident data as it then is.
          const isCopied = isResident && damage.startsWith('offsets');
          outcomes.push({
            storage,
            use,
            isResident,
            damage,
            outcome,
            recovers: resultOf(soundBatch()) === expected || isCopied,
          });
        }
  return outcomes;
}

/** What `take` gives for indices far outside a row that holds 1, 2 and 3. */
export function farTakes(target) {
  const [x, indices] = [input('x', 3), input('indices', FAR.length)];
  const taken = x.take(indices);
  const rowOf = (values) => ({ rows: 1, columns: values.length, values: Float32Array.from(values) });
  const executable = cpuWith({ target }).compile({ outputs: [taken], updates: new Map() });
  executable.run({ data: { x: rowOf([1, 2, 3]), indices: rowOf(FAR) }, start: 0, rows: 1 }, CLOCK);
  const values = new Float32Array(FAR.length);
  executable.read(taken, values);
  return [...values];
}

/** Whether the weights stay finite when labels are changed, after their check, to ones far outside the classes. */
export async function survivesFarLabels(target) {
  const y = new Float32Array(ROWS);
  const options = { network: dense(3), loss: softmaxCrossEntropy, optimizer: adam(), classes: 3 };
  const trainer = new Trainer({
    ...options,
    data: { x: MATRICES.floats(), y },
    backend: cpuWith({ target }),
  });
  y.set(FAR);
  await trainer.runEpoch({ batchSize: 16, epoch: 1 });
  return [...trainer.state().tensors.values()].every((values) => values.every(Number.isFinite));
}
