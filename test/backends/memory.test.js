import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { chooseBackend, dense, meanSquaredError, Predictor, sgd, Trainer, train } from 'steepest';
import { MAIN } from '../support/command.js';
import { folderWith } from '../support/files.js';
import { QUICK, recordsFor } from '../support/problems.js';
import { assertNear } from '../support/programs.js';
import { assertAnswersAgree } from '../support/zoo.js';

const NOTE = /Plain JavaScript, because WebAssembly was refused memory/;

function refuseMemory(t) {
  t.mock.method(WebAssembly, 'Memory', function Memory() {
    throw new RangeError('WebAssembly.Memory(): could not allocate memory');
  });
}

test('when memory runs out, training and prediction give the same answers, with a note', async (t) => {
  const rows = recordsFor('kind', 60);
  const options = { ...QUICK, target: 'kind', hidden: [5], epochs: 2 };
  const compiled = await train(rows, options);
  const expected = compiled.predict(rows);
  refuseMemory(t);
  const plain = await train(rows, options);
  assertAnswersAgree(plain, plain.predict(rows), expected, 1e-4);
  assert.match(plain.notes.join(), NOTE);
  assert.doesNotMatch(compiled.notes.join(), NOTE);

  const predictor = new Predictor(plain.graph);
  assert.equal(predictor.slowdown, undefined);
  predictor.predict({ rows: 1, columns: plain.inputs, values: new Float32Array(plain.inputs) });
  assert.match(predictor.slowdown, NOTE);
});

test('a run that is refused memory halfway keeps what it has learned', async (t) => {
  const weightsAfter = async (meanwhile) => {
    const backend = chooseBackend();
    const data = { x: [[1], [2], [3], [4]], y: [[2], [4], [6], [8]] };
    const optimizer = sgd({ learningRate: 0.01, momentum: 0.9 });
    const trainer = new Trainer({ data, network: dense(1), loss: meanSquaredError, optimizer, backend });
    await trainer.runEpoch({ batchSize: 1, epoch: 1 });
    meanwhile();
    // A larger batch needs a new memory.
    await trainer.runEpoch({ batchSize: 4, epoch: 2 });
    return [[...trainer.state().tensors.values()].flatMap((values) => [...values]), backend.limitation];
  };
  const [expected] = await weightsAfter(() => {});
  const [found, limitation] = await weightsAfter(() => refuseMemory(t));
  assertNear(found, expected, 1e-5);
  assert.match(limitation, NOTE);
});

test('under a limit on virtual memory, the command trains and predicts', {
  skip: process.platform !== 'linux',
}, () => {
  const cwd = folderWith();
  const limited = (args) => {
    const command = `ulimit -v 6000000; exec "$0" "$1" ${args}`;
    const result = spawnSync('sh', ['-c', command, process.execPath, MAIN], { cwd, encoding: 'utf8' });
    assert.equal(result.status, 0, result.stderr);
    return { ...result, json: JSON.parse(result.stdout) };
  };
  const trained = limited(
    'train digits --preset plain --hidden none --lr 0.05 --epochs 3 --out model --json',
  );
  const evaluated = limited('evaluate model digits --json');
  assert.deepEqual([trained.json.test.accuracy > 0.9, evaluated.json], [true, trained.json.test]);
  // Some releases of Node see the limit, and reserve less.
  for (const { stderr } of [trained, evaluated])
    assert.equal(NOTE.test(stderr), trained.json.backend === 'reference');
});
